"""Making, undoing and redoing corrections. Each applies at once."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Sum

from acquisition.models import Scenario, Story
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from loomcore.messages.refusal import Conflict
from loomcore.messages.validation import parse_tagged_edit
from loomcore.services.history import Kind
from textmapping.corrections.edits import ACCEPT, EDIT, Edit, StoryPlanner
from textmapping.corrections.lessons import MIN_CONFIRMED
from textmapping.corrections.statements import Statement, dump_statements
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction
from textmapping.services.mappings import request_mapping
from textmapping.services.passes import pass_over
from textmapping.services.scripts import annotating
from textmapping.services.stories import StoredStory, derive, lock_story, require_story

LEARNING_DELAY = timedelta(minutes=5)
DEEDS = {
    "accept": "accepted",
    "retype": "retyped",
    "add": "added",
    "remove": "removed",
    "resize": "resized",
    "chain": "changed the chain of",
    "pattern": "picked a pattern for",
    "word": "relabelled a word of",
    "entailment": "confirmed the entailment of",
}


def correct(
    story: Story,
    user: User,
    edit: Edit | dict[str, Any],
    *,
    seen: int | None = None,
    version_id: int | None = None,
    independent: bool = False,
) -> StoredStory:
    """Applies an edit to the shared story, or to the user's independent pass over it.

    `seen` is the number of the last line that the author saw. With None, it may be any.
    `version_id` is the script version whose labels they saw, if that may not be the story's.
    """
    edit = prepare_edit(story, edit, reviewer := user if independent else None)
    with transaction.atomic():
        stored = _seen_by(lock_story(story), reviewer)
        stored.log.refuse_if_touched(user, seen, None, "Nothing was changed")
        if stored.branch:
            stored.branch.save()
            derive(stored, stored.script if edit.action != ACCEPT else None)
        comparisons = partial(ranked_patterns, stored)
        planner = StoryPlanner(stored.mapped, stored.words, stored.choices, comparisons)
        version = _number_of(version_id, stored)
        line = _append(stored, user, edit.action, planner.plan(edit), version)
        return _with_line(stored, line, stored.script if _needs_parser(edit, reviewer) else None)


@transaction.atomic
def record(story: Story, user: User, action: str, statement: Statement) -> Correction:
    """Stores a correction that another page made. Call `warm_up` before the transaction."""
    stored = lock_story(story)
    line = _append(stored, user, action, [statement])
    _with_line(stored, line, stored.script)
    return line


@transaction.atomic
def take_back(story: Story, user: User, number: int | None) -> None:
    """Retracts this correction if it is in force, whoever made it."""
    stored = lock_story(story)
    if line := stored.log.take_back(user, number):
        _with_line(stored, line, stored.script)


def _reverse(
    kind: Kind, story: Story, user: User, *, independent: bool = False
) -> tuple[StoredStory, str]:
    """Undoes or redoes the user's latest correction that no colleague has built on.

    The note that comes with the story says which correction was passed over, if any.
    """
    warm_up(story, reviewer := user if independent else None)
    with transaction.atomic():
        stored = _seen_by(lock_story(story), reviewer)
        line, note = stored.log.reverse(kind, user)
        return _with_line(stored, line, stored.script), note


undo = partial(_reverse, Kind.UNDO)
redo = partial(_reverse, Kind.REDO)


def ranked_patterns(stored: StoredStory, start: int) -> list[Entailment]:
    """Labels the event mention that starts here against each pattern, the closest first."""
    if not stored.script:
        return []
    mentions = [one for one in stored.mapped.events if one.start == start and one.entailment]
    with annotating(stored.script) as annotator:
        return annotator.ranked(stored.mapped, mentions[0]) if mentions else []


def prepare_edit(story: Story, document: object, reviewer: User | None = None) -> Edit:
    """Reads an edit, and warms up what it needs. `reviewer` is given for an independent pass."""
    edit = parse_tagged_edit(EDIT, document, "action")
    if _needs_parser(edit, reviewer):
        warm_up(story, reviewer)
    return edit


def warm_up(story: Story, reviewer: User | None = None) -> None:
    """Loads the parser for the shared story or this reviewer's pass, before any lock is held."""
    if script := _seen_by(require_story(story), reviewer).script:
        with annotating(script):
            pass


def _needs_parser(edit: Edit, reviewer: User | None) -> bool:
    """Accepting changes no entailment label, but a pass has none stored."""
    return edit.action != ACCEPT or reviewer is not None


def _seen_by(shared: StoredStory, reviewer: User | None) -> StoredStory:
    return pass_over(shared, reviewer) if reviewer else shared


def _number_of(version_id: int | None, stored: StoredStory) -> int | None:
    if not version_id or version_id == stored.mapping.version_id:
        return None
    own = ScriptVersion.objects.filter(pk=version_id, scenario=stored.row.scenario)
    if not (number := own.values_list("number", flat=True).first()):
        raise Conflict("Nothing was changed: the story has been moved. Check how it looks now.")
    return number


def _append(
    stored: StoredStory,
    user: User,
    action: str,
    statements: Iterable[Statement],
    version: int | None = None,
) -> Correction:
    rows = dump_statements(stored.types.stamped(one, version) for one in statements)
    words = stored.row.text[slice(*rows[0]["span"])] if len(rows) == 1 else ""
    summary = f"{DEEDS[action]} “{words}”" if words else f"{DEEDS[action]} {len(rows)} mentions"
    fields = {"scenario": stored.row.scenario, "action": action, "statements": rows}
    return stored.log.append_edit(user, summary, **fields)


def _with_line(stored: StoredStory, line: Correction, script: Script | None) -> StoredStory:
    """Gives the story after this line. Only a shared line changes what is stored of it."""
    changed = replace(stored, lines=[*stored.lines, line])
    derive(changed, script)
    if not changed.branch:
        changed.mapping.save()
        if changed.row.scenario and changed.mapping.version_id:
            _learn_later(changed.row.scenario)
    return changed


def _learn_later(scenario: Scenario) -> None:
    confirmed = scenario.stories.aggregate(count=Sum("mapping__confirmed_count"))["count"]
    if confirmed >= min(MIN_CONFIRMED.values()):
        request_mapping(scenario, delay=LEARNING_DELAY)
