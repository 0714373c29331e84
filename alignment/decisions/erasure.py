"""Taking a participant's noun out where only erased or left-out steps had it.

Versions and decisions hold no steps, so these nouns are all that they keep of people's words.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from alignment.script.packing import Packed

Row = dict[str, Any]
Stays = Callable[[str], bool]


def outliving(gone: Iterable[str], left: Iterable[str]) -> Stays:
    """Tells whether a noun stays. One that no step ever had is a reviewer's own, and does."""
    said, still_said = ("\n".join(texts).casefold() for texts in (gone, left))

    @cache
    def stays(noun: str) -> bool:
        words = r"\s+".join(map(re.escape, noun.casefold().split()))
        whole = re.compile(rf"(?<!\w){words}(?!\w)")
        return not whole.search(said) or bool(whole.search(still_said))

    return stays


def script_with(stays: Stays, body: Packed) -> Packed:
    participants = [
        [id, label if stays(label) or not kept else kept[0], kept, *rest]
        for id, label, nouns, *rest in body["participants"]
        if (kept := list(filter(stays, nouns))) or not nouns
    ]
    return body | {"participants": participants}


def statements_with(stays: Stays, statements: list[Row]) -> list[Row]:
    kept = []
    for said in statements:
        if said["kind"] != "cast":
            kept.append(said)
        elif nouns := list(filter(stays, said["nouns"])):
            label = said["label"] if stays(said["label"]) else nouns[0]
            kept.append(said | {"nouns": nouns, "label": label})
    return kept
