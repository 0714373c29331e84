"""Each model's state in the project, in a fixed number of queries."""

from dataclasses import dataclass

from loomcore.models import Job
from prediction.forecasting.choosing import DEFAULT_MODEL, takes_scripts
from prediction.models import TrainedPredictor
from prediction.narrative.predictors.registry import PREDICTORS, usable_predictors
from prediction.predictors.requesting import latest_jobs
from prediction.predictors.sources import SCRIPTS, TEXT_SOURCES, Stocks, describe, is_stale


@dataclass(frozen=True, slots=True)
class ModelState:
    name: str
    summary: str
    is_installed: bool
    has_data: bool
    trained: TrainedPredictor | None
    is_stale: bool
    """Whether its sources have changed since it was trained."""
    job: Job | None
    """The latest, unless it succeeded."""

    @property
    def trained_on(self) -> str:
        return describe(self.trained.counts) if self.trained else ""

    @property
    def takes_scripts(self) -> bool:
        return takes_scripts(self.name)


def overview(stocks: Stocks) -> list[ModelState]:
    """The default model comes first."""
    # Jobs first: one that ends in between then still shows, and makes the page look again.
    jobs = {name: job for name, job in latest_jobs().items() if job.state != Job.State.DONE}
    stored = {one.model: one for one in TrainedPredictor.objects.all()}
    usable = usable_predictors()
    return [
        ModelState(
            name,
            PREDICTORS[name].summary,
            name in usable,
            any(stocks[x].size for x in ([SCRIPTS] if takes_scripts(name) else TEXT_SOURCES)),
            stored.get(name),
            name in stored and is_stale(stored[name], stocks),
            jobs.get(name),
        )
        for name in sorted(PREDICTORS, key=lambda name: name != DEFAULT_MODEL)
    ]
