"""Finding the project's generator, and removing the folders of others."""

import shutil
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

from django.db.models import QuerySet

from acquisition.models import Scenario, Sequence
from loomcore.jobs.queue import submit
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.extra import require_neural
from prediction.generation.settings import (
    Training,
    is_folder,
)
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder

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
    from prediction.generation.folder import is_in_training

    used = {but, *TrainedGenerator.objects.values_list("folder_name", flat=True)}
    for folder in generators_folder().glob("*"):
        if folder.name not in used and not is_in_training(folder):
            shutil.rmtree(folder, ignore_errors=True)


def peoples_sequences() -> QuerySet[Sequence]:
    return Sequence.objects.filter(included=True).exclude(origin=Sequence.Origin.MODEL)


def request_fine_tuning(how: Training, leave_out: Collection[Scenario] = ()) -> Job:
    """Leave a scenario out to see how its draft would be if nobody had described it."""
    require_neural("Fine-tuning")
    if not peoples_sequences().exclude(scenario__in=leave_out).exists():
        raise Refusal("There are no sequences to learn from. Import or collect some first.")
    if is_folder(how.base):  # The worker may run in another folder.
        how = replace(how, base=str(Path(how.base).resolve()))
    arguments = {"training": asdict(how), "leave_out": sorted(one.pk for one in leave_out)}
    return submit(FINE_TUNE, "project", "Fine-tune the language model", arguments)
