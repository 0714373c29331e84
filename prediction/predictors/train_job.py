"""The work of a training job."""

import tempfile
from contextlib import suppress
from pathlib import Path
from time import monotonic

from acquisition.models import Contributor
from loomcore.jobs.kinds import Report, Store
from loomcore.models import Job
from loomcore.refusal import Refusal
from prediction.forecasting.fitting import Fitting
from prediction.predictors.keeping import store_predictor
from prediction.predictors.material import Material, load_material
from prediction.predictors.sources import describe

SECONDS_BETWEEN_LOOKS = 1


class TextErased(Exception):
    pass


def train(job: Job, report: Report) -> Store:
    """An erasure of something that it has read makes it start over."""
    while True:
        report(0, "Loading the texts")
        material = load_material(job.arguments["sources"])
        with suppress(TextErased):
            return _train(job, material, _watching(material, report))


def _train(job: Job, material: Material, report: Report) -> Store:
    fitting = Fitting(job.subject, material.scripts, job.arguments["seed"], report)
    predictor = fitting.to_texts(material.stories, material.sequences)
    report(1, "Saving")
    # The store below keeps this folder alive, and it goes with that, however the job ends.
    scratch = tempfile.TemporaryDirectory(prefix="scriptloom-predictor-")
    saved = predictor.save(Path(scratch.name, "model"))

    def store() -> str:
        with scratch:
            writers = _locked_writers(material)
            if material.holds_erased_text():
                raise Refusal("A contributor was erased meanwhile. Train it again.")
            trained = store_predictor(job, saved, material.stocks, writers)
        return f"Trained on {describe(trained.counts)}"

    if material.holds_erased_text():
        scratch.cleanup()
        raise TextErased
    return store


def _watching(material: Material, report: Report) -> Report:
    last_look = monotonic()

    def watch(share: float, stage: str) -> None:
        nonlocal last_look
        report(share, stage)
        if monotonic() - last_look > SECONDS_BETWEEN_LOOKS:
            last_look = monotonic()
            if material.holds_erased_text():
                raise TextErased

    return watch


def _locked_writers(material: Material) -> list[int]:
    """An erasure takes the same lock. So it either shows here, or finds the stored predictor."""
    writers = Contributor.objects.filter(pk__in=set(material.writers.values())).order_by("id")
    return list(writers.select_for_update(no_key=True).values_list("id", flat=True))
