"""What a draft's page shows of its comparison with the crowd."""

import base64
from collections import Counter
from collections.abc import Iterator
from typing import Any

from acquisition.corpus.records import is_model_written
from alignment.norms.comparison import Comparison
from alignment.norms.estimates import Estimate
from alignment.norms.groups import MIN_GROUP
from alignment.norms.report.figures import number, p_equals, p_value, percent
from alignment.norms.report.picture import picture_of
from alignment.norms.script_norms import MODEL, PEOPLE
from alignment.script.structure import Event
from prediction.generator.comparison import JOINED, NOT_INDEPENDENT, DraftComparison

FILES = {
    "report.html": "Full report",
    "figure.pdf": "Figure",
    "comparison.csv": "Shares",
    "comparison_positions.csv": "Positions",
    "comparison_orders.csv": "Orders",
    "steps.csv": "Steps",
}
MOST_ORDERS = 12


def comparison_cards(found: DraftComparison) -> dict[str, Any] | None:
    """There are none if a group is too small to be tested."""
    if min(found.sizes) < MIN_GROUP or not (tested := found.statistics.comparison):
        return None
    sides = [tested.groups.names.index(name) for name in (PEOPLE, MODEL)]
    orders = list(_orders(found, tested))
    return {
        "events": list(_events(found, tested, sides)),
        "orders": orders[:MOST_ORDERS],
        "more_orders": len(orders[MOST_ORDERS:]),
        "lengths": [number(tested.lengths[side].value, 1) for side in sides],
        "picture": base64.b64encode(picture_of(found.statistics).draw("svg")).decode(),
        "notes": (JOINED, NOT_INDEPENDENT),
        "files": FILES,
    }


def _events(
    found: DraftComparison, tested: Comparison, sides: list[int]
) -> Iterator[dict[str, Any]]:
    for index, verdict in found.verdicts.items():
        shares = tested.shares[index]
        people, model = (shares.estimates[side] for side in sides)
        yield {
            "label": shares.events[0].label,
            "wording": _drafts_wording(shares.events[0]),
            "verdict": verdict,
            "people": _with_interval(people),
            "model": _with_interval(model),
            "is_commoner": model.value > people.value,
            "differs": shares.differs,
            "p": p_value(shares.p_adjusted),
        }


def _with_interval(share: Estimate) -> dict[str, str]:
    interval = f"[{number(100 * share.low, 0)}, {number(100 * share.high, 0)}]"
    return {"share": percent(share.value), "interval": interval}


def _drafts_wording(event: Event) -> str:
    texts = Counter(step.text for step in event.descriptions if is_model_written(step.sequence))
    return max(texts, key=texts.__getitem__, default="")


def _orders(found: DraftComparison, tested: Comparison) -> Iterator[dict[str, Any]]:
    """The pairs that are turned round or differ, the surest first, each in people's order."""
    events = found.statistics.script.events
    index = {event.id: number for number, event in enumerate(events)}
    tests = {tuple(sorted(index[x.id] for x in one.events)): one for one in tested.orders}
    swapped = {tuple(sorted(index[x.id] for x in swap)) for swap in found.swaps}
    pairs = swapped | {pair for pair, one in tests.items() if one.differs}
    for pair in sorted(pairs, key=lambda x: (tests[x].p_adjusted if x in tests else 2, x)):
        a, b = pair if found.before[0][pair] >= found.before[0][pair[::-1]] else pair[::-1]
        people, model = (percent(one[a, b] / (one[a, b] + one[b, a])) for one in found.before)
        p = f"adjusted {p_equals(tests[pair].p_adjusted)}" if pair in tests else "not tested"
        yield {"first": events[a], "second": events[b], "people": people, "model": model, "p": p}
