"""Scripts follow the answers by themselves."""

from typing import Any

from acquisition.models import Assignment, Scenario
from acquisition.services.campaigns.flags import GATHERING_TIME
from alignment.induction.methods import MIN_SEQUENCES
from alignment.services.alignments import request_alignment


def after_answer(assignment: Assignment, **_: Any) -> None:
    if assignment.sequence_id or assignment.link_id:
        _refresh(assignment.item.scenario)


def after_change(scenarios: list[Scenario], **_: Any) -> None:
    """Erasure comes this way too, as it leaves the answers out."""
    for scenario in scenarios:
        if scenario.versions.exists():
            _refresh(scenario)


def _refresh(scenario: Scenario) -> None:
    if scenario.sequences.filter(included=True)[MIN_SEQUENCES - 1 :].exists():
        request_alignment(scenario, delay=GATHERING_TIME)
