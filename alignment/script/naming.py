"""Choosing the step that labels each event."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, filterfalse, pairwise
from math import log
from types import MappingProxyType
from typing import NamedTuple

from alignment.script.grammar import by_use
from alignment.script.labels import shorten, starts_with_verb
from alignment.script.structure import Description, Event, Track
from loomcore.language.languages import ENGLISH
from loomcore.language.words import (
    DETERMINERS,
    FUNCTION_WORDS,
    count_words,
    folded_words,
    letter_runs,
    word_set,
)

WORDINGS_TRIED = 16
WEIGHT_OF_PAIRS = 0.5
"""How much two words in a row count beside a single one."""
WEIGHT_OF_TRUTH = 2
"""Saying what most steps don't is this much worse than leaving out what they say."""
WEIGHT_OF_COPIES = 0.03
"""What several people write word for word is whole and idiomatic."""
HOME_SHARE, RARE_SHARE = 0.4, 0.3
"""A word is at home in the event with so many of its uses, and misleads where so few have it."""
COST_OF_NO_VERB, COST_OF_TWO_EVENTS, COST_OF_A_FLAW, COST_OF_A_WORD = 0.2, 0.2, 0.08, 0.015
MIN_SHARE_OF_COMMONEST_LANGUAGE = 0.2
NO_LANGUAGES: Mapping[str, str] = MappingProxyType({})
VAGUE_OR_JOINING = word_set("it them this that i me my you and or then if")

Gist = tuple[str, ...]
"""A text's words without articles."""


class Terms(NamedTuple):
    words: tuple[str, ...]
    pairs: tuple[str, ...]
    size: float


def with_labels(
    events: Sequence[Event],
    tracks: Sequence[Track] = (),
    languages: Mapping[str, str] = NO_LANGUAGES,
) -> list[Event]:
    """The events, each with a label from a typical step.

    None takes a label that another has, if its steps give a choice. `languages` has that of each
    sequence, and without it they are English. A mix is labelled in its main one where it can be.
    """
    preferred = by_use(languages)
    taken: set[Gist] = set()
    waiting = sorted(events, key=_turn)
    labelled = {}
    for event, borrowed in zip(waiting, _words_of_others(waiting), strict=True):
        by_language = _by_language(event, languages, preferred).items()
        steps = [x for one, some in by_language for x in typical_first(some, borrowed, one)]
        choices = chain(_to_suit_tracks(steps, event, tracks), steps)
        source = next((s for s in choices if _gist(shorten(s.text)) not in taken), steps[0])
        labelled[event.id] = replace(event, label=shorten(source.text), label_source=source.key)
        taken.add(_gist(labelled[event.id].label))
    return [labelled[event.id] for event in events]


def _by_language(
    event: Event, languages: Mapping[str, str], preferred: Sequence[str]
) -> dict[str, Sequence[Description]]:
    """The event's steps, first those of the most preferred language that has more than strays."""
    if len(preferred) < 2:
        return {preferred[0] if preferred else ENGLISH: event.descriptions}
    steps = {x: [s for s in event.descriptions if languages[s.sequence] == x] for x in preferred}
    least = MIN_SHARE_OF_COMMONEST_LANGUAGE * max(map(len, steps.values()))
    return {x: steps[x] for x in sorted(steps, key=lambda x: len(steps[x]) < least) if steps[x]}


def _words_of_others(events: Sequence[Event]) -> list[set[str]]:
    """For each event, the words that are at home in another, which its label had better avoid."""
    uses = [Counter(chain(*(_gist(step.text) for step in one.descriptions))) for one in events]
    overall, most = Counter[str](), Counter[str]()
    for own in uses:
        overall.update(own)
        most |= own
    at_home = {w for w in most if most[w] >= HOME_SHARE * overall[w]} - FUNCTION_WORDS
    return [{word for word in at_home & own.keys() if most[word] > 2 * own[word]} for own in uses]


def _to_suit_tracks(
    steps: Sequence[Description], event: Event, tracks: Sequence[Track]
) -> Iterator[Description]:
    """An event that names its own track is called as the track is.

    Where "crack eggs into bowl" and "... into pan" name two tracks, their event is "crack eggs".
    """
    named = [track for track in tracks if track.label_source in event.keys]
    if len(named) == 1 and event.id in named[0].events:
        yield from (step for step in event.descriptions if step.key == named[0].label_source)
    elif len(named) > 1:
        common = set.intersection(*(set(_gist(track.label)) for track in named)) - FUNCTION_WORDS
        yield from (s for s in steps if len(common) > 1 and set(_gist(shorten(s.text))) == common)


def _turn(event: Event) -> tuple[bool, int, str]:
    """Events with one wording choose first, and then the largest."""
    texts = [step.text for step in event.descriptions]
    return len(set(map(_gist, texts))) > 1, -len(texts), min(texts)


@lru_cache(4096)
def _gist(text: str) -> Gist:
    return tuple(filterfalse(DETERMINERS.__contains__, folded_words(text)))


def typical_first(
    steps: Iterable[Description], avoided: Set[str] = frozenset(), language: str = ENGLISH
) -> list[Description]:
    """A step for each wording, first those whose label has most in common with all the steps."""
    steps = sorted(steps, key=lambda step: (step.text, step.position, step.sequence))
    wordings = {step.text: step for step in reversed(steps)}
    gists = [_gist(step.text) for step in steps]
    copies, terms = Counter(gists), list(map(_terms, gists))
    uses = Counter(chain.from_iterable(one.words + one.pairs for one in terms))
    usual_size = sum(one.size for one in terms) / len(steps)

    capitals = set() if language == ENGLISH else _usual_capitals(wordings)

    @cache
    def agreement(gist: Gist) -> float:
        """An F-measure against the mean step."""
        words, pairs, size = _terms(gist)
        of_words, of_pairs = sum(map(uses.__getitem__, words)), sum(map(uses.__getitem__, pairs))
        shared = (of_words + WEIGHT_OF_PAIRS * of_pairs) / len(steps)
        return shared / (WEIGHT_OF_TRUTH * size + usual_size or 1) * (1 + WEIGHT_OF_TRUTH)

    def merit(step: Description) -> float:
        gist = _gist(label := shorten(step.text))
        is_misleading = any(uses[w] < RARE_SHARE * len(steps) for w in avoided & set(gist))
        liking = WEIGHT_OF_COPIES * log(max(copies[gist], 1)) - COST_OF_A_FLAW * is_misleading
        cost = _cost(label, step) if language == ENGLISH else _other_cost(label, step, capitals)
        return round(agreement(gist) + liking - cost, 6)

    ranked = sorted(wordings.values(), key=lambda step: -round(agreement(_gist(step.text)), 6))
    return sorted(ranked[:WORDINGS_TRIED], key=merit, reverse=True) + ranked[WORDINGS_TRIED:]


@lru_cache(4096)
def _terms(gist: Gist) -> Terms:
    """The words, and each two in a row: "put on" isn't "put ... on".

    The first word counts again, as it is the verb: "shampoo hair" isn't "put shampoo in hair".
    """
    words, pairs = tuple(set(gist)), tuple(set(map(" ".join, pairwise(("", *gist)))))
    return Terms(words, pairs, len(words) + WEIGHT_OF_PAIRS * len(pairs))


def _cost(label: str, step: Description) -> float:
    words = folded_words(label)
    flaws = (
        not VAGUE_OR_JOINING.isdisjoint(words),
        label != label.lower(),
        FUNCTION_WORDS.issuperset(words[1:]),
        not label.replace(" ", "").replace("'", "").isalpha(),
    )
    return (
        COST_OF_NO_VERB * (not starts_with_verb(label))
        + COST_OF_TWO_EVENTS * bool(step.also)
        + COST_OF_A_FLAW * sum(flaws)
        + COST_OF_A_WORD * len(words)
    )


def _usual_capitals(texts: Iterable[str]) -> set[str]:
    """The words that writers spell with a capital within a step, as German nouns, in lower case."""
    uses = Counter(word for text in texts for word in letter_runs(text)[1:])
    return {w.lower() for w in uses if w.istitle() and 2 * uses[w] >= uses[w.lower()]}


def _other_cost(label: str, step: Description, capitals: Set[str]) -> float:
    """No verbs or vague words are known, but a label should be one clause, and rightly spelled."""
    runs = letter_runs(label)
    flaws = (
        2 * (not capitals.isdisjoint(runs)),
        "".join(runs) != re.sub("[ '\u2019-]", "", label),
        any(map(str.isdigit, label)),
        count_words(label) < 2,
    )
    return (
        COST_OF_TWO_EVENTS * bool(step.also)
        + COST_OF_A_FLAW * sum(flaws)
        + COST_OF_A_WORD * count_words(label)
    )
