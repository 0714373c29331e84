"""A script version as stories see it: its types, its accepted paraphrases and its annotator."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from django.db.models import Exists, OuterRef

from acquisition.models import Scenario
from alignment.models import Decision, ScriptVersion
from alignment.script.structure import Description, Event, Participant, Script
from alignment.script.thinning import without_loose_ends
from alignment.services.reviews import load_scripts
from loomcore.language.languages import ENGLISH
from loomcore.services.history import Kind
from textmapping.corrections.mention_types import MentionTypes

if TYPE_CHECKING:
    from textmapping.entailment.annotator import Annotator

SCRIPTS_REMEMBERED = 4
VERSIONS = ScriptVersion.objects.select_related("scenario")

# An annotator and the parser serve one thread at a time, and the web server has several.
_annotating = threading.RLock()


def load_types(version: ScriptVersion) -> MentionTypes:
    return types_by_version([version])[version.pk]


def types_by_version(versions: Collection[ScriptVersion]) -> dict[int, MentionTypes]:
    related = ScriptVersion.objects.filter(scenario__in={one.scenario_id for one in versions})
    is_edited = Exists(Decision.objects.filter(version=OuterRef("pk"), kind=Kind.SAVE))
    lineages = related.order_by("number").values_list("scenario", "number", "lineage", is_edited)

    def types_of(version: ScriptVersion, script: Script) -> MentionTypes:
        heirs: dict[str, str] = {}
        chosen: dict[str, str] = {}
        for scenario, number, lineage, by_reviewers in lineages:
            if scenario == version.scenario_id and number <= version.number:
                heirs |= (merges := lineage.get("merged_into", {}))
                chosen |= merges if by_reviewers else lineage.get("merged_by_reviewers", {})
        script_at = cache(partial(_script_at, version.scenario_id))
        return MentionTypes(script, heirs, chosen, version.number, script_at)

    scripts = zip(versions, load_scripts(versions), strict=True)
    return {version.pk: types_of(version, script) for version, script in scripts}


def _script_at(scenario_id: int, number: int) -> Script | None:
    return next(load_scripts(VERSIONS.filter(scenario=scenario_id, number=number)), None)


def accepted_paraphrases(scenario: Scenario, types: MentionTypes) -> dict[str, str]:
    """Gives each accepted wording's event in this version."""
    rows = scenario.paraphrases.values_list("wording", "event")
    events = {wording: types.present(event) for wording, event in rows}
    return {wording: event for wording, event in events.items() if event in types.labels["events"]}


def enriched_script(scenario: Scenario, types: MentionTypes) -> Script:
    """Gives the version's script with the accepted paraphrases among its steps."""
    assert types.script
    paraphrases = accepted_paraphrases(scenario, types)

    def enriched(event: Event) -> Event:
        # A paraphrase takes the place of one of the event's steps, so it tells nothing of order.
        steps = event.descriptions or (Description(event.id, 1, event.label),)
        added = [replace(steps[0], text=x) for x, id in paraphrases.items() if id == event.id]
        return replace(event, descriptions=(*steps, *added)) if added else event

    return replace(types.script, events=tuple(map(enriched, types.script.events)))


def collected_script(script: Script) -> Script:
    """Leaves out the events without steps, which a reviewer may have worded after a story."""
    events = tuple(event for event in script.events if event.descriptions)
    if events in ((), script.events):
        return script
    return without_loose_ends(replace(script, events=events))


@contextmanager
def annotating(script: Script) -> Iterator["Annotator"]:
    """Lends out the script's annotator. The first use takes seconds, so hold no lock then."""
    with _annotating:
        yield _annotator(script.scenario, script.events, script.participants)


@lru_cache(SCRIPTS_REMEMBERED)
def _annotator(
    scenario: str, events: tuple[Event, ...], participants: tuple[Participant, ...]
) -> "Annotator":
    from textmapping.entailment.annotator import Annotator

    # Only an English version is lent out, and its steps alone may not show that.
    stated = {"language": ENGLISH}
    return Annotator(Script(scenario, events, (), participants=participants, provenance=stated))
