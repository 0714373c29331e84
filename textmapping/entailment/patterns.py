"""Patterns: the steps of one paraphrase set that share a head verb, folded into one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textmapping.entailment.frames import Filler, Frame
from textmapping.entailment.script_nouns import NounGroup, ScriptNouns
from textmapping.stories.clauses import ArgumentRole

# A position that is much rarer than the usual one is mostly the parser's slip.
MIN_SHARE_OF_POSITION = 0.2


@dataclass(frozen=True, slots=True)
class PatternSlot:
    """A place in a pattern for one group of nouns."""

    group: NounGroup
    positions: tuple[str, ...]
    """The roles and prepositions that the steps give it, the commonest first."""
    nouns: tuple[str, ...]
    optional: bool
    """Whether some step lacks it. A noun that is no participant is always optional."""

    def __str__(self) -> str:
        position = self.positions[0]
        opener = "" if position in tuple(ArgumentRole) else f"{position} "
        words = opener + self.group.label.upper().replace(" ", "_")
        return f"({words})" if self.optional else words


@dataclass(frozen=True, slots=True)
class Pattern:
    verb: str
    particle: str
    negated: bool
    passive: bool
    """Whether every step is passive."""
    slots: tuple[PatternSlot, ...]
    """The slots, the commonest first."""
    support: int
    """How many steps it folds."""

    @property
    def predicate(self) -> str:
        return f"{self.verb} {self.particle}".strip()

    @property
    def key(self) -> str:
        """Its name within its event, which lasts while a step has its verb: "take out"."""
        return f"not {self.predicate}" if self.negated else self.predicate

    @property
    def outline(self) -> str:
        """The pattern in words. It shows only participants, so that it repeats nobody's step."""
        places = {
            ArgumentRole.SUBJECT.value: 0,
            ArgumentRole.INDIRECT.value: 2,
            ArgumentRole.OBJECT.value: 3,
        }
        words = [(places.get(s.positions[0], 4), str(s)) for s in self.slots if s.group.id]
        return " ".join(word for _, word in sorted([(1, self.key), *words], key=lambda w: w[0]))


def fold(frames: Iterable[Frame], nouns: ScriptNouns) -> tuple[Pattern, ...]:
    """The patterns of one event's steps, those of the most steps first."""
    by_verb = defaultdict[tuple[str, bool], list[Frame]](list)
    for frame in frames:
        by_verb[frame.predicate, frame.negated].append(frame)
    patterns = (_pattern(alike, nouns) for alike in by_verb.values())
    return tuple(sorted(patterns, key=lambda pattern: (-pattern.support, pattern.key)))


def _pattern(frames: Sequence[Frame], nouns: ScriptNouns) -> Pattern:
    fillers, steps = (
        defaultdict[NounGroup, list[Filler]](list),
        defaultdict[NounGroup, set[int]](set),
    )
    for number, frame in enumerate(frames):
        for filler in frame.fillers:
            if filler.noun and (group := nouns.group_of(filler.noun)):
                fillers[group].append(filler)
                steps[group].add(number)
    slots = tuple(
        PatternSlot(
            group,
            _commonest_first((filler.position for filler in fillers[group]), MIN_SHARE_OF_POSITION),
            _commonest_first(str(filler.noun) for filler in fillers[group]),
            optional=len(steps[group]) < len(frames) or group.id is None,
        )
        for group in sorted(fillers, key=lambda group: (-len(steps[group]), group.label))
    )
    first, passive = frames[0], all(frame.passive for frame in frames)
    return Pattern(first.verb, first.particle, first.negated, passive, slots, len(frames))


def _commonest_first(words: Iterable[str], min_share: float = 0.0) -> tuple[str, ...]:
    counts = Counter(sorted(words)).most_common()
    return tuple(word for word, count in counts if count >= min_share * counts[0][1])
