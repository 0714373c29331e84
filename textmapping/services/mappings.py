"""Asking for stories to be mapped."""

from datetime import timedelta

from acquisition.models import Scenario
from loomcore.jobs.queue import submit
from loomcore.models import Job

MAP, PLACE = "map-stories", "place-stories"
UNASSIGNED = "unassigned"


def request_mapping(
    scenario: Scenario | None, *, again: bool = True, delay: timedelta = timedelta(0)
) -> Job:
    """Without `again`, stories that are mapped to the present script are left as they are.

    With no scenario, the job picks one for each story that has none, and has those mapped.
    """
    if scenario is None:
        return submit(PLACE, UNASSIGNED, "Pick the scenarios of stories", delay=delay)
    # A waiting job takes on the arguments of later requests, so "again" must never be unsaid.
    arguments = {"again": True} if again else {}
    return submit(MAP, scenario.pk, f"Map the stories of {scenario.name}", arguments, delay=delay)
