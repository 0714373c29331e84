"""Finding the project's generator, and removing the folders of others."""

import shutil
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.identity import text_digest
from acquisition.models import Scenario, Sequence, SequenceOrigin, Story
from acquisition.services.sequences import stream_sequences
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.language.encoder import load_encoder
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from loomcore.services.snapshot import snapshot
from prediction.formats.step_lists import by_scenario
from prediction.generator.folder import card_for, train_generator
from prediction.generator.settings import (
    Training,
    is_folder,
)
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder
from prediction.predictors.extra import require_neural
from prediction.services.sources import Writers

FINE_TUNE = "fine-tune"
REMEDY = "Fine-tune one on the Drafts page, or with `scriptloom fine-tune`."


def require_generator() -> TrainedGenerator:
    if not (trained := TrainedGenerator.objects.first()):
        raise Refusal(f"The project has no language model yet. {REMEDY}")
    if not trained.folder.is_dir():
        raise Refusal(f"The language model's folder is missing: backups leave it out. {REMEDY}")
    return trained


def delete_unused_folders(*, but: str = "") -> None:
    """A job that is training sees to its own folder."""
    from prediction.generator.folder import is_in_training

    used = {but, *TrainedGenerator.objects.values_list("folder_name", flat=True)}
    for folder in generators_folder().glob("*"):
        if folder.name not in used and not is_in_training(folder):
            shutil.rmtree(folder, ignore_errors=True)


def peoples_sequences() -> QuerySet[Sequence]:
    return Sequence.objects.filter(included=True).exclude(origin=SequenceOrigin.MODEL)


def request_fine_tuning(how: Training, leave_out: Collection[Scenario] = ()) -> Job:
    """Leave a scenario out to see how its draft would be if nobody had described it."""
    require_neural("Fine-tuning")
    if not peoples_sequences().exclude(scenario__in=leave_out).exists():
        raise Refusal("There are no sequences to learn from. Import or collect some first.")
    if is_folder(how.base):  # The worker may run in another folder.
        how = replace(how, base=str(Path(how.base).resolve()))
    arguments = {"training": asdict(how), "leave_out": sorted(one.pk for one in leave_out)}
    return submit(FINE_TUNE, "project", "Fine-tune the language model", arguments)


ERASED = "A contributor was erased meanwhile. Fine-tune again."


def fine_tune(job: Job, report: Progress) -> Store:
    how = Training(**job.arguments["training"])
    with snapshot():
        scenarios = Scenario.objects.exclude(pk__in=job.arguments["leave_out"])
        examples = by_scenario(x for one in scenarios for x in stream_sequences(one))
        sequences = Sequence.objects.filter(scenario__in=scenarios, included=True)
        writers = Writers.of(sequences, Story.objects.none())
    # The card holds only the last part of a base's path.
    folder = generators_folder() / text_digest(how.base + card_for(examples, how).model_dump_json())
    delete_unused_folders(but=folder.name)

    def watch(share: float, stage: str) -> None:
        report(share, stage)
        if writers.any_erased():
            raise Refusal(ERASED)

    try:
        card = train_generator(examples, folder, how, load_encoder(), watch)
    finally:
        if writers.any_erased():
            shutil.rmtree(folder, ignore_errors=True)

    def store() -> str:
        contributors = writers.locked()
        if writers.any_erased() or not folder.is_dir():
            shutil.rmtree(folder, ignore_errors=True)
            raise Refusal(ERASED)
        TrainedGenerator.objects.all().delete()
        TrainedGenerator.objects.create(
            folder_name=folder.name,
            base=card.training.base,
            scenarios=card.scenarios,
            sequence_count=card.sequences_seen,
        ).contributors.set(contributors)
        transaction.on_commit(delete_unused_folders)
        return card.summary

    return store
