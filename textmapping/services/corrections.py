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
from alignment.services.decisions import Conflict
from loomcore.messages.refusal import Refusal
from textmapping.corrections.applying import apply_statements
from textmapping.corrections.edits import ACCEPT, Edit, parse_edit
from textmapping.corrections.entailing import entail, with_entailments
from textmapping.corrections.lessons import MIN_CONFIRMED
from textmapping.corrections.packing import pack_mentions
from textmapping.corrections.planning import Planner
from textmapping.corrections.statements import Statement, dump_statements
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction, Mapping
from textmapping.services.mappings import request_mapping
from textmapping.services.scripts import annotating, enriched_script
from textmapping.services.stories import StoredStory, derive, load_story, summarise
from textmapping.stories.mentions import MappedStory

UNDO, REDO = "undo", "redo"
LEARNING_DELAY = timedelta(minutes=5)


def correct(
    story: Story,
    user: User,
    edit: Edit | dict[str, Any],
    *,
    seen: int | None = None,
    independent: bool = False,
) -> StoredStory:
    """`seen` is the id of the last correction that the author saw, or None for whatever it is."""
    edit = parse_edit(edit)
    # Accepting changes no entailment label, so it needn't wait for the parser.
    needs_parser = edit.action != ACCEPT
    if needs_parser or independent:
        warm_up(story)
    with transaction.atomic():
        stored, own = _locked(story), user.get_username() if independent else None
        if seen is not None:
            since = (line for line in stored.history(own) if line.pk > seen)
            _refuse_if_any(since, user)
        script = script_of(stored) if needs_parser else None
        statements = _planner(stored, own, script).plan(edit)
        line = _line(stored, user, edit.action, independent)
        line.statements = dump_statements(statements)
        return _append(stored, line, script)


@transaction.atomic
def record(story: Story, user: User, action: str, statement: Statement) -> Correction:
    """A correction that was made on another page. Call `warm_up` before the transaction."""
    stored = _locked(story)
    line = _line(stored, user, action, independent=False)
    line.statements = dump_statements([statement])
    _append(stored, line, script_of(stored))
    return line


@transaction.atomic
def take_back(story: Story, user: User, line_id: int | None) -> None:
    """Retracts this correction if it is in force, whoever made it."""
    stored = _locked(story)
    if not any(line.pk == line_id for line in stored.in_force()):
        return
    # A line is undone once. After an undo and a redo, it is the redo that has to go.
    undoers = {line.undoes_id: line.pk for line in stored.history() if line.undoes_id}
    while line_id in undoers:
        line_id = undoers[line_id]
    line = _line(stored, user, UNDO, independent=False)
    line.undoes_id = line_id
    _append(stored, line, script_of(stored))


def undo(story: Story, user: User, *, independent: bool = False) -> StoredStory:
    """Retracts the user's latest correction of this story that is in force."""
    return _retract(story, user, UNDO, independent)


def redo(story: Story, user: User, *, independent: bool = False) -> StoredStory:
    return _retract(story, user, REDO, independent)


def to_retract(
    stored: StoredStory, user: User, action: str, independent: bool
) -> Correction | None:
    """The line that an undo or a redo would take back."""
    own = user.get_username() if independent else None
    if action == UNDO:
        return next((x for x in reversed(stored.in_force(own)) if x.author_id == user.pk), None)
    lines = [line for line in stored.history(own) if line.author_id == user.pk]
    taken_back = {line.undoes_id for line in lines}
    for line in reversed(lines):
        if line.undoes_id is None:
            break
        if line.action == UNDO and line.pk not in taken_back:
            return line
    return None


def as_seen_by(stored: StoredStory, independent_of: str | None) -> MappedStory:
    """In an independent pass, nobody else's corrections show."""
    if independent_of is None:
        return stored.mapped
    statements = stored.statements_of(stored.in_force(independent_of))
    own = apply_statements(stored.base, statements)
    if not (script := script_of(stored)):
        return own
    with annotating(script) as annotator:
        return with_entailments(own, entail(own, statements, annotator))


def ranked_patterns(
    stored: StoredStory, start: int, independent_of: str | None
) -> list[Entailment]:
    """The event mention that starts here, labelled against each pattern, closest first."""
    mapped, script = as_seen_by(stored, independent_of), script_of(stored)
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


def _retract(story: Story, user: User, action: str, independent: bool) -> StoredStory:
    warm_up(story)
    with transaction.atomic():
        stored = _locked(story)
        if not (target := to_retract(stored, user, action, independent)):
            raise Refusal(f"You have nothing to {action} in this story.")
        line = _line(stored, user, action, independent)
        line.undoes = target
        return _append(stored, line, script_of(stored))


def _planner(stored: StoredStory, own: str | None, script: Script | None) -> Planner:
    def patterns(event: str) -> list[str]:
        assert script
        with annotating(script) as annotator:
            return [pattern.key for pattern in annotator.patterns(event)]

    return Planner(as_seen_by(stored, own), stored.words, stored.choices, patterns)


def _line(stored: StoredStory, user: User, action: str, independent: bool) -> Correction:
    return Correction(
        story=stored.row,
        scenario=stored.row.scenario,
        author=user,
        author_name=user.get_username(),
        independent=independent,
        action=action,
    )


def _append(stored: StoredStory, line: Correction, script: Script | None) -> StoredStory:
    line.save()
    changed = replace(stored, lines=[*stored.lines, line])
    if not line.independent:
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


def _refuse_if_any(lines: Iterable[Correction], user: User) -> None:
    for line in lines:
        if line.author_id != user.pk:
            raise Conflict(
                f"Nothing was changed: {line.author_name} has just corrected this story. "
                "Check it as it is now."
            )
