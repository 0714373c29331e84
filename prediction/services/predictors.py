"""What each role may do with predictors."""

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
from prediction.predictors.trainer import Trainer
from prediction.services.sources import (
    MAPPED,
    SCRIPTS,
    SEQUENCES,
    STORIES,
    TEXT_SOURCES,
    Stocks,
    describe,
    refuse_if_empty,
    take_stock,
)
from prediction.services.training_data import TrainingData, load_training_data

MAY_PREDICT = "prediction.view_trainedpredictor"
MAY_TRAIN = "prediction.add_trainedpredictor"
MAY_DELETE = "prediction.delete_trainedpredictor"


def grant_to_roles() -> None:
    grant(Role.READ_ONLY, MAY_PREDICT)
    grant(Role.REVIEWER, MAY_TRAIN, MAY_DELETE)


TRAIN = "train-predictor"


def request_training(
    model: str = DEFAULT_MODEL, sources: Collection[str] = (), *, seed: int = 0
) -> Job:
    """With no sources, it learns from all that the project has."""
    check_model(model)
    always = [SCRIPTS] if model == SCRIPT_MODEL else []
    if strange := set(sources) - {*TEXT_SOURCES, *always}:
        raise unknown("source", min(strange), TEXT_SOURCES)
    chosen = [name for name in TEXT_SOURCES if name in sources or not sources] + always
    refuse_if_empty(chosen, take_stock())
    return submit(TRAIN, model, f"Train the model {model}", {"sources": chosen, "seed": seed})


def request_training_again(model: str, sources: list[str], delay: timedelta) -> None:
    if not Job.objects.filter(kind=TRAIN, subject=model, state=Job.State.QUEUED).exists():
        title = f"Train the model {model} again, without erased text"
        submit(TRAIN, model, title, {"sources": sources, "seed": 0}, delay=delay)


FOLDER = "predictors"
FILE_NAME = re.compile(r"(?P<job>\d+)-[0-9a-f]{16}\.safetensors")
GATHERING_TIME = timedelta(seconds=5)
"""Several erasures in a row lead to one training."""


def find_predictor(model: str | None = None) -> TrainedPredictor:
    return pick(list(TrainedPredictor.objects.all()), model)


def pick(trained: list[TrainedPredictor], model: str | None) -> TrainedPredictor:
    """Without a name the default model, or else the one that was trained last."""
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


def store_predictor(job: Job, saved: Path, stocks: Stocks, writers: list[int]) -> TrainedPredictor:
    """Takes the place of the earlier one of its model. Call it as the job is marked done."""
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
    """Predictors that learned from this person go, and are trained again without them."""
    going = list(contributor.predictors.all()) if contributor else _fed_on(sequences, stories)
    for trained in sorted(going, key=str):
        TrainedPredictor.objects.filter(pk=trained.pk).delete()
        request_training_again(trained.model, trained.sources, GATHERING_TIME)
    transaction.on_commit(_delete_unused_files)
    return f"Deleted {counted(len(going), 'predictor')}, to be trained again." if going else None


def _fed_on(sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> list[TrainedPredictor]:
    """Those that may have learned from these imported texts, or from an earlier import of them."""
    kinds = {*[SEQUENCES, SCRIPTS] * sequences.exists(), *[STORIES, MAPPED] * stories.exists()}
    return [one for one in TrainedPredictor.objects.all() if any(map(one.counts.get, kinds))]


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


def _delete_unused_files() -> None:
    """Also those that a job left when it was cut off, since they may hold erased words."""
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


SECONDS_BETWEEN_LOOKS = 1


class TextErased(Exception):
    pass


def train(job: Job, report: Progress) -> Store:
    """An erasure of something that it has read makes it start over."""
    while True:
        report(0, "Loading the texts")
        material = load_training_data(job.arguments["sources"])
        with suppress(TextErased):
            return _train(job, material, _watching(material, report))


def _train(job: Job, material: TrainingData, report: Progress) -> Store:
    fitting = Trainer(job.subject, material.scripts, job.arguments["seed"], report)
    predictor = fitting.to_texts(material.stories, material.sequences)
    report(1, "Saving")
    # The store below keeps this folder alive, and it goes with that, however the job ends.
    scratch = Scratch()
    saved = predictor.save(scratch.path / "model")

    def store() -> str:
        with scratch:
            writers = material.writers.locked()
            if material.writers.any_erased():
                raise Refusal("A contributor was erased meanwhile. Train it again.")
            trained = store_predictor(job, saved, material.stocks, writers)
        return f"Trained on {describe(trained.counts)}"

    if material.writers.any_erased():
        scratch.remove()
        raise TextErased
    return store


def _watching(material: TrainingData, report: Progress) -> Progress:
    last_look = monotonic()

    def watch(share: float, stage: str) -> None:
        nonlocal last_look
        report(share, stage)
        if monotonic() - last_look > SECONDS_BETWEEN_LOOKS:
            last_look = monotonic()
            if material.writers.any_erased():
                raise TextErased

    return watch
