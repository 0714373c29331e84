"""The answer to a typed text, which the page, both APIs and the command line share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import log
from typing import TYPE_CHECKING

from prediction.chains.events import SUBJECT, EventArgument, StoryEvent
from prediction.queries.phrasing import in_words, names_in
from prediction.queries.typed_text import DEFAULT_TOP, check_text, check_top

if TYPE_CHECKING:
    from prediction.predictors.interface import Prediction, Predictor
    from prediction.queries.typed_query import TypedQuery

SPARE = 10
"""So many more are ranked than asked for, as some of them merge."""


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
