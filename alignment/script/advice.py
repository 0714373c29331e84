"""Naming, in a script's provenance, the models whose advice it holds and what they changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from loomcore.messages.wording import counted

REVISED_BY, REVISION = "revised_by", "revision"

Provenance = Mapping[str, str | float]


class Advice(NamedTuple):
    model: str
    counts: dict[str, int]
    """How many changes of each kind it made, by the kind's noun."""


def with_advice(provenance: Provenance, advice: Sequence[Advice]) -> Provenance:
    """Advice that has been undone leaves no trace."""
    rest = {name: x for name, x in provenance.items() if name not in (REVISED_BY, REVISION)}
    if not advice:
        return rest
    models = ", ".join(dict.fromkeys(one.model for one in advice))
    counts = sum((Counter(one.counts) for one in advice), Counter[str]())
    return rest | {REVISED_BY: models, REVISION: in_words(counts)}


def advice_in(provenance: Provenance) -> dict[str, str]:
    """The fields that every format of a revised script carries."""
    return {name: str(provenance[name]) for name in (REVISED_BY, REVISION) if name in provenance}


def in_words(counts: Mapping[str, int]) -> str:
    # PostgreSQL reorders keys.
    return ", ".join(counted(n, noun) for noun, n in sorted(counts.items()) if n) or "no change"
