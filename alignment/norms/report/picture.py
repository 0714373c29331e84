"""The script's picture, with the groups' differences drawn on it."""

from collections import defaultdict

from alignment.formats.drawing import Detail, Picture
from alignment.norms.comparison import Comparison, Contrast
from alignment.norms.report.figures import percent
from alignment.norms.script_norms import ScriptNorms


def picture_of(norms: ScriptNorms) -> Picture:
    differences = _differences(norms.comparison) if norms.comparison else {}
    return Picture(norms.script, Detail(differences=differences))


def _differences(found: Comparison) -> dict[str, list[str]]:
    names, remarks = found.groups.names, defaultdict(list)
    for one in _differing(found.shares):
        sides = (f"{names[side]} {percent(one.estimates[side].value)}" for side in one.sides)
        remarks[one.events[0].id].append(", ".join(sides))
    for one in _differing(found.positions):
        earlier = one.sides[one.difference.value < 0]
        remarks[one.events[0].id].append(f"earlier for {names[earlier]}")
    reordered = {event.id for one in _differing(found.orders) for event in one.events}
    for id in sorted(reordered):
        remarks[id].append("in another order")
    return dict(remarks)


def _differing(contrasts: list[Contrast]) -> list[Contrast]:
    return [one for one in contrasts if one.differs]
