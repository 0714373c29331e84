"""Reading steps as frames, and folding an event's steps with one verb into a pattern."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from loomcore.language.words import FUNCTION_WORDS, letter_words, word_set
from textmapping.entailment.frames import Filler, Frame, FrameReader
from textmapping.entailment.lexicon import base_form, is_mostly_verb
from textmapping.entailment.script_nouns import NounGroup, ScriptNouns
from textmapping.stories.clauses import ArgumentRole, is_main_verb
from textmapping.stories.parsing import parse_stories
from textmapping.stories.story import ParsedStory, StoryRecord, Token

# A position that is much rarer than the usual one is mostly the parser's slip.
MIN_SHARE_OF_POSITION = 0.2

LEAD_IN = re.compile(r"(?:\W|\d|_|(?:and|then|now|next|first|finally|also|meanwhile|please)\b)*")
PREFIX = re.compile(r"\b(pre|un)[- ](?=\w)")
VERBS_AMONG_FUNCTION_WORDS = word_set("get have do be say going got back")
CONDITIONS = word_set("when once if after before while as with using")
# In "let the cake cool" and "start digging", the second verb tells the event as much as the first.
HELPING_VERBS = word_set("let allow start begin continue keep try finish proceed forget remember")
# Where each role stands in an outline. The verb's place is 1, and that of a preposition is 4.
PLACES: dict[str, int] = {ArgumentRole.SUBJECT: 0, ArgumentRole.INDIRECT: 2, ArgumentRole.OBJECT: 3}
Pair = tuple[str, ...]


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
        """The pattern's name in its event. It lasts while a step has its verb: "take out"."""
        return f"not {self.predicate}" if self.negated else self.predicate

    @property
    def outline(self) -> str:
        """The pattern in words. It shows only participants, so that it repeats nobody's step."""
        words = [(PLACES.get(s.positions[0], 4), str(s)) for s in self.slots if s.group.id]
        return " ".join(word for _, word in sorted([(1, self.key), *words], key=lambda w: w[0]))


def fold(frames: Iterable[Frame], nouns: ScriptNouns) -> tuple[Pattern, ...]:
    """The patterns of one event's steps, those of the most steps first."""
    by_verb = defaultdict[tuple[str, bool], list[Frame]](list)
    for frame in frames:
        by_verb[frame.predicate, frame.negated].append(frame)
    patterns = (_pattern(alike, nouns) for alike in by_verb.values())
    return tuple(sorted(patterns, key=lambda pattern: (-pattern.support, pattern.key)))


def _pattern(frames: Sequence[Frame], nouns: ScriptNouns) -> Pattern:
    fillers = defaultdict[NounGroup, list[Filler]](list)
    steps = defaultdict[NounGroup, set[int]](set)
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


def read_steps(texts: Iterable[str]) -> dict[str, tuple[Frame, ...]]:
    """For each text, a frame for each main verb: none for "cake pans", two for "sit and wait"."""
    plain = {text: _plain(text) for text in texts}
    noun_phrases = _noun_phrases(plain.values())
    sentences = {text: _as_sentence(plain[text], noun_phrases) for text in plain}
    distinct = [sentence for sentence in dict.fromkeys(sentences.values()) if sentence]
    parses = parse_stories(StoryRecord("", sentence) for sentence in distinct)
    frames = {
        parsed.story.text: tuple(map(FrameReader(parsed).frame, _main_verbs(parsed)))
        for parsed in parses
    }
    return {text: frames.get(sentence, ()) for text, sentence in sentences.items()}


def _plain(step: str) -> str:
    text = PREFIX.sub(r"\1", " ".join(step.lower().split()))
    return LEAD_IN.sub("", text, count=1).rstrip(".! ")


def _noun_phrases(texts: Iterable[str]) -> set[Pair]:
    """The openings, such as "cake pans" or "milk", that mark a step as an item and no command."""
    steps = [letter_words(text) for text in texts]
    after_article = {
        _pair(words[place + 1 :])
        for words in steps
        for place, word in enumerate(words)
        if word in ("the", "a", "your")
    }
    later_words = {_pair([word]) for words in steps for word in words[1:]}
    return (after_article | later_words) - {_pair(words[:1]) for words in steps if words[1:]}


def _pair(words: Sequence[str]) -> Pair:
    return tuple(word.removesuffix("s") for word in words[:2])


def _as_sentence(text: str, noun_phrases: Collection[Pair]) -> str:
    """Makes a sentence of a step, as the parser reads a bare "order food" as a noun."""
    if text.partition(" ")[0] in CONDITIONS and ", " in text:
        condition, _, command = text.partition(", ")
        return f"{condition}, {_as_command(_plain(command), noun_phrases)}"
    return _as_command(text, noun_phrases)


def _as_command(text: str, noun_phrases: Collection[Pair]) -> str:
    words = [word for word in letter_words(text) if not _is_adverb(word)]
    if not words:
        return ""
    first, second = [*words, ""][:2]
    if first in FUNCTION_WORDS - VERBS_AMONG_FUNCTION_WORDS:
        return f"{text}."
    if second not in FUNCTION_WORDS and not is_mostly_verb(first):
        if _is_subject(first, second) or _pair(words) in noun_phrases:
            return f"The {text}."
        if base_form(first, "v") == first and base_form(second, "n"):
            text = text.replace(f"{first} {second}", f"{first} the {second}", 1)
    return f"{_subject(first)} {text}."


def _is_subject(first: str, second: str) -> bool:
    """Whether a step opens with its subject, as "bus leaves" does and "water plants" doesn't."""
    is_verb = second.endswith("s") and base_form(second, "v") is not None
    return is_verb and (is_mostly_verb(second) or not base_form(first, "v"))


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not base_form(word, "v")


def _subject(first: str) -> str:
    verb = base_form(first, "v")
    if verb is None or verb == first:
        return "I will" if verb or first.startswith(("pre", "re", "un")) else "The"
    return "I am" if first.endswith("ing") else "He" if first.endswith("s") else "I"


def _mistaken_verb(step: ParsedStory) -> list[Token]:
    """The verb that the parser missed, as in "The bus leaves" and "I will empty contents"."""
    words = [token.word for token in step.tokens[:3]]
    if len(words) == 3 and base_form(words[2], "v"):
        has_subject = words[0] == "the" and _is_subject(*words[1:])
        if has_subject or words[:2] == ["i", "will"]:
            return [step.tokens[2]]
    return [token for token in step.tokens if is_main_verb(token)][-1:]


def _main_verbs(step: ParsedStory) -> list[Token]:
    verbs = [one for one in step.tokens if one.head == one.number and is_main_verb(one)]
    if not verbs:
        return _mistaken_verb(step)
    for verb in verbs:
        verbs += filter(is_main_verb, step.children(verb, "conj"))
        if verb.lemma in HELPING_VERBS:
            # The parser takes the last word of "let it cool" for an adjective.
            helped = step.children(verb, "xcomp", "ccomp", "oprd", "acomp")
            verbs += [one for one in helped if base_form(one.word, "v")]
    return verbs
