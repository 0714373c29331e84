"""Finding the steps that hold two events, such as "mix and pour the batter"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum, log

import numpy as np

from alignment.induction.default.layout import Layout
from alignment.induction.grouping import UNASSIGNED, Problem
from loomcore.language.arrays import TINY, Floats, Indices, unit
from loomcore.language.words import folded_words

MIN_SECOND_COSINE = 0.2
MAX_DISTANCE = 0.25
"""A step only joins two events whose mean places are this close."""
MAX_OVERLAP = 0.4
"""A step between two events that are more alike than this is merely ambiguous."""
MIN_COVER = 0.7
MIN_OWN_SHARE = 0.5
WORDINGS_TRIED = 100

Words = frozenset[str]


def second_events(problem: Problem, layout: Layout, groups: Indices) -> Indices:
    """Finds each step's second event, if any. Vectors propose one, and the words must agree."""
    seconds = np.full(len(groups), UNASSIGNED)
    if groups.max() < 1:
        return seconds
    words = [frozenset(folded_words(text)) for text in problem.texts]
    wordings = _Wordings(words, groups.tolist())
    for row, second in _proposals(problem.vectors, layout, groups):
        if wordings.spell_out(words[row], int(groups[row]), second):
            seconds[row] = second
    return seconds


def _proposals(vectors: Floats, layout: Layout, groups: Indices) -> Iterable[tuple[int, int]]:
    """Pairs steps with the nearby event, missing from their sequence, that explains their rest."""
    members = (groups[:, None] == np.arange(groups.max() + 1)).astype(np.float32)
    centred = unit(vectors - vectors.mean(axis=0))
    centres = unit(members.T @ centred)
    cosines, overlap = centred @ centres.T, (centres @ centres.T)[groups]
    own = np.take_along_axis(cosines, groups[:, None], axis=1)
    rest = (cosines - own * overlap) / np.sqrt((1 - overlap**2).clip(TINY))
    place = layout.place @ members / members.sum(axis=0).clip(1)
    rest[(np.abs(place[:, None] - place) > MAX_DISTANCE)[groups] | (overlap > MAX_OVERLAP)] = 0
    rest[(layout.by_sequence.maxima(members) > 0)[layout.sequence]] = 0
    rows = np.flatnonzero((groups != UNASSIGNED) & (rest.max(axis=1) > MIN_SECOND_COSINE))
    return zip(rows.tolist(), rest[rows].argmax(axis=1).tolist(), strict=True)


class _Wordings:
    """How people word each event, with rarer words weighing more."""

    def __init__(self, steps: Sequence[Words], groups: Sequence[int]) -> None:
        counts = Counter(word for words in steps for word in words)
        self._weights = {word: log(1 + len(steps) / count) for word, count in counts.items()}
        used: dict[int, Counter[Words]] = defaultdict(Counter)
        for words, group in zip(steps, groups, strict=True):
            used[group][words] += 1
        self._of_event = {
            group: [(words, self._weight(words)) for words, _ in some.most_common(WORDINGS_TRIED)]
            for group, some in used.items()
        }
        self._holding = {group: defaultdict[str, list[int]](list) for group in used}
        """For each event and word, the numbers of the wordings that hold it."""
        for group, wordings in self._of_event.items():
            for number, (words, _) in enumerate(wordings):
                for word in words:
                    self._holding[group][word].append(number)

    def spell_out(self, step: Words, first: int, second: int) -> bool:
        """Whether the step contains a wording of each event, and neither accounts for the other."""
        others = self._contained(step, second)
        ones = self._contained(step, first) if others else []
        return any(
            self._adds(one, other, step) and self._adds(other, one, step)
            for other in others
            for one in ones
        )

    def _contained(self, step: Words, event: int) -> list[Words]:
        wordings, holding = self._of_event[event], self._holding[event]
        covered: dict[int, float] = defaultdict(float)
        for word in sorted(step):
            for number in holding.get(word, ()):
                covered[number] += self._weights[word]
        return [
            wordings[number][0]
            for number, weight in covered.items()
            if weight >= MIN_COVER * wordings[number][1] and len(wordings[number][0]) < len(step)
        ]

    def _adds(self, wording: Words, other: Words, step: Words) -> bool:
        return self._weight((wording & step) - other) >= MIN_OWN_SHARE * self._weight(wording)

    def _weight(self, words: Words) -> float:
        return fsum(self._weights[word] for word in words)
