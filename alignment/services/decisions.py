"""Making, undoing and redoing edits. Each applies at once and stores no version."""

from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.decisions.deciding import decide
from alignment.decisions.edits import Edit, mentioned, parse_edit
from alignment.decisions.statements import dump_statements
from alignment.decisions.summaries import summary
from alignment.models import Branch, Decision
from alignment.services.history import NextLine, ScriptHistory
from alignment.services.reviews import Review, require_review
from loomcore.messages.refusal import Refusal
from loomcore.services.history import Kind


class Applied(NamedTuple):
    decision: Decision
    review: Review
    """The review with the decision in force."""
    note: str = ""
    """Says which edit an undo or a redo passed over, and why."""


@transaction.atomic
def apply_edit(
    scenario: Scenario,
    user: User,
    edit: Edit | dict[str, Any],
    *,
    seen: int | None,
    branch: Branch | None = None,
) -> Applied:
    """`seen` is the `Review.state` that the author saw, or None for whatever it is now."""
    edit = parse_edit(edit)
    review = _locked_review(scenario, branch)
    steps, ids = mentioned(edit, review.script.participants)
    review.log.refuse_if_touched(user, seen, steps | ids, "Nothing was changed")
    line = NextLine(scenario, review.ids)
    outcome = decide(review.working, edit, line.number, line.new_id)
    decision = review.log.append_edit(
        user,
        summary(edit),
        last_serial=line.serial,
        edit=edit.model_dump(mode="json"),
        statements=dump_statements(outcome.ruling.statements),
        reversal=dump_statements(outcome.ruling.reversal),
        steps=sorted(outcome.steps),
        ids=sorted(outcome.ids),
        event_count=len(outcome.working.script.events),
    )
    history = ScriptHistory([*review.history.lines, decision], branch)
    return Applied(decision, Review(history, review.version, outcome.working))


def undo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    """Retracts the user's latest decision that no colleague has built on."""
    return _reverse(scenario, user, Kind.UNDO, branch)


def redo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    return _reverse(scenario, user, Kind.REDO, branch)


@transaction.atomic
def take_back(scenario: Scenario, user: User, number: int | None) -> None:
    """Retracts this decision about the shared script if it is in force, whoever made it."""
    if line := _locked_review(scenario, None).log.take_back(user, number):
        _count_events(scenario, line)


@transaction.atomic
def _reverse(scenario: Scenario, user: User, kind: Kind, branch: Branch | None) -> Applied:
    line, note = _locked_review(scenario, branch).log.reverse(kind, user)
    return Applied(line, _count_events(scenario, line), note)


def _locked_review(scenario: Scenario, branch: Branch | None) -> Review:
    lock_scenario(scenario)
    if branch:
        branch.refresh_from_db(fields=["finished_at"])
        if branch.scenario_id != scenario.pk:
            raise Refusal(f"This is {branch} over another script. Start a pass of your own.")
    return require_review(scenario, branch)


def _count_events(scenario: Scenario, line: Decision) -> Review:
    """Records how many events there are after this line, and returns the review as it is then."""
    review = require_review(scenario, line.branch)
    line.event_count = len(review.script.events)
    line.save(update_fields=["event_count"])
    return review
