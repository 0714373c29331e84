"""Finding the project's generator, and removing the folders of others."""

import shutil

from loomcore.messages.refusal import Refusal
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder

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
