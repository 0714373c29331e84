"""Asking for a scenario to be aligned."""

from datetime import timedelta

from acquisition.models import Scenario
from alignment.induction.methods import METHODS
from loomcore.jobs.queue import submit
from loomcore.messages.refusal import unknown
from loomcore.models import Job

ALIGN = "align"


def request_alignment(
    scenario: Scenario,
    *,
    method: str | None = None,
    granularity: float | None = None,
    delay: timedelta = timedelta(0),
) -> Job:
    """Settings that aren't given stay as the scenario's latest script had them."""
    if method is not None and method not in METHODS:
        raise unknown("method", method, METHODS)
    if granularity is not None:
        from alignment.induction.pipeline import check_granularity

        check_granularity(granularity)
    given = {"method": method, "granularity": granularity}
    settings = {name: value for name, value in given.items() if value is not None}
    return submit(ALIGN, scenario.pk, f"Align {scenario.name}", settings, delay=delay)
