"""Making, undoing and redoing edits. Each applies at once and stores no version."""

from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.decisions.decision import NewDecision, decide
from alignment.decisions.edits import Edit, mentioned, parse_edit, summary
from alignment.decisions.statements import dump_statements
from alignment.models import Branch, Decision
from alignment.services.checkpoints import Replay, store_checkpoint
from alignment.services.history import NextLine, ScriptHistory, ScriptLine
from alignment.services.reviews import Review, require_review, review_of
from loomcore.messages.refusal import Refusal
from loomcore.services.history import Kind


class Applied(NamedTuple):
    """The line that an edit, an undo or a redo has stored, and its result."""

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
    """Stores an edit. `seen` is the `Review.state` that its author saw, or None for any."""
    edit = parse_edit(edit)
    review = _locked_review(scenario, branch)
    steps, ids = mentioned(edit, review.script.participants)
    review.log.refuse_if_touched(user, seen, steps | ids, "Nothing was changed")
    line = NextLine(scenario, review.working.base)
    planned = decide(review.working, edit, line.new_id)
    decision = review.log.append_edit(
        user,
        summary(edit),
        last_serial=line.serial,
        edit=edit.model_dump(mode="json"),
        **columns_of(planned),
    )
    return Applied(decision, Review(_replay_after(review, decision), planned.working))


def columns_of(planned: NewDecision) -> dict[str, Any]:
    return {
        "statements": dump_statements(planned.statements),
        "reversal": dump_statements(planned.reversal),
        "steps": sorted(planned.steps),
        "ids": sorted(planned.ids),
        "event_count": len(planned.working.script.events),
    }


def undo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    """Retracts the user's latest decision that no colleague has built on."""
    return _reverse(scenario, user, Kind.UNDO, branch)


def redo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    return _reverse(scenario, user, Kind.REDO, branch)


@transaction.atomic
def take_back(scenario: Scenario, user: User, number: int | None) -> None:
    """Retracts this decision about the shared script if it is in force, whoever made it."""
    review = _locked_review(scenario, None)
    if line := review.log.take_back(user, number):
        _review_after(review, line)


@transaction.atomic
def _reverse(scenario: Scenario, user: User, kind: Kind, branch: Branch | None) -> Applied:
    review = _locked_review(scenario, branch)
    line, note = review.log.reverse(kind, user)
    return Applied(line, _review_after(review, line), note)


def _locked_review(scenario: Scenario, branch: Branch | None) -> Review:
    lock_scenario(scenario)
    if branch:
        branch.refresh_from_db(fields=["finished_at"])
        if branch.scenario_id != scenario.pk:
            raise Refusal(f"This is {branch} over another script. Start a pass of your own.")
    return require_review(scenario, branch)


def _replay_after(review: Review, line: Decision) -> Replay:
    history = ScriptHistory([*review.history.lines, ScriptLine.of(line)], review.history.branch)
    store_checkpoint(replay := replace(review.replay, history=history))
    return replay


def _review_after(before: Review, line: Decision) -> Review:
    """The review after an undo or a redo, whose line is given the new number of events."""
    review = review_of(_replay_after(before, line))
    line.event_count = len(review.script.events)
    line.save(update_fields=["event_count"])
    return review
