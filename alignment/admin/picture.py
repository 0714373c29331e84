"""The picture of a script that an address asks for, on the page or as a download."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from alignment.decisions.working import WorkingScript
from alignment.formats.drawing import draw_bare
from alignment.script import thinning


def graph_document(working: WorkingScript, query: Mapping[str, Any]) -> dict[str, Any]:
    """Draw the graph, given the sliders `rare` and `weak` and the selected `event`."""
    script = working.script
    rare = _slider(query.get("rare"), thinning.readable_support(script))
    shown = thinning.without_rare_events(script, rare, _always_shown(working, query))
    weak = _slider(query.get("weak"), thinning.readable_count(shown))
    edges = thinning.strong_edges(shown, weak)
    return {
        "svg": draw_bare(shown, edges),
        "rare": rare,
        "weak": weak,
        "events": [event.id for event in shown.events],
        "edges": [[edge.before, edge.after, edge.count] for edge in edges],
    }


def _always_shown(working: WorkingScript, query: Mapping[str, Any]) -> set[str]:
    """Return the ids of the events that the graph shows however rare they are."""
    script, decided = working.script, working.decisions.group_of
    ids = {query.get("event", ""), *chain.from_iterable(script.fixed_orders)}
    if not query.get("rare"):
        # Decisions hold most steps of an event that a reviewer has made or confirmed.
        for event in script.events:
            steps = event.descriptions
            if 2 * sum(step.key in decided for step in steps) >= len(steps):
                ids.add(event.id)
    return ids


def _slider(given: str | None, default: int) -> int:
    return int(given[:9]) if given and given.isdecimal() else default
