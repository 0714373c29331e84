"""Making, undoing and redoing edits. Each applies at once and stores no version."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from acquisition.corpus.records import StepKey
from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.decisions.deciding import decide
from alignment.decisions.edits import Edit, mentioned, parse_edit
from alignment.decisions.statements import dump_statements
from alignment.decisions.summaries import summary
from alignment.models import Branch, Decision
from alignment.services.history import History, Kind, NextLine
from alignment.services.reviews import Review, require_review
from loomcore.messages.refusal import Refusal


class Conflict(Refusal):
    """Someone else has changed the same steps or events."""


class Applied(NamedTuple):
    decision: Decision
    review: Review
    """With the decision in force."""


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
    review = _open(scenario, user, branch)
    if seen is not None:
        since = (line for line in review.history.lines if line.number > seen)
        named = mentioned(edit, review.script.participants)
        _refuse_if_touched(review, since, user, *named, "Nothing was changed")
    line = NextLine(scenario, review.ids)
    outcome = decide(review.working, edit, line.number, line.new_id)
    decision = line.store(
        Kind.EDIT,
        user,
        summary(edit),
        branch=branch,
        edit=edit.model_dump(mode="json"),
        statements=dump_statements(outcome.ruling.statements),
        reversal=dump_statements(outcome.ruling.reversal),
        steps=sorted(outcome.steps),
        ids=sorted(outcome.ids),
        event_count=len(outcome.working.script.events),
    )
    history = History([*review.history.lines, decision], branch)
    return Applied(decision, Review(history, review.version, outcome.working))


@transaction.atomic
def undo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    """Retracts the user's latest decision that is in force."""
    review = _open(scenario, user, branch)
    if not (last := review.history.to_undo(user)):
        raise Refusal("You have nothing to undo here.")
    later = (line for line in review.history.in_force if line.number > last.number)
    _refuse_if_touched(review, later, user, *_touched(last), "Nothing was undone")
    return _refer(scenario, user, Kind.UNDO, last, branch)


@transaction.atomic
def take_back(scenario: Scenario, user: User, number: int | None) -> None:
    """Retracts this decision about the shared script if it is in force, whoever made it."""
    for line in _open(scenario, user, None).history.in_force:
        if line.number == number:
            _refer(scenario, user, Kind.UNDO, line, None)


@transaction.atomic
def redo(scenario: Scenario, user: User, *, branch: Branch | None = None) -> Applied:
    review = _open(scenario, user, branch)
    if not (retraction := review.history.to_redo(user)):
        raise Refusal("You have nothing to redo here.")
    undone = next(line for line in review.history.lines if line.number == retraction.target)
    later = (line for line in review.history.in_force if line.number > undone.number)
    _refuse_if_touched(review, later, user, *_touched(undone), "Nothing was redone")
    return _refer(scenario, user, Kind.REDO, undone, branch)


def _open(scenario: Scenario, user: User, branch: Branch | None) -> Review:
    lock_scenario(scenario)
    if branch:
        branch.refresh_from_db(fields=["finished_at"])
        if branch.reviewer_id != user.pk or branch.scenario_id != scenario.pk:
            raise Refusal(f"This is {branch}. Start a pass of your own.")
        if branch.finished_at:
            raise Refusal("This pass is finished. Edit the shared script, or start another pass.")
    return require_review(scenario, branch)


def _refer(
    scenario: Scenario, user: User, kind: Kind, target: Decision, branch: Branch | None
) -> Applied:
    decision = NextLine(scenario).store(
        kind,
        user,
        f'{"undid" if kind == Kind.UNDO else "redid"} "{target.summary}"',
        branch=branch,
        target=target.number,
        steps=target.steps,
        ids=target.ids,
    )
    review = require_review(scenario, branch)
    decision.event_count = len(review.script.events)
    decision.save(update_fields=["event_count"])
    return Applied(decision, review)


def _touched(line: Decision) -> tuple[set[StepKey], set[str]]:
    return set(map(StepKey._make, line.steps)), set(line.ids)


def _refuse_if_touched(
    review: Review,
    lines: Iterable[Decision],
    user: User,
    steps: set[StepKey],
    ids: set[str],
    outcome: str,
) -> None:
    labels = review.labels
    for line in reversed(list(lines)):
        if line.author_id == user.pk:
            continue
        their_steps, their_ids = _touched(line)
        shared = [f'"{labels[id]}"' if id in labels else id for id in sorted(ids & their_ids)]
        shared += [f"the {step}" for step in sorted(steps & their_steps)]
        if shared or line.kind == Kind.RESTORE:
            what = f", which touched {shared[0]}" if shared else ""
            time = timezone.localtime(line.created_at).strftime("%H:%M")
            raise Conflict(f"{outcome}: at {time}, {line}{what}. Check the script as it is now.")
