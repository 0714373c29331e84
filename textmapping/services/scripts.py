"""A script version as stories see it: with the accepted paraphrases, and ready to compare with."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from acquisition.models import Scenario
from alignment.models import ScriptVersion
from alignment.script.structure import Description, Event, Participant, Script
from alignment.services.reviews import load_scripts
from textmapping.corrections.mention_types import Types

if TYPE_CHECKING:
    from textmapping.entailment.annotator import Annotator

SCRIPTS_REMEMBERED = 4

# An annotator and the parser serve one thread at a time, and the web server has several.
_annotating = threading.RLock()


def load_types(version: ScriptVersion) -> Types:
    return types_by_version([version])[version.pk]


def types_by_version(versions: Collection[ScriptVersion]) -> dict[int, Types]:
    related = ScriptVersion.objects.filter(scenario__in={one.scenario_id for one in versions})
    lineages = related.order_by("number").values_list("scenario", "number", "lineage")

    def heirs(version: ScriptVersion) -> dict[str, str]:
        own = (x for of, n, x in lineages if of == version.scenario_id and n <= version.number)
        return {old: new for one in own for old, new in one.get("merged_into", {}).items()}

    scripts = zip(versions, load_scripts(versions), strict=True)
    return {version.pk: Types(script, heirs(version)) for version, script in scripts}


def accepted_paraphrases(scenario: Scenario, types: Types) -> dict[str, str]:
    """For each wording, its event in this version."""
    rows = scenario.paraphrases.values_list("wording", "event")
    events = {wording: types.present(event) for wording, event in rows}
    return {wording: event for wording, event in events.items() if event in types.labels["events"]}


def enriched_script(scenario: Scenario, types: Types) -> Script:
    assert types.script
    paraphrases = accepted_paraphrases(scenario, types)

    def enriched(event: Event) -> Event:
        # Beside one of the event's own steps, so that it says nothing new about the order.
        steps = event.descriptions or (Description(event.id, 1, event.label),)
        added = [replace(steps[0], text=x) for x, id in paraphrases.items() if id == event.id]
        return replace(event, descriptions=(*steps, *added)) if added else event

    return replace(types.script, events=tuple(map(enriched, types.script.events)))


@contextmanager
def annotating(script: Script) -> Iterator["Annotator"]:
    """The first use for a script takes seconds, so make it outside any transaction."""
    with _annotating:
        yield _annotator(script.scenario, script.events, script.participants)


@lru_cache(SCRIPTS_REMEMBERED)
def _annotator(
    scenario: str, events: tuple[Event, ...], participants: tuple[Participant, ...]
) -> "Annotator":
    from textmapping.entailment.annotator import Annotator

    return Annotator(Script(scenario, events, (), participants=participants))
