"""Making and undoing corrections. Each applies at once."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Sum

from acquisition.models import Scenario, Story
from alignment.script.structure import Script
from loomcore.messages.refusal import Refusal
from loomcore.services.history import Kind
from loomcore.services.log import open_pass
from textmapping.corrections.edits import ACCEPT, Edit, Planner, parse_edit
from textmapping.corrections.entailments import entail, with_entailments
from textmapping.corrections.lessons import MIN_CONFIRMED
from textmapping.corrections.statements import Statement, apply_statements, dump_statements
from textmapping.corrections.stored_form import pack_mentions
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction, Mapping, StoryBranch
from textmapping.services.mappings import request_mapping
from textmapping.services.scripts import annotating, enriched_script
from textmapping.services.stories import StoredStory, derive, load_story, summarise
from textmapping.stories.mentions import MappedStory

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
    independent: bool = False,
) -> StoredStory:
    """`seen` is the number of the last line that the author saw, or None for whatever it is."""
    edit = parse_edit(edit)
    # Accepting changes no entailment label, so it needn't wait for the parser.
    needs_parser = edit.action != ACCEPT
    if needs_parser or independent:
        warm_up(story)
    with transaction.atomic():
        stored = _locked(story)
        branch = _open_pass(stored, user) if independent else None
        stored.log(branch).refuse_if_touched(user, seen, None, "Nothing was changed")
        script = script_of(stored) if needs_parser else None
        statements = _planner(stored, branch, script).plan(edit)
        return _with_line(stored, _append(stored, branch, user, edit.action, statements), script)


@transaction.atomic
def record(story: Story, user: User, action: str, statement: Statement) -> Correction:
    """Stores a correction that another page made. Call `warm_up` before the transaction."""
    stored = _locked(story)
    line = _append(stored, None, user, action, [statement])
    _with_line(stored, line, script_of(stored))
    return line


@transaction.atomic
def take_back(story: Story, user: User, number: int | None) -> None:
    """Retracts this correction if it is in force, whoever made it."""
    stored = _locked(story)
    if line := stored.log().take_back(user, number):
        _with_line(stored, line, script_of(stored))


def undo(story: Story, user: User, *, independent: bool = False) -> tuple[StoredStory, str]:
    """Retracts the user's latest correction that no colleague has built on.

    The note that comes with the story says which correction was passed over, if any.
    """
    return _reverse(story, user, Kind.UNDO, independent)


def redo(story: Story, user: User, *, independent: bool = False) -> tuple[StoredStory, str]:
    return _reverse(story, user, Kind.REDO, independent)


def own_pass(stored: StoredStory, user: User) -> StoryBranch:
    """The user's pass over the story. It is not stored before its first correction."""
    fields = {"reviewer": user, "scenario": stored.row.scenario}
    return stored.row.branches.filter(**fields).first() or StoryBranch(story=stored.row, **fields)


def as_seen_by(stored: StoredStory, branch: StoryBranch | None) -> MappedStory:
    """In an independent pass, nobody else's corrections show."""
    if branch is None:
        return stored.mapped
    statements = stored.statements_of(stored.history(branch).in_force)
    own = apply_statements(stored.base, statements)
    if not (script := script_of(stored)):
        return own
    with annotating(script) as annotator:
        return with_entailments(own, entail(own, statements, annotator))


def ranked_patterns(
    stored: StoredStory, start: int, branch: StoryBranch | None
) -> list[Entailment]:
    """The event mention that starts here, labelled against each pattern, closest first."""
    mapped, script = as_seen_by(stored, branch), script_of(stored)
    mention = next((one for one in mapped.events if one.start == start and one.entailment), None)
    if not script:
        return []
    with annotating(script) as annotator:
        return annotator.ranked(mapped, mention) if mention else []


def script_of(stored: StoredStory) -> Script | None:
    """What the story's clauses are compared with, once it is mapped."""
    if stored.types.script and stored.row.scenario and stored.mapping.parse:
        return enriched_script(stored.row.scenario, stored.types)
    return None


@transaction.atomic
def move_story(story: Story, scenario: Scenario | None) -> None:
    """Its corrections rest until it comes back to the scenario that they were made in."""
    stored = _locked(story)
    if stored.row.scenario == scenario:
        return
    stored.row.scenario = scenario
    stored.row.save(update_fields=["scenario"])
    Mapping.objects.filter(story=story).delete()
    if stored.reference:
        Mapping.objects.create(story=story, mentions=pack_mentions(stored.reference.mentions()))
        moved = _locked(story)
        summarise(moved.mapping, moved.mapped)
        moved.mapping.save()
    if scenario and scenario.versions.exists():
        request_mapping(scenario, again=False)


def _reverse(story: Story, user: User, kind: Kind, independent: bool) -> tuple[StoredStory, str]:
    warm_up(story)
    with transaction.atomic():
        stored = _locked(story)
        line, note = stored.log(own_pass(stored, user) if independent else None).reverse(kind, user)
        return _with_line(stored, line, script_of(stored)), note


def _open_pass(stored: StoredStory, user: User) -> StoryBranch:
    return open_pass(stored.row.branches, user, scenario=stored.row.scenario)


def _planner(stored: StoredStory, branch: StoryBranch | None, script: Script | None) -> Planner:
    def patterns(event: str) -> list[str]:
        assert script
        with annotating(script) as annotator:
            return [pattern.key for pattern in annotator.patterns(event)]

    return Planner(as_seen_by(stored, branch), stored.words, stored.choices, patterns)


def _append(
    stored: StoredStory,
    branch: StoryBranch | None,
    user: User,
    action: str,
    statements: Iterable[Statement],
) -> Correction:
    rows = dump_statements(statements)
    words = stored.row.text[slice(*rows[0]["span"])] if len(rows) == 1 else ""
    summary = f"{DEEDS[action]} “{words}”" if words else f"{DEEDS[action]} {len(rows)} mentions"
    fields = {"scenario": stored.row.scenario, "action": action, "statements": rows}
    return stored.log(branch).append_edit(user, summary, **fields)


def _with_line(stored: StoredStory, line: Correction, script: Script | None) -> StoredStory:
    """The story after this line. A shared line also updates what is derived from the story."""
    changed = replace(stored, lines=[*stored.lines, line])
    if not line.branch_id:
        derive(changed, script)
        changed.mapping.save()
        if changed.row.scenario and changed.mapping.version_id:
            _learn_later(changed.row.scenario)
    return changed


def _learn_later(scenario: Scenario) -> None:
    confirmed = scenario.stories.aggregate(count=Sum("mapping__confirmed_count"))["count"]
    if confirmed >= min(MIN_CONFIRMED.values()):
        request_mapping(scenario, delay=LEARNING_DELAY)


def _locked(story: Story) -> StoredStory:
    list(Story.objects.select_for_update(no_key=True).filter(pk=story.pk).values("id"))
    if not (stored := load_story(story.pk)):
        raise Refusal("This story has been erased or deleted.")
    return stored


def warm_up(story: Story) -> None:
    """Loads the parser, so that no lock is held meanwhile."""
    if (stored := load_story(story.pk)) and (script := script_of(stored)):
        with annotating(script):
            pass
