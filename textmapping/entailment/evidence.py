"""A mention's labels with their evidence, as a value and as plain JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.validation import first_fault
from textmapping.entailment.labels import (
    ALIGNED_LABELS,
    VERB_LABELS,
    ClauseLabel,
    WordLabel,
    compose,
)


@dataclass(frozen=True, slots=True)
class WordPair:
    """A word of the story, the pattern's word that it is aligned with, and their label."""

    label: WordLabel
    word: str | None
    """The story's lemma; for a pronoun, that of its noun. None where the story lacks it."""
    pattern_word: str | None
    span: tuple[int, int] | None = None
    """Where `word`, or the pronoun for it, stands in the story."""
    participant: str | None = None
    """The id of the script's participant, where it is one."""
    path: tuple[str, ...] = ()
    """WordNet's synsets from `word` to `pattern_word`, where the label rests on them."""
    reason: str = ""
    """What the label rests on, where that isn't WordNet."""
    confirmed: bool = False
    """Whether a person gave this label."""
    model: str | None = None
    """The chat model that gave this label."""


@dataclass(frozen=True, slots=True)
class Entailment:
    """How a mention's clause relates to one pattern of its event."""

    event: str
    pattern: str | None
    """The pattern's key, or None where the event has no step with a verb."""
    outline: str
    """The pattern as it was when it was compared: "put (CAKE) in OVEN"."""
    words: tuple[WordPair, ...]
    """The verb, then the story's participants in reading order, then the missing ones."""
    confirmed: bool = False
    """Whether a person picked the pattern, or changed or accepted a label."""

    @property
    def verb(self) -> WordPair:
        return self.words[0]

    @property
    def participants(self) -> tuple[WordPair, ...]:
        return self.words[1:]

    @property
    def clause(self) -> ClauseLabel:
        return compose(pair.label for pair in self.words)

    @property
    def model(self) -> str | None:
        """The chat model that gave some of the words' labels."""
        return next((pair.model for pair in self.words if pair.model), None)

    def choices(self, index: int) -> tuple[WordLabel, ...]:
        """The labels that `words[index]` can take."""
        if not 0 <= index < len(self.words):
            raise unknown("word", str(index), map(str, range(len(self.words))))
        if index == 0:
            return VERB_LABELS
        pair = self.words[index]
        return (*ALIGNED_LABELS, WordLabel.ADDITIONAL if pair.word else WordLabel.MISSING)

    def with_label(self, index: int, label: str, model: str | None = None) -> "Entailment":
        """A copy in which a person, or else this model, has relabelled `words[index]`."""
        if label not in (choices := self.choices(index)):
            raise unknown("participant label" if index else "verb label", label, choices)
        words = list(self.words)
        if label != words[index].label:
            words[index] = replace(words[index], label=WordLabel(label), path=(), reason="")
        words[index] = replace(words[index], confirmed=not model, model=model)
        return replace(self, words=tuple(words), confirmed=self.confirmed or not model)

    def to_json(self) -> dict[str, Any]:
        labels = {"clause": self.clause.value, "verb": self.verb.label.value}
        fields: dict[str, Any] = _SHAPE.dump_python(self, mode="json")
        return labels | fields | {"model": self.model}

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> "Entailment":
        """Reads `to_json`'s fields. Others are ignored, as are those that are derived."""
        try:
            entailment = _SHAPE.validate_python(dict(fields))
        except ValidationError as error:
            raise Refusal(f"This is not an entailment. {first_fault(error)}") from error
        if not entailment.words:
            raise Refusal('This is not an entailment. Its "words" must start with the verb.')
        return entailment


_SHAPE = TypeAdapter(Entailment)
