"""What a prediction answers with, the same on the page, in the APIs and on the command line."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from prediction.forecasting.phrasing import in_words
from prediction.forecasting.typed_text import DEFAULT_TOP, check_text, check_top
from prediction.narrative.events import StoryEvent

if TYPE_CHECKING:
    from prediction.narrative.predictors.interface import Prediction, Predictor
    from prediction.narrative.queries import Query

LOG_PROBABILITY = "log probability"


@dataclass(frozen=True, slots=True)
class ReadEvent:
    text: str
    clause: str
    """The words that it was read from."""
    in_chain: bool
    """Whether the protagonist takes part."""
    is_new: bool
    """It is in the chain, and the model never saw it in training."""


@dataclass(frozen=True, slots=True)
class LikelyEvent:
    text: str
    verb: str
    dependency: str
    """The protagonist's place: "subject", "object" or a preposition."""
    score: float
    probability: float | None
    """None where the model's scores are no probabilities."""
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
    """All who could be the protagonist."""
    before: tuple[ReadEvent, ...]
    after: tuple[ReadEvent, ...]
    predictions: tuple[LikelyEvent, ...]
    """Best first."""
    sentence: str | None
    """The missing sentence, from a model that writes text."""


def forecast(
    predictor: "Predictor", text: str, top: int = DEFAULT_TOP, protagonist: str | None = None
) -> Forecast:
    """The likeliest events in the text's gap, or after its end if it has none."""
    from prediction.forecasting.questions import entities_of, read_query

    check_top(top)
    query = read_query(check_text(text), protagonist)
    noun = query.protagonist_argument.noun
    return Forecast(
        predictor.name,
        predictor.score_name,
        "I" if noun == "i" else noun,
        tuple(entities_of(query)),
        tuple(_read(event, query, predictor) for event in query.before),
        tuple(_read(event, query, predictor) for event in query.after),
        tuple(_likely(one, predictor) for one in predictor.predict(query, top)),
        predictor.predict_text(query),
    )


def _read(event: StoryEvent, query: "Query", predictor: "Predictor") -> ReadEvent:
    slot = event.slot(query.protagonist)
    is_new = slot is not None and slot not in predictor.numbers
    return ReadEvent(in_words(event), event.text, slot is not None, is_new)


def _likely(one: "Prediction", predictor: "Predictor") -> LikelyEvent:
    probability = one.probability if predictor.score_name == LOG_PROBABILITY else None
    return LikelyEvent(in_words(one.event), *one.slot, one.score, probability, one.evidence)
