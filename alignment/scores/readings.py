"""What a step's words say about its events, whatever stands around it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alignment.induction.default.clauses import JOINTS, cut
from alignment.scores.evidence import STRANGER, Evidence, Example, examples_of, sample_of
from alignment.scores.networks import Networks, networks_for
from alignment.scores.norm import Norm
from loomcore.language.arrays import Floats, floats
from loomcore.language.encoder import Encoder, RememberingEncoder
from loomcore.language.languages import ENGLISH, SEVERAL
from loomcore.language.words import count_words, is_unspaced, plain

LEAVING_ODDS = 3
"""A step gets no event above these odds of none against its best."""
INTRUSION_PROBABILITY, WITHOUT_A_CROWD = 0.5, 0.3
"""A few sequences leave so much of the activity unsaid that hardly any step reaches a half."""
SAME_STEP_COSINE = 0.85
"""A step this like any other person's in the norm is no intrusion."""
SECOND_PROBABILITY = 0.35
FLOOR = 1e-3
TEXTS_AT_ONCE = 100


class Wording(NamedTuple):
    """A step to read, without the steps of the norm's sequence `without`."""

    text: str
    language: str
    without: str | None


class Reading(NamedTuple):
    """Of a whole step, or of one of its clauses."""

    chances: Floats
    """Of each event."""
    strangeness: float
    """The probability that it comes from another activity."""
    vector: Floats
    words: int


class StepReading(NamedTuple):
    whole: Reading
    clauses: list[Reading]
    """None, unless it has several."""
    joints: Counter[str]
    is_strange: bool

    @property
    def main(self) -> int | None:
        """The likeliest event, unless having none is far likelier."""
        chances = self.whole.chances
        fits = LEAVING_ODDS * chances.max() >= 1 - chances.sum()
        return int(chances.argmax()) if fits and not self.is_strange else None

    def candidates(self) -> list[tuple[int, dict[str, float]]]:
        """For each clause, its likeliest event beside the main one, and the cues that it is so."""
        if (main := self.main) is None or len(self.whole.chances) < 2:
            return []
        found = []
        for number, clause in enumerate(self.clauses):
            event = int(
                np.where(np.arange(len(clause.chances)) == main, -1, clause.chances).argmax()
            )
            others = (one for one in self.clauses if one is not clause)
            other = max(others, key=lambda one: one.chances[main], default=clause)
            readings = {"clause": clause, "other": other, "whole": self.whole}
            cues = {
                f"{part}_for_{name}": float(np.log(one.chances[which] + FLOOR))
                for part, one in readings.items()
                for name, which in (("main", main), ("second", event))
            }
            cues |= {f"{part}_length": float(np.log1p(one.words)) for part, one in readings.items()}
            cues |= {kind: min(self.joints[kind], 2) for kind in JOINTS}
            cues |= {
                "chance": float(clause.chances[event]),
                "is_first": number == 0,
                "strangeness": clause.strangeness,
                "like_whole": float(clause.vector @ self.whole.vector),
                "like_other": float(clause.vector @ other.vector),
                "other_like_whole": float(other.vector @ self.whole.vector),
            }
            found.append((event, cues))
        return found


class Reader:
    """Sets steps against the norm's, with one encoder."""

    def __init__(self, norm: Norm, encoder: Encoder, networks: Networks) -> None:
        self._encoder, self._networks = RememberingEncoder(encoder), networks
        self._limit = INTRUSION_PROBABILITY if norm.is_a_crowd else WITHOUT_A_CROWD
        self._writers = {one.id: number for number, one in enumerate(norm.sequences)}
        self._examples = examples_of(norm.script, self._writers)
        self._is_sampled = len(sample := sample_of(self._examples)) < len(self._examples)
        self._of_activity = self._of_events = Evidence(sample, len(norm.numbers), self._encoder)
        # Their steps belong to the activity, but are no sign that a step like them has no event.
        if unsorted := {n for id, n in self._writers.items() if not norm.is_sorted(id)}:
            sample = sample_of([one for one in self._examples if one.writer not in unsorted])
            self._of_events = Evidence(sample, len(norm.numbers), self._encoder)

    def read(self, wordings: Sequence[Wording]) -> list[StepReading]:
        cuts = [_clauses(one) for one in wordings]
        wanted = {
            (text, one.without): None
            for one, (clauses, _) in zip(wordings, cuts, strict=True)
            for text in (plain(one.text), *clauses)
        }
        known = dict(zip(wanted, self._read_texts(list(wanted)), strict=True))
        steps = []
        for (text, _, without), (clauses, joints) in zip(wordings, cuts, strict=True):
            whole, *parts = (known[one, without] for one in (plain(text), *clauses))
            steps.append(StepReading(whole, parts, joints, whole.strangeness >= self._limit))
        return steps

    def second_events(self, steps: Sequence[StepReading]) -> list[int | None]:
        """The event that each step holds beside its main one, if any."""
        seconds: list[int | None] = [None] * len(steps)
        rows = [
            (n, *one) for n, step in enumerate(steps) if step.clauses for one in step.candidates()
        ]
        if rows:
            table = {name: floats([cues[name] for *_, cues in rows]) for name in rows[0][2]}
            chances = _probabilities(self._networks.second_event.log_odds(table))
            for row in np.argsort(chances, kind="stable"):
                if chances[row] >= SECOND_PROBABILITY:
                    seconds[rows[row][0]] = rows[row][1]
        return seconds

    def _read_texts(self, wanted: Sequence[tuple[str, str | None]]) -> list[Reading]:
        texts = [text for text, _ in wanted]
        writers = [STRANGER if id is None else self._writers[id] for _, id in wanted]
        vectors = self._encoder.encode(texts)
        choices, cues = self._of_activity.about(texts, vectors, writers)
        if self._of_events is not self._of_activity:
            choices = self._of_events.about(texts, vectors, writers).choices
        strangeness = _probabilities(self._networks.intrusion.log_odds(cues)[:, 0])
        nearest = cues["nearest"][:, 0].copy()
        strange = np.flatnonzero(self._is_sampled & (strangeness >= self._limit))
        for start in range(0, len(strange), TEXTS_AT_ONCE):
            rows = strange[start : start + TEXTS_AT_ONCE]
            nearest[rows] = self._nearest_of_all(vectors[rows], floats(writers)[rows, None])
        strangeness[nearest >= SAME_STEP_COSINE] = 0
        chances = choices.probabilities(self._networks.placing)
        return list(map(Reading, chances, strangeness.tolist(), vectors, map(count_words, texts)))

    def _nearest_of_all(self, vectors: Floats, writers: Floats) -> Floats:
        theirs, first_writers, last_writers = self._wordings
        is_own = (first_writers == writers) & (last_writers == writers)
        return floats(np.where(is_own, 0, vectors @ theirs.T).max(axis=1))

    @cached_property
    def _wordings(self) -> tuple[Floats, Floats, Floats]:
        """The vector of each of the norm's wordings, and the first and last who use it."""
        writers: dict[str, list[int]] = {}
        for one in self._examples:
            writers.setdefault(one.text, []).append(one.writer)
        first, last = floats([[min(some), max(some)] for some in writers.values()]).T
        return self._encoder.encode(list(writers)), first, last


def strangeness_of(
    texts: Sequence[str],
    examples: Sequence[Example],
    event_count: int,
    encoder: Encoder,
    language: str,
) -> Floats:
    """The probability of each text that it comes from another activity than these steps."""
    evidence = Evidence(sample_of(examples), event_count, encoder)
    cues = evidence.about(texts, encoder.encode(texts), [STRANGER] * len(texts)).strangeness
    return _probabilities(networks_for(language).intrusion.log_odds(cues)[:, 0])


def _clauses(wording: Wording) -> tuple[list[str], Counter[str]]:
    if not (
        found := cut(wording.text, ENGLISH if wording.language == SEVERAL else wording.language)
    ):
        return [], Counter()
    space = "" if is_unspaced(wording.text) else " "
    return list(map(space.join, found.words)), found.joints


def _probabilities(log_odds: Floats) -> Floats:
    return floats(np.exp(-np.logaddexp(0, -log_odds)))
