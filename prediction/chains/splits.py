"""Keeping training and test documents apart."""

import hashlib
import re
from collections.abc import Sequence

from loomcore.messages.refusal import Refusal
from prediction.chains.events import Narrative

HELD_OUT_SHARE = 0.1


def split(
    narratives: Sequence[Narrative], seed: int = 0
) -> tuple[list[Narrative], list[Narrative]]:
    """Split into nine tenths and one tenth, whatever the order. Copies of a text stay together."""
    keys = [_wording(narrative) for narrative in narratives]
    shuffled = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    if len(shuffled) < 2:
        raise Refusal("It takes two different documents to hold one out. Give more.")
    held = set(shuffled[: max(1, round(HELD_OUT_SHARE * len(shuffled)))])
    train = [one for one, key in zip(narratives, keys, strict=True) if key not in held]
    return train, [one for one, key in zip(narratives, keys, strict=True) if key in held]


def unseen(test: Sequence[Narrative], train: Sequence[Narrative]) -> list[Narrative]:
    """Keep the test documents whose text is not in training. Files reuse ids, so ids can't tell."""
    seen = set(map(_wording, train))
    kept = [narrative for narrative in test if _wording(narrative) not in seen]
    if not kept:
        raise Refusal("Every test document is also in training. Test on other documents.")
    return kept


def _wording(narrative: Narrative) -> str:
    """Return a key that ignores the text's letter case, spacing and punctuation."""
    text = "".join(narrative.sentences or map(str, narrative.events))
    return re.sub(r"\W+", "", text.casefold())
