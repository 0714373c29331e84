"""The marks that could tell a sequence's track: an event, a word, or a word within an event."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.script.grammar import VERB_LAST, content_words
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, floats
from loomcore.language.languages import ENGLISH
from loomcore.language.words import FUNCTION_WORDS, is_unspaced, letter_words

NONE = 0
"""The number of no event and of no word. The others count from 1."""
ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
STEM_LETTERS, OTHER_STEM_LETTERS = 7, 6
MIN_HOLDERS, MIN_SHARE = 3, 0.025
MAX_MARKS = 600
SAME_STEPS = 0.9
"""A word within an event is no mark of its own if it has this share of either's steps."""
MAX_SHARE_OPENING, MAX_SHARE_IN_ONE_EVENT = 0.3, 0.75
"""A prop, such as "nozzle", seldom opens a step, and it comes up in several events."""
MIN_SHARE_WITH_TITLE_WORD, MIN_SHARE_OF_SUMMARY = 0.1, 0.2


@lru_cache(4096)
def _stem(word: str) -> str:
    return "" if word in FUNCTION_WORDS else ENDING.sub("", word)[:STEM_LETTERS]


class Codebook:
    """Numbers a script's events and words. A mark's code is made of the two.

    With no `language` it has events alone, which are the same in all.
    """

    def __init__(self, script: Script, language: str | None = ENGLISH) -> None:
        self._script, self._language = script, language
        numbers = {event.id: number for number, event in enumerate(script.events, 1)}
        self.events_of = {
            step.key: (numbers[event.id], numbers.get(step.also or "", NONE))
            for event in script.events
            for step in event.descriptions
        }
        self.base = len(numbers) + 1
        self._numbers: dict[str, int] = defaultdict(count(1).__next__, {"": NONE})
        self.title = [word for word in self.words(script.scenario) if word != NONE]

    def words(self, text: str) -> list[int]:
        """The numbers of the text's stems, from the end with its verb. A function word has NONE."""
        if self._language == ENGLISH:
            return list(map(self._numbers.__getitem__, map(_stem, letter_words(text.lower()))))
        if self._language is None:
            return []
        words = (
            self._whole_words(text) if is_unspaced(text) else content_words(text, self._language)
        )
        return [self._numbers[word[:OTHER_STEM_LETTERS]] for word in words if not word.isdigit()]

    def _whole_words(self, text: str) -> list[str]:
        """Not characters: the two of "tell" would pass for a mark and a prop that go together."""
        uses = self._script.noun_uses
        if text not in uses:  # The scenario's name.
            return sorted({use.form for some in uses.values() for use in some if use.form in text})
        unknown_verb = [""] if self._language in VERB_LAST else []
        return unknown_verb + [use.form for use in uses[text]]


class Steps:
    """Some sequences' steps, and each use that one of them makes of a possible mark."""

    def __init__(self, sequences: Sequence[SequenceRecord], codebook: Codebook) -> None:
        self.codebook = codebook
        self.lengths = np.array([len(one.steps) for one in sequences])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.sequence = np.repeat(np.arange(len(sequences)), self.lengths)
        keys = (StepKey(one.id, step.position) for one in sequences for step in one.steps)
        self.event, self.also = np.array([codebook.events_of.get(k, (NONE, NONE)) for k in keys]).T
        words = [codebook.words(step.text) or [NONE] for one in sequences for step in one.steps]
        self.first_word = np.array([some[0] for some in words])
        self.step_of_use, self.code_of_use = self._uses(words)

    @cached_property
    def place(self) -> Floats:
        """How far into its sequence each step stands, from 0 to 1."""
        index = np.arange(len(self.sequence)) - self.starts[self.sequence]
        return floats((index + 0.5) / self.lengths[self.sequence])

    def holding(self, codes: Indices) -> Floats:
        """Sequences by the marks of these codes, which are sorted: 1 where one has it."""
        steps, marks = self.uses_of(codes)
        holds = np.zeros((len(self.lengths), len(codes)), np.float32)
        holds[self.sequence[steps], marks] = 1
        return holds

    def uses_of(self, codes: Indices) -> tuple[Indices, Indices]:
        """The step of each use of the sorted codes, and the index of its code."""
        marks = np.searchsorted(codes, self.code_of_use)
        is_wanted = np.r_[codes, -1][marks] == self.code_of_use
        return self.step_of_use[is_wanted], marks[is_wanted]

    def _uses(self, words: list[list[int]]) -> tuple[Indices, Indices]:
        rows = np.arange(len(words))
        steps = np.repeat(rows, [len(some) for some in words])
        alone = np.fromiter(chain.from_iterable(words), np.intp) * self.codebook.base
        steps, alone = steps[alone != NONE], alone[alone != NONE]
        placed = self.event[steps] != NONE
        within = (alone + self.event[steps])[placed]
        steps = np.concatenate([rows, rows, steps, steps[placed]])
        codes = np.concatenate([self.event, self.also, alone, within])
        return steps[codes != NONE], codes[codes != NONE]


class Marks:
    """The marks that enough of some sequences have, and enough lack. Arrays have one for each."""

    def __init__(self, steps: Steps) -> None:
        self.steps, self.codes = steps, _common_codes(steps)
        self.word, self.event = np.divmod(self.codes, steps.codebook.base)
        self.holds = steps.holding(self.codes)
        self._step_of_use, self._mark_of_use = steps.uses_of(self.codes)
        self._uses = np.bincount(self._mark_of_use, minlength=len(self.codes))

    @cached_property
    def in_events(self) -> Floats:
        """Marks by events: how many of a mark's steps stand in each."""
        base = self.steps.codebook.base
        cells = np.concatenate(
            [
                self._mark_of_use * base + events[self._step_of_use]
                for events in (self.steps.event, self.steps.also)
            ]
        )
        counts = np.bincount(cells, minlength=len(self.codes) * base).reshape(-1, base)
        counts[:, NONE] -= self._uses
        return floats(counts.clip(0))

    @cached_property
    def home(self) -> Indices:
        """The event that most of a mark's steps stand in."""
        return np.where(self.event != NONE, self.event, self.in_events.argmax(axis=1))

    @cached_property
    def place(self) -> Floats:
        return self._means(self.steps.place[self._step_of_use])

    @cached_property
    def is_prop(self) -> NDArray[np.bool_]:
        """Whether a mark is a word for a thing or person that the scenario's name lacks."""
        opens = self.steps.first_word[self._step_of_use] == self.word[self._mark_of_use]
        return np.asarray(
            (self.event == NONE)
            & (self._means(floats(opens)) < MAX_SHARE_OPENING)
            & (self.in_events.max(axis=1) < MAX_SHARE_IN_ONE_EVENT * self._uses)
            & ~np.isin(self.word, self.steps.codebook.title)
        )

    @cached_property
    def detail(self) -> Floats:
        """The share of a mark's steps that don't just name the scenario, as "play tennis" does.

        Those have the rarest word of its name that steps use, unless that word is in many events.
        """
        book, steps = self.steps.codebook, self.steps
        users = (steps.step_of_use[steps.code_of_use == word * book.base] for word in book.title)
        least = MIN_SHARE_WITH_TITLE_WORD * len(steps.lengths)
        is_detail = np.ones(len(steps.event), np.float32)
        rows = min((x for x in users if len(x) >= least), key=len, default=np.zeros(0, np.intp))
        if np.bincount(steps.event[rows], minlength=1).max() >= MIN_SHARE_OF_SUMMARY * len(rows):
            is_detail[rows] = 0
        return self._means(is_detail[self._step_of_use])

    def _means(self, of_use: Floats) -> Floats:
        return floats(np.bincount(self._mark_of_use, of_use, len(self.codes)) / self._uses)


def _common_codes(steps: Steps) -> Indices:
    codes, of_use, uses = np.unique(steps.code_of_use, return_inverse=True, return_counts=True)
    total = len(steps.lengths)
    pairs = np.sort(of_use * total + steps.sequence[steps.step_of_use])
    holders = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // total)
    event = codes % steps.codebook.base
    wholes = np.minimum(*(uses[np.searchsorted(codes, part)] for part in (event, codes - event)))
    is_copy = (event != NONE) & (event != codes) & (uses > SAME_STEPS * wholes)
    fewer = np.where(is_copy, 0, np.minimum(holders, total - holders))
    best = np.argsort(-fewer, kind="stable")[:MAX_MARKS]
    return np.sort(codes[best[fewer[best] >= max(MIN_HOLDERS, MIN_SHARE * total)]])
