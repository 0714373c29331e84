"""Each predictor's status in the project, found in a fixed number of queries."""

from dataclasses import dataclass

from loomcore.jobs.queue import latest_jobs
from loomcore.models import Job
from prediction.models import TrainedPredictor
from prediction.predictors.registry import PREDICTORS, SCHEMA_MODEL, usable_predictors
from prediction.services.predictors import TRAIN
from prediction.services.sources import Stocks, describe, is_stale


@dataclass(frozen=True, slots=True)
class PredictorStatus:
    name: str
    summary: str
    is_installed: bool
    trained: TrainedPredictor | None
    is_stale: bool
    """Whether its sources have changed since it was trained."""
    job: Job | None
    """The model's latest training job, unless that succeeded."""

    @property
    def trained_on(self) -> str:
        return describe(self.trained.counts) if self.trained else ""

    @property
    def has_schemas(self) -> bool:
        return self.name == SCHEMA_MODEL


def predictor_statuses(stocks: Stocks) -> list[PredictorStatus]:
    # Jobs first: one that ends in between then still shows, and makes the page look again.
    jobs = {name: job for name, job in latest_jobs(TRAIN).items() if job.state != Job.State.DONE}
    stored = {one.model: one for one in TrainedPredictor.objects.all()}
    usable = usable_predictors()
    return [
        PredictorStatus(
            name,
            PREDICTORS[name].summary,
            name in usable,
            stored.get(name),
            name in stored and is_stale(stored[name], stocks),
            jobs.get(name),
        )
        for name in PREDICTORS
    ]
