"""The answer to a typed text in readable words, which the page, APIs and commands share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import log
from typing import TYPE_CHECKING

from loomcore.language.words import split_words
from prediction.chains.events import SUBJECT, EventArgument, StoryEvent
from prediction.queries.typed_text import DEFAULT_TOP, check_text, check_top

if TYPE_CHECKING:
    from prediction.predictors.interface import Prediction, Predictor
    from prediction.queries.typed_query import TypedQuery

SPARE = 10
"""So many more are ranked than asked for, as some of them merge."""
AS_OBJECT = {"i": "me", "we": "us", "he": "him", "she": "her", "they": "them"}
PRONOUNS = frozenset(("it", "you", "this", "that", *AS_OBJECT, *AS_OBJECT.values()))
PLAIN_VERB_AFTER = frozenset(("i", "we", "you", "they"))


@dataclass(frozen=True, slots=True)
class ReadEvent:
    text: str
    clause: str
    """The words that the event was read from."""
    in_chain: bool
    """Whether the protagonist takes part."""
    is_new: bool
    """Whether it is in the chain and the model never saw it in training."""


@dataclass(frozen=True, slots=True)
class LikelyEvent:
    text: str
    verb: str
    dependency: str
    """The protagonist's place: "subject", "object" or a preposition."""
    score: float
    probability: float | None
    """It is None where the model's scores are no probabilities."""
    evidence: tuple[str, ...]

    @property
    def shown_score(self) -> str:
        if self.probability is None:
            return f"{self.score:.2f}"
        return f"{self.probability:.1%}" if self.probability >= 0.0005 else "<0.1%"


@dataclass(frozen=True, slots=True)
class Forecast:
    model: str
    score_name: str
    protagonist: str
    entities: tuple[str, ...]
    """The nouns of all who could be the protagonist."""
    before: tuple[ReadEvent, ...]
    after: tuple[ReadEvent, ...]
    predictions: tuple[LikelyEvent, ...]
    """The likeliest events, best first."""
    sentence: str | None
    """The missing sentence, if the model writes text."""


def forecast(
    predictor: "Predictor", text: str, top: int = DEFAULT_TOP, protagonist: str | None = None
) -> Forecast:
    """Predict the likeliest events in the text's gap, or after its end if it has none."""
    from prediction.queries.typed_query import read_query

    check_top(top)
    typed = read_query(check_text(text), predictor.verbs, protagonist)
    query, names = typed.query, names_in(text)

    def read(event: StoryEvent) -> ReadEvent:
        slot = event.slot(query.protagonist)
        is_new = slot is not None and slot not in predictor.numbers
        return ReadEvent(in_words(event, names), event.text, slot is not None, is_new)

    def likely(one: "Prediction") -> LikelyEvent:
        words = in_words(_with_protagonist_noun(one.event, typed), names)
        probability = one.probability if predictor.gives_probabilities else None
        return LikelyEvent(words, *one.slot, one.score, probability, one.evidence)

    ranked = predictor.predict(query, top + SPARE, SUBJECT if typed.asks_for_deed else "")
    return Forecast(
        predictor.name,
        predictor.score_name,
        names.get(typed.protagonist, typed.protagonist),
        tuple(names.get(noun, noun) for noun in typed.entities),
        tuple(map(read, query.before)),
        tuple(map(read, query.after)),
        tuple(_merged(map(likely, ranked))[:top]),
        predictor.predict_text(query),
    )


def _merged(events: Iterable[LikelyEvent]) -> list[LikelyEvent]:
    """Merge events that read the same, as the parser takes "turn on" for one verb or two words."""
    found: dict[str, LikelyEvent] = {}
    for event in events:
        first = found.setdefault(event.text, event)
        if first is not event and first.probability and event.probability:
            total = first.probability + event.probability
            found[event.text] = replace(first, score=log(total), probability=total)
    return sorted(found.values(), key=lambda event: -event.score)


def _with_protagonist_noun(event: StoryEvent, typed: "TypedQuery") -> StoryEvent:
    """Name the protagonist, whose noun the model lacks if only the gap's sentence holds it."""
    named = EventArgument(typed.protagonist, typed.query.protagonist)
    return event.map_arguments(lambda one: named if one.entity == named.entity else one)


def names_in(text: str) -> dict[str, str]:
    """Find the words that the text only ever writes with a capital, by their lower-case form."""
    words = set(split_words(text))
    others = {word.lower(): word for word in sorted(words) if word.lower() not in words}
    return {x: word for x, word in others.items() if x not in PRONOUNS} | {"i": "I"}


def in_words(event: StoryEvent, names: Mapping[str, str]) -> str:
    """Word an event, as in "I pour water into mug" or "Waiter does not bring it".

    Events hold lemmas, so articles and tense are not restored.
    """
    subject = event.subject.noun if event.subject and event.subject.noun else "someone"
    verb, _, rest = event.verb.partition(" ")
    if not event.negated:
        verb = _agreeing(verb, subject)
    elif verb == "be":
        verb = f"{_agreeing(verb, subject)} not"
    else:
        verb = f"{_agreeing('do', subject)} not {verb}"
    direct, other = _as_object(event.object, names), _as_object(event.prep_object, names)
    middle = (direct, rest) if direct in PRONOUNS else (rest, direct)
    words = names.get(subject, subject), verb, *middle, other and event.preposition, other
    text = " ".join(filter(None, words))
    return text[0].upper() + text[1:]


def _as_object(argument: EventArgument | None, names: Mapping[str, str]) -> str:
    noun = (argument.noun or "something") if argument else ""
    return AS_OBJECT.get(noun) or names.get(noun, noun)


def _agreeing(verb: str, subject: str) -> str:
    if verb == "be":
        return "am" if subject == "i" else "are" if subject in PLAIN_VERB_AFTER else "is"
    if subject in PLAIN_VERB_AFTER:
        return verb
    if verb == "have":
        return "has"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return stem + ("es" if re.search(r"(?:[sxz]|[cs]h|[^o]o)$", stem) else "s")
