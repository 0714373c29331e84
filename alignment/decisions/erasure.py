"""Taking out the nouns, and a model's labels, whose words only erased or left-out steps had.

Versions and decisions hold no steps, so these are all that they keep of people's words.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from alignment.script.packing import Packed
from loomcore.language.words import folded_words, has_words

Row = dict[str, Any]


class NounFilter:
    """Filters stored versions and statements, given the steps that have gone and those left."""

    def __init__(self, gone: Iterable[str], left: Iterable[str]) -> None:
        self._gone, self._left = ("\n".join(texts).casefold() for texts in (gone, left))
        self._verdicts: dict[str, bool] = {}

    def keeps(self, noun: str) -> bool:
        """A noun that no step ever had is a reviewer's own, and stays."""
        if noun not in self._verdicts:
            words = noun.casefold()
            self._verdicts[noun] = not has_words(self._gone, words) or has_words(self._left, words)
        return self._verdicts[noun]

    def has_lost_words(self, label: str) -> bool:
        return not self._lost_words.isdisjoint(folded_words(label))

    @cached_property
    def _lost_words(self) -> set[str]:
        return set(folded_words(self._gone)).difference(folded_words(self._left))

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


class LabelFilter:
    """Drops the labels that a model has made with a word of the erased steps alone.

    What had such a label takes one from its members again.
    """

    def __init__(self, decisions: Iterable[list[Row]], nouns: NounFilter) -> None:
        advised = (rows for rows in decisions if any(said["kind"] == "advise" for said in rows))
        labels = filter(None, {said.get("label") for rows in advised for said in rows})
        self._lost = set(filter(nouns.has_lost_words, labels))

    def script(self, body: Packed) -> Packed:
        if not self._lost:
            return body
        return body | {
            "events": list(map(self._event, body["events"])),
            "participants": [self._part(row, *row[2][:1]) for row in body["participants"]],
            "tracks": list(map(self._part, body.get("tracks", ()))),
            "scenes": list(map(self._part, body.get("scenes", ()))),
        }

    def statements(self, rows: list[Row]) -> list[Row]:
        return [
            said | {"label": said["nouns"][0] if said["kind"] == "cast" else None}
            if said.get("label") in self._lost
            else said
            for said in rows
        ]

    def _event(self, row: Row) -> Row:
        # A source that no step has makes the event take its surest step's words.
        return row | {"label": None, "label_source": ["", 0]} if row["label"] in self._lost else row

    def _part(self, row: list[Any], instead: str | None = None) -> list[Any]:
        return [row[0], instead, *row[2:]] if row[1] in self._lost else row
