"""The nouns that several writers of a scenario use, and a table of their uses."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from alignment.script.noun_use import NounUse
from alignment.script.participation import MIN_SEQUENCES, Words, longest_among
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, floats

MAX_NOUNS_APART = 4


class Usage:
    """The `nouns` are in alphabetical order. Other arrays have a row for each noun, or each use."""

    def __init__(self, script: Script, min_share: float, max_nouns: int) -> None:
        self.script, mentions = script, script.noun_uses
        steps = [step for step, _ in script.placements()]
        uses = [use for step in steps for use in mentions[step.text]]
        step_rows = np.arange(len(steps)).repeat([len(mentions[step.text]) for step in steps])
        self._writers = Writers((s.sequence, use) for s in steps for use in mentions[s.text])
        sequences = numbered(step.sequence for step in steps)
        self.sequence_count = int(sequences.max(initial=-1)) + 1
        needed = max(MIN_SEQUENCES, min_share * self.sequence_count)
        noun_of = self._writers.nouns_by_phrase(needed, max_nouns)
        self.nouns = sorted(set(noun_of.values()))
        rows = {noun: row for row, noun in enumerate(self.nouns)}
        row_of = {words: rows[noun] for words, noun in noun_of.items()}
        owners = np.array([row_of.get(use.words, -1) for use in uses], np.intp)
        kept = owners >= 0
        self.uses = list(compress(uses, kept.tolist()))
        self.owners, self.steps = owners[kept], step_rows[kept]
        self.lists = np.cumsum([not use.listed for use in uses])[kept]
        self.sequences = sequences[self.steps]
        self.event_sizes = [*(len(e.descriptions) for e in script.events), len(script.unassigned)]
        """The last "event" holds the unassigned steps."""
        self.events = np.repeat(np.arange(len(self.event_sizes)), self.event_sizes)[self.steps]
        self.use_counts = floats(np.bincount(self.owners))

    @cached_property
    def names(self) -> list[list[str]]:
        """Each noun's forms, the usual one first."""
        return list(map(self._writers.names, self.nouns))

    @cached_property
    def written_by(self) -> Floats:
        """Whether each sequence uses each noun."""
        return floats(self.counts(self.sequences) > 0)

    @cached_property
    def writer_counts(self) -> Floats:
        return floats(self.written_by.sum(axis=1))

    @cached_property
    def event_counts(self) -> Floats:
        return self.counts(self.events, len(self.event_sizes))

    def writers_of_word(self, word: str) -> int:
        return len(self._writers.of_words[word])

    def counts(self, values: Indices, width: int = 1) -> Floats:
        """How many of each noun's uses have each value."""
        width = max(width, int(values.max()) + 1)
        cells = np.bincount(self.owners * width + values, minlength=len(self.nouns) * width)
        return floats(cells.reshape(-1, width))

    def means(self, values: ArrayLike) -> Floats:
        """The mean over each noun's uses."""
        return floats(np.bincount(self.owners, values) / self.use_counts)

    @cached_property
    def meetings(self) -> Floats:
        """For each two nouns, how often they stand in one list, and how often else in one step."""
        counts = np.zeros((2, len(self.nouns), len(self.nouns)), np.float32)
        for gap in range(1, MAX_NOUNS_APART + 1):
            first = np.flatnonzero(self.steps[:-gap] == self.steps[gap:])
            apart = (self.lists[first] != self.lists[first + gap]).astype(np.intp)
            np.add.at(counts, (apart, self.owners[first], self.owners[first + gap]), 1)
        return floats((counts + counts.swapaxes(1, 2)) * (1 - np.eye(len(self.nouns))))


class Writers:
    """The sequences that use each noun, compound and form. No single writer's words are kept."""

    def __init__(self, uses: Iterable[tuple[str, NounUse]]) -> None:
        phrases = defaultdict[tuple[Words, str], set[str]](set)
        for sequence, use in uses:
            phrases[use.words, use.form].add(sequence)
        self._phrases = {words for words, _ in phrases}
        self._of_forms = defaultdict[Words, dict[str, set[str]]](lambda: defaultdict(set))
        self.of_words = defaultdict[str, set[str]](set)
        """A word counts as a modifier too."""
        for (words, form), sequences in phrases.items():
            for at, word in enumerate(words):
                self._of_forms[words[at:]][form] |= sequences
                self.of_words[word] |= sequences

    def nouns_by_phrase(self, needed: float, max_nouns: int) -> dict[Words, Words]:
        """The noun that each phrase counts for, among the commonest that enough sequences use."""
        counts = {
            noun: len(set[str]().union(*forms.values()) if noun[1:] else self.of_words[noun[0]])
            for noun, forms in self._of_forms.items()
        }
        common = sorted((-count, noun) for noun, count in counts.items() if count >= needed)
        nouns = {noun for _, noun in common[:max_nouns]}
        return {words: noun for words in self._phrases if (noun := longest_among(words, nouns))}

    def names(self, noun: Words) -> list[str]:
        """Both numbers are named only if they differ by more than an "s"."""
        counts = sorted((-len(users), form) for form, users in self._of_forms[noun].items())
        forms = [form for count, form in counts if -count >= MIN_SEQUENCES] or [noun[-1]]
        others = [form for form in forms if form.removesuffix("s") != forms[0].removesuffix("s")]
        return [" ".join((*noun[:-1], form)) for form in (forms[0], *others)]


def numbered(values: Iterable[Hashable]) -> Indices:
    """Equal values get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
