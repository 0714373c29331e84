"""What a chat model is told of a script: its events, each with some typical wordings."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from statistics import fmean

from alignment.script.structure import Event, Script
from alignment.script.withholding import safe_label, withheld_sequences
from loomcore.chat.prompts import quoted
from loomcore.language.words import folded_words, plain

WORDINGS_IN_ALL = 220
FEWEST_WORDINGS, MOST_WORDINGS = 2, 12
LONGEST_WORDING = 70


class Outline:
    """Events are known by codes, as their ids may be people's words."""

    def __init__(self, script: Script, events: Sequence[Event] = ()) -> None:
        """`events` replace the script's, where labelled stories have brought their own."""
        self._events, self._withheld = events or script.events, withheld_sequences(script)
        self.scenario = quoted(script.scenario)
        self.events = {f"E{number}": one.id for number, one in enumerate(self._events, 1)}
        self.labels = {one.id: _label(one, self._withheld) for one in self._events}

    @cached_property
    def text(self) -> str:
        share = WORDINGS_IN_ALL // len(self.events)
        count = min(max(share, FEWEST_WORDINGS), MOST_WORDINGS)
        return "\n".join(
            f"{code} {self.labels[event.id]}: {' | '.join(typical(self._steps(event), count))}"
            for code, event in zip(self.events, self._events, strict=True)
        )

    def may_quote(self, words: str) -> bool:
        """Whether each starts a word of a step that may be sent. A lemma is often such a start."""
        return all(f" {word}" in self._words for word in folded_words(words))

    @cached_property
    def _words(self) -> str:
        steps = " ".join(text for event in self._events for text in self._steps(event))
        return "".join(f" {word}" for word in set(folded_words(steps)))

    def _steps(self, event: Event) -> list[str]:
        return [step.text for step in event.descriptions if step.sequence not in self._withheld]


def typical(steps: list[str], count: int) -> list[str]:
    """The wordings with the commonest words, taking turns among their first words for variety."""
    wordings = Counter(quoted(plain(text))[:LONGEST_WORDING] for text in steps)
    uses = Counter(word for text in wordings.elements() for word in set(folded_words(text)))

    def rank(text: str) -> tuple[float, str]:
        return -wordings[text] * fmean([uses[word] for word in folded_words(text)] or [0]), text

    groups = defaultdict[str, list[str]](list)
    for text in sorted(wordings, key=rank):
        groups[text.partition(" ")[0]].append(text)
    largest = sorted(groups.values(), key=lambda group: -sum(wordings[text] for text in group))
    return list(filter(None, chain(*zip_longest(*largest))))[:count]


def _label(event: Event, withheld: Container[str]) -> str:
    return quoted(safe_label(event, withheld))[:LONGEST_WORDING]
