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
    part: NounGroup
    positions: tuple[str, ...]
    """The roles and prepositions that the steps give it, the commonest first."""
    nouns: tuple[str, ...]
    optional: bool
    """Whether some step lacks it. A noun that is no participant of the script always is."""

    def __str__(self) -> str:
        position = self.positions[0]
        opener = "" if position in tuple(ArgumentRole) else f"{position} "
        words = opener + self.part.label.upper().replace(" ", "_")
        return f"({words})" if self.optional else words


@dataclass(frozen=True, slots=True)
class Pattern:
    verb: str
    particle: str
    negated: bool
    passive: bool
    """Whether every step is."""
    slots: tuple[PatternSlot, ...]
    """The commonest first."""
    support: int
    """How many steps it folds."""

    @property
    def predicate(self) -> str:
        return f"{self.verb} {self.particle}".strip()

    @property
    def key(self) -> str:
        """Names it within its event, for as long as one step there has this verb: "take out"."""
        return f"not {self.predicate}" if self.negated else self.predicate

    @property
    def outline(self) -> str:
        """With the script's participants alone, so that it repeats nobody's step."""
        places = {
            ArgumentRole.SUBJECT.value: 0,
            ArgumentRole.INDIRECT.value: 2,
            ArgumentRole.OBJECT.value: 3,
        }
        words = [(places.get(s.positions[0], 4), str(s)) for s in self.slots if s.part.id]
        return " ".join(word for _, word in sorted([(1, self.key), *words], key=lambda w: w[0]))


def fold(frames: Iterable[Frame], cast: ScriptNouns) -> tuple[Pattern, ...]:
    """The patterns of one event's steps, those of the most steps first."""
    groups = defaultdict[tuple[str, bool], list[Frame]](list)
    for frame in frames:
        groups[frame.predicate, frame.negated].append(frame)
    patterns = (_pattern(group, cast) for group in groups.values())
    return tuple(sorted(patterns, key=lambda pattern: (-pattern.support, pattern.key)))


def _pattern(frames: Sequence[Frame], cast: ScriptNouns) -> Pattern:
    fillers, steps = (
        defaultdict[NounGroup, list[Filler]](list),
        defaultdict[NounGroup, set[int]](set),
    )
    for number, frame in enumerate(frames):
        for filler in frame.fillers:
            if filler.noun and (part := cast.part_of(filler.noun)):
                fillers[part].append(filler)
                steps[part].add(number)
    slots = tuple(
        PatternSlot(
            part,
            _commonest_first((filler.position for filler in fillers[part]), MIN_SHARE_OF_POSITION),
            _commonest_first(str(filler.noun) for filler in fillers[part]),
            optional=len(steps[part]) < len(frames) or part.id is None,
        )
        for part in sorted(fillers, key=lambda part: (-len(steps[part]), part.label))
    )
    first, passive = frames[0], all(frame.passive for frame in frames)
    return Pattern(first.verb, first.particle, first.negated, passive, slots, len(frames))


def _commonest_first(words: Iterable[str], min_share: float = 0.0) -> tuple[str, ...]:
    counts = Counter(sorted(words)).most_common()
    return tuple(word for word, count in counts if count >= min_share * counts[0][1])
