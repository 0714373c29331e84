"""The project's trained predictors: finding, training, storing and deleting them."""

import re
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.cleaning import printable
from acquisition.models import Contributor, Sequence, Story
from loomcore.files.writing import replacing
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted
from loomcore.models import Job
from loomcore.services.roles import Role, grant
from loomcore.storage.copies import note_copy
from loomcore.storage.scratch import Scratch
from prediction.models import TrainedPredictor
from prediction.predictors.registry import DEFAULT_MODEL, PREDICTORS, SCRIPT_MODEL, check_model
from prediction.services.sources import (
    MAPPED,
    SCRIPTS,
    SEQUENCES,
    STORIES,
    TEXT_SOURCES,
    Stocks,
    TrainingData,
    describe,
    load_training_data,
    refuse_if_empty,
    take_stock,
)

MAY_PREDICT = "prediction.view_trainedpredictor"
MAY_TRAIN = "prediction.add_trainedpredictor"
MAY_DELETE = "prediction.delete_trainedpredictor"
TRAIN = "train-predictor"
FOLDER = "predictors"
FILE_NAME = re.compile(r"(?P<job>\d+)-[0-9a-f]{16}\.safetensors")
GATHERING_TIME = timedelta(seconds=5)
"""A training after an erasure waits so long, so that several erasures lead to one."""
SECONDS_BETWEEN_CHECKS = 1


class TextErased(Exception):
    """Raised to stop a training whose texts have been erased since it read them."""


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_PREDICT)
    grant(Role.REVIEWER, MAY_TRAIN, MAY_DELETE)


def find_predictor(model: str | None = None) -> TrainedPredictor:
    return pick_predictor(list(TrainedPredictor.objects.all()), model)


def pick_predictor(trained: list[TrainedPredictor], model: str | None) -> TrainedPredictor:
    """Return the named one. Without a name, it is the default model or else the first."""
    by_model = {one.model: one for one in trained}
    if found := by_model.get(model or DEFAULT_MODEL):
        return found
    if not model and trained:
        return trained[0]
    if model and model not in PREDICTORS:
        raise unknown("model", printable(model), PREDICTORS)
    cause = f'The model "{model}" isn\'t trained' if model else "No model is trained yet"
    command = f"scriptloom train --model {model}" if model else "scriptloom train"
    raise Refusal(f"{cause}. Train it on the Models page, or with `{command}`.")


def open_file(trained: TrainedPredictor) -> IO[bytes]:
    try:
        return default_storage.open(str(trained.file))
    except OSError as error:
        raise Refusal(
            f'The file of the model "{trained.model}" can\'t be read ({error.strerror}). Check '
            "that every machine has the same SCRIPTLOOM_FILES folder, or train it again."
        ) from error


def copy_file(trained: TrainedPredictor, path: Path) -> Path:
    note_copy("Model", path)
    with open_file(trained) as file, replacing(path) as draft, draft.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return path


def request_training(
    model: str = DEFAULT_MODEL, sources: Collection[str] = (), *, seed: int = 0
) -> Job:
    """Queue a training job. With no sources, the model learns from all the project's texts."""
    check_model(model)
    always = [SCRIPTS] if model == SCRIPT_MODEL else []
    if strange := set(sources) - {*TEXT_SOURCES, *always}:
        raise unknown("source", min(strange), TEXT_SOURCES)
    chosen = [name for name in TEXT_SOURCES if name in sources or not sources] + always
    refuse_if_empty(chosen, take_stock())
    return submit(TRAIN, model, f"Train the model {model}", {"sources": chosen, "seed": seed})


def train(job: Job, report: Progress) -> Store:
    """Run a training job. It starts over if a text that it has read is erased meanwhile."""
    while True:
        report(0, "Loading the texts")
        data = load_training_data(job.arguments["sources"])
        with suppress(TextErased):
            return _train(job, data, _stop_on_erasure(data, report))


def _train(job: Job, data: TrainingData, report: Progress) -> Store:
    from prediction.predictors.trainer import Trainer

    trainer = Trainer(job.subject, data.scripts, job.arguments["seed"], report)
    predictor = trainer.fit_texts(data.stories, data.sequences)
    report(1, "Saving")
    # The store below keeps this folder alive, and it goes with that, however the job ends.
    scratch = Scratch()
    saved = predictor.save(scratch.path / "model")

    def store() -> str:
        with scratch:
            writers = data.writers.lock_contributors()
            if data.writers.any_erased():
                raise Refusal("A contributor was erased meanwhile. Train it again.")
            trained = _store_predictor(job, saved, data.stocks, writers)
        return f"Trained on {describe(trained.counts)}{data.note}"

    if data.writers.any_erased():
        scratch.remove()
        raise TextErased
    return store


def _stop_on_erasure(data: TrainingData, report: Progress) -> Progress:
    last_check = monotonic()

    def watch(share: float, stage: str) -> None:
        nonlocal last_check
        report(share, stage)
        if monotonic() - last_check > SECONDS_BETWEEN_CHECKS:
            last_check = monotonic()
            if data.writers.any_erased():
                raise TextErased

    return watch


def _store_predictor(job: Job, saved: Path, stocks: Stocks, writers: list[int]) -> TrainedPredictor:
    """Store the saved file in place of the model's earlier one, as the job is marked done."""
    try:
        with saved.open("rb") as file:
            wanted = f"{FOLDER}/{job.pk}-{secrets.token_hex(8)}.safetensors"
            name = default_storage.save(wanted, File(file))
    except OSError as error:
        raise Refusal(f"The model can't be stored ({error.strerror}). Check the disk.") from error
    delete_predictor(job.subject)
    trained = TrainedPredictor.objects.create(
        model=job.subject,
        file=name,
        size=saved.stat().st_size,
        sources=list(stocks),
        counts={source: stock.size for source, stock in stocks.items()},
        marks={source: stock.mark for source, stock in stocks.items()},
    )
    trained.contributors.set(writers)
    return trained


@transaction.atomic
def delete_predictor(model: str) -> None:
    TrainedPredictor.objects.filter(model=model).delete()
    transaction.on_commit(_delete_unused_files, robust=True)


def after_erasure(
    contributor: Contributor | None,
    sequences: QuerySet[Sequence],
    stories: QuerySet[Story],
    **signal: Any,
) -> str | None:
    """Delete the predictors that learned from this person, and train them again."""
    deleted = list(contributor.predictors.all()) if contributor else _trained_on(sequences, stories)
    for trained in sorted(deleted, key=str):
        TrainedPredictor.objects.filter(pk=trained.pk).delete()
        _request_training_again(trained.model, trained.sources)
    transaction.on_commit(_delete_unused_files)
    return (
        f"Deleted {counted(len(deleted), 'predictor')}, to be trained again." if deleted else None
    )


def _trained_on(sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> list[TrainedPredictor]:
    """Find the predictors that may have learned from these imported texts, or earlier copies."""
    kinds = {*[SEQUENCES, SCRIPTS] * sequences.exists(), *[STORIES, MAPPED] * stories.exists()}
    return [one for one in TrainedPredictor.objects.all() if any(map(one.counts.get, kinds))]


def _request_training_again(model: str, sources: list[str]) -> None:
    if not Job.objects.filter(kind=TRAIN, subject=model, state=Job.State.QUEUED).exists():
        title = f"Train the model {model} again, without erased text"
        submit(TRAIN, model, title, {"sources": sources, "seed": 0}, delay=GATHERING_TIME)


def _delete_unused_files() -> None:
    """Delete files without a row. Those of a job that was cut off may hold erased words."""
    with suppress(FileNotFoundError):
        # In this order, a file that is being stored shows either its job or its row.
        _, names = default_storage.listdir(FOLDER)
        running = Job.objects.filter(kind=TRAIN, state=Job.State.RUNNING)
        storing = set(running.values_list("id", flat=True))
        used = set(TrainedPredictor.objects.values_list("file", flat=True))
        for name in names:
            ours, path = FILE_NAME.fullmatch(name), f"{FOLDER}/{name}"
            if ours and int(ours["job"]) not in storing and path not in used:
                default_storage.delete(path)
