"""The project's generator: fine-tuning it, and deleting it when its texts are erased."""

import shutil
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.identity import text_digest
from acquisition.models import Contributor, Scenario, Sequence, SequenceOrigin, Story
from acquisition.services.scenarios import crowd_scenarios, crowd_sequences
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from loomcore.services.snapshot import snapshot
from prediction.formats.step_lists import by_scenario
from prediction.generator.settings import Training, is_folder
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder
from prediction.predictors.extra import require_neural
from prediction.services.sources import Writers, english_texts

FINE_TUNE = "fine-tune"
MAY_FINE_TUNE = "prediction.add_trainedgenerator"
REMEDY = "Fine-tune one on the Drafts page, or with `scriptloom fine-tune`."
OR_CHAT = "Or draft with a chat model there, or with `scriptloom generate --llm`."
ERASED = "A contributor was erased meanwhile. Fine-tune again."


def require_generator() -> TrainedGenerator:
    if not (trained := TrainedGenerator.objects.first()):
        raise Refusal(f"The project has no language model yet. {REMEDY} {OR_CHAT}")
    if not trained.folder.is_dir():
        raise Refusal(f"The language model's folder is missing: backups leave it out. {REMEDY}")
    return trained


def lock_generator(trained: TrainedGenerator) -> TrainedGenerator:
    """Lock the generator's row, so that an erasure either shows now or finds the new draft."""
    same = TrainedGenerator.objects.select_for_update().filter(folder_name=trained.folder_name)
    if not (current := same.first()):
        raise Refusal("The language model was replaced or deleted meanwhile. Draft again.")
    return current


def peoples_sequences() -> QuerySet[Sequence]:
    return crowd_sequences().exclude(origin=SequenceOrigin.MODEL)


def request_fine_tuning(how: Training, leave_out: Collection[Scenario] = ()) -> Job:
    """Queue a fine-tuning job. A scenario that is left out is later drafted as if it were new."""
    require_neural("Fine-tuning")
    if not peoples_sequences().exclude(scenario__in=leave_out).exists():
        raise Refusal("There are no sequences to learn from. Import or collect some first.")
    if is_folder(how.base):  # The worker may run in another folder.
        how = replace(how, base=str(Path(how.base).resolve()))
    arguments = {"training": asdict(how), "leave_out": sorted(one.pk for one in leave_out)}
    return submit(FINE_TUNE, "project", "Fine-tune the language model", arguments)


def fine_tune(job: Job, report: Progress) -> Store:
    """Run a fine-tuning job. One that was cancelled or cut off goes on from its checkpoint."""
    from acquisition.services.sequences import stream_sequences
    from loomcore.language.encoder import load_encoder
    from prediction.generator.folder import card_for, train_generator

    how = Training(**job.arguments["training"])
    with snapshot():
        scenarios = crowd_scenarios().exclude(pk__in=job.arguments["leave_out"])
        given = (x for one in scenarios for x in stream_sequences(one))
        english, note = english_texts("Fine-tuning", given)
        examples = by_scenario(english)
        sequences = Sequence.objects.filter(scenario__in=scenarios, included=True)
        writers = Writers.of(sequences, Story.objects.none())
    # The card holds only the last part of a base's path.
    folder = generators_folder() / text_digest(how.base + card_for(examples, how).model_dump_json())
    _delete_unused_folders(but=folder.name)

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
        contributors = writers.lock_contributors()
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
        transaction.on_commit(_delete_unused_folders)
        return card.summary + note

    return store


def after_renaming(scenario: Scenario, old_key: str, **signal: Any) -> None:
    """The generator's list of the scenarios that it learned from takes the new name."""
    for trained in TrainedGenerator.objects.all():
        names = [scenario.name if name_key(x) == old_key else x for x in trained.scenarios]
        TrainedGenerator.objects.filter(pk=trained.pk).update(scenarios=names)


def after_erasure(
    contributor: Contributor | None, sequences: QuerySet[Sequence], **signal: Any
) -> str | None:
    """Delete a generator that learned from this person, and every checkpoint."""
    deleted = list(contributor.generators.all()) if contributor else _trained_on(sequences)
    TrainedGenerator.objects.filter(pk__in=[trained.pk for trained in deleted]).delete()
    transaction.on_commit(_delete_unused_folders)
    return "Deleted the fine-tuned language model." if deleted else None


def _trained_on(sequences: QuerySet[Sequence]) -> list[TrainedGenerator]:
    """Find the generators that may have learned from these sequences, or earlier copies."""
    names = set(sequences.values_list("scenario__name_key", flat=True))
    return [x for x in TrainedGenerator.objects.all() if names & set(map(name_key, x.scenarios))]


def _delete_unused_folders(*, but: str = "") -> None:
    """Delete the folders that have no row, unless a job is training into them."""
    from prediction.generator.folder import is_in_training

    used = {but, *TrainedGenerator.objects.values_list("folder_name", flat=True)}
    for folder in generators_folder().glob("*"):
        if folder.name not in used and not is_in_training(folder):
            shutil.rmtree(folder, ignore_errors=True)
