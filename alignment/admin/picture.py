"""The picture of a script that an address asks for, on the page or as a download."""

from collections.abc import Mapping
from typing import Any

from alignment.decisions.working import WorkingScript
from alignment.formats.drawing import Detail, Picture
from alignment.script.thinning import readable_support

QUERY = ("pass", "version", "full", "rare", "weak", "event")
"""What a download needs to give the same picture."""


def chosen_picture(working: WorkingScript, query: Mapping[str, Any]) -> Picture:
    """Go by the switch `full`, the sliders `rare` and `weak`, and the selected `event`."""
    full, rare, weak = bool(query.get("full")), _slider(query, "rare"), _slider(query, "weak")
    if full and rare is None:
        rare = readable_support(working.script)
    return Picture(working.script, Detail(full, rare, weak, _always_shown(working, query)))


def graph_document(working: WorkingScript, query: Mapping[str, Any]) -> dict[str, Any]:
    picture = chosen_picture(working, query)
    return {
        "svg": picture.draw("svg", with_caption=False).decode(),
        "query": {name: query[name] for name in QUERY if query.get(name)},
        "full": bool(query.get("full")),
        "rare": picture.min_support,
        "weak": picture.min_count,
        "events": [event.id for event in picture.events],
        "edges": [[edge.before, edge.after, edge.count] for edge in picture.edges],
    }


def _always_shown(working: WorkingScript, query: Mapping[str, Any]) -> set[str]:
    """Return the ids of the events that the graph shows however rare they are."""
    script, decided = working.script, working.decisions.group_of
    ids = {query.get("event", "")}
    if query.get("rare"):
        return ids
    if not query.get("full"):
        # The core would hold everything once all is confirmed, so it adds only what is new.
        return ids | ({e.id for e in script.events} - {e.id for e in working.base.events})
    # Decisions hold most steps of an event that a reviewer has made or confirmed.
    for event in script.events:
        steps = event.descriptions
        if 2 * sum(step.key in decided for step in steps) >= len(steps):
            ids.add(event.id)
    return ids


def _slider(query: Mapping[str, Any], name: str) -> int | None:
    given = query.get(name, "")
    return int(given[:9]) if given.isdecimal() else None
