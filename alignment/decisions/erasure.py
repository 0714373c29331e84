"""Taking a participant's noun out where only erased or left-out steps had it.

Versions and decisions hold no steps, so these nouns are all that they keep of people's words.
"""

import re
from collections.abc import Iterable
from typing import Any

from alignment.script.packing import Packed

Row = dict[str, Any]


class NounFilter:
    """Filters stored versions and statements, given the steps that have gone and those left."""

    def __init__(self, gone: Iterable[str], left: Iterable[str]) -> None:
        self._gone, self._left = ("\n".join(texts).casefold() for texts in (gone, left))
        self._verdicts: dict[str, bool] = {}

    def keeps(self, noun: str) -> bool:
        """A noun that no step ever had is a reviewer's own, and stays."""
        if noun not in self._verdicts:
            words = r"\s+".join(map(re.escape, noun.casefold().split()))
            whole = re.compile(rf"(?<!\w){words}(?!\w)")
            self._verdicts[noun] = not whole.search(self._gone) or bool(whole.search(self._left))
        return self._verdicts[noun]

    def script(self, body: Packed) -> Packed:
        participants = [
            [id, label if self.keeps(label) or not kept else kept[0], kept, *rest]
            for id, label, nouns, *rest in body["participants"]
            if (kept := list(filter(self.keeps, nouns))) or not nouns
        ]
        return body | {"participants": participants}

    def statements(self, rows: list[Row]) -> list[Row]:
        kept = []
        for said in rows:
            if said["kind"] != "cast":
                kept.append(said)
            elif nouns := list(filter(self.keeps, said["nouns"])):
                label = said["label"] if self.keeps(said["label"]) else nouns[0]
                kept.append(said | {"nouns": nouns, "label": label})
        return kept
