"""The work of a training job."""

from contextlib import suppress
from time import monotonic

from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from loomcore.storage.scratch import Scratch
from prediction.forecasting.fitting import Fitting
from prediction.trained.keeping import store_predictor
from prediction.trained.material import Material, load_material
from prediction.trained.sources import describe

SECONDS_BETWEEN_LOOKS = 1


class TextErased(Exception):
    pass


def train(job: Job, report: Progress) -> Store:
    """An erasure of something that it has read makes it start over."""
    while True:
        report(0, "Loading the texts")
        material = load_material(job.arguments["sources"])
        with suppress(TextErased):
            return _train(job, material, _watching(material, report))


def _train(job: Job, material: Material, report: Progress) -> Store:
    fitting = Fitting(job.subject, material.scripts, job.arguments["seed"], report)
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


def _watching(material: Material, report: Progress) -> Progress:
    last_look = monotonic()

    def watch(share: float, stage: str) -> None:
        nonlocal last_look
        report(share, stage)
        if monotonic() - last_look > SECONDS_BETWEEN_LOOKS:
            last_look = monotonic()
            if material.writers.any_erased():
                raise TextErased

    return watch
