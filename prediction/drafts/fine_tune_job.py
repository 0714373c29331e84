"""The work of a fine-tuning job. One that was cancelled or cut off goes on from its checkpoint."""

import shutil

from django.db import transaction

from acquisition.corpus.identity import text_digest
from acquisition.models import Scenario, Sequence, Story
from acquisition.services.sequences import stream_sequences
from loomcore.jobs.kinds import Store
from loomcore.language.encoder import load_encoder
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from loomcore.services.snapshot import snapshot
from prediction.drafts.generators import delete_unused_folders
from prediction.generation.examples import by_scenario
from prediction.generation.folder import card_for, train_generator
from prediction.generation.settings import Training
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder
from prediction.writers import Writers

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
