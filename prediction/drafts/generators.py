"""Finding the project's generator, and removing those that hold erased words."""

import shutil
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from acquisition.models import Contributor, Sequence
from loomcore.refusal import Refusal
from prediction.models import TrainedGenerator
from prediction.models.drafts import generators_folder

REMEDY = "Fine-tune one on the Drafts page, or with `scriptloom fine-tune`."


def require_generator() -> TrainedGenerator:
    if not (trained := TrainedGenerator.objects.first()):
        raise Refusal(f"The project has no language model yet. {REMEDY}")
    if not trained.folder.is_dir():
        raise Refusal(f"The language model's folder is missing: backups leave it out. {REMEDY}")
    return trained


def after_erasure(contributor: Contributor, sequences: QuerySet[Sequence], **signal: Any) -> None:
    """A model that learned from this person goes, and so does every checkpoint."""
    if sequences.exists():
        # A fine-tuning job that ends now takes the same lock.
        Contributor.objects.select_for_update(no_key=True).only("id").get(pk=contributor.pk)
        TrainedGenerator.objects.filter(contributors=contributor).delete()
        transaction.on_commit(delete_unused_folders)


def delete_unused_folders(*, but: str = "") -> None:
    used = {but, *TrainedGenerator.objects.values_list("folder_name", flat=True)}
    for folder in generators_folder().glob("*"):
        if folder.name not in used:
            shutil.rmtree(folder, ignore_errors=True)
