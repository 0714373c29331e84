"""Naming, in a script's provenance, the models whose advice it holds and what they changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from loomcore.messages.wording import counted

REVISED_BY, REVISION = "revised_by", "revision"

Provenance = Mapping[str, str | float]
Counts = tuple[tuple[str, int], ...]
"""The noun of each kind of change, with a number of such changes. A kind may stand twice."""


class Advice(NamedTuple):
    model: str
    counts: Counts


def with_advice(provenance: Provenance, advice: Sequence[Advice]) -> Provenance:
    """Advice that has been undone leaves no trace."""
    rest = {name: x for name, x in provenance.items() if name not in (REVISED_BY, REVISION)}
    if not advice:
        return rest
    models = ", ".join(dict.fromkeys(one.model for one in advice))
    counts = tuple(pair for one in advice for pair in one.counts)
    return rest | {REVISED_BY: models, REVISION: in_words(counts)}


def advice_in(provenance: Provenance) -> dict[str, str]:
    """The fields that every format of a revised script carries."""
    return {name: str(provenance[name]) for name in (REVISED_BY, REVISION) if name in provenance}


def in_words(counts: Counts) -> str:
    totals: Counter[str] = Counter()
    for noun, number in counts:
        totals[noun] += number
    return ", ".join(counted(number, noun) for noun, number in totals.items()) or "no change"
