"""The edits that a reviewer can ask for, and the statements that each makes about a story.

Each edit is plain JSON too, in which a span is [start, end].
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from loomcore.messages.refusal import Conflict, Refusal, unknown
from textmapping.corrections.entailments import paired_words, word_key
from textmapping.corrections.statements import (
    Chained,
    ClosedShape,
    Compared,
    Labelled,
    Removed,
    Statement,
    Words,
    clashing,
    span_of,
)
from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import MAX_WORDS_OF_EVENT, Layer, MappedStory, MentionKind, Span
from textmapping.stories.story import ParsedStory

ACCEPT = "accept"
MAX_LABELS = 10_000


class Label(ClosedShape):
    layer: Layer = "events"
    span: Span
    type: str | None = None
    kind: MentionKind = MentionKind.UNRELATED
    """This is read only where there is no type."""


class AcceptLabels(ClosedShape):
    """It carries the labels that its author saw, which a mapping job may have changed since."""

    action: Literal["accept"]
    labels: Annotated[list[Label], Field(min_length=1, max_length=MAX_LABELS, fail_fast=True)]


class Retype(Label):
    action: Literal["retype"]


class Add(Label):
    action: Literal["add"]


class Remove(ClosedShape):
    action: Literal["remove"]
    layer: Layer = "events"
    span: Span


class Resize(ClosedShape):
    action: Literal["resize"]
    layer: Layer = "events"
    span: Span
    to: Span


class Chain(ClosedShape):
    """A participant mention joins the chain of another or, without `to`, leaves its own."""

    action: Literal["chain"]
    span: Span
    to: Span | None = None
    whole: bool = False
    """Whether the rest of its chain comes too."""


class PickPattern(ClosedShape):
    action: Literal["pattern"]
    span: Span
    pattern: str


class EntailmentSeen(ClosedShape):
    span: Span
    seen: tuple[str, Words] | None = None
    """The event and the words that its author saw, which a mapping job may have changed since."""


class LabelWord(EntailmentSeen):
    action: Literal["word"]
    index: int
    """This counts the entailment's words, of which the verb is 0."""
    label: str


class ConfirmEntailment(EntailmentSeen):
    action: Literal["entailment"]


MentionEdit = AcceptLabels | Retype | Add | Remove | Resize | Chain
EntailmentEdit = PickPattern | LabelWord | ConfirmEntailment
Edit = Annotated[MentionEdit | EntailmentEdit, Field(discriminator="action")]
EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


@dataclass(frozen=True)
class StoryPlanner:
    """Checks an edit against a story, and turns it into statements."""

    mapped: MappedStory
    words: ParsedStory
    types: Mapping[Layer, Collection[str]]
    comparisons: Callable[[int], Sequence[Entailment]]
    """Compares the event mention that starts at an offset with each of its event's patterns."""

    def plan(self, edit: Edit) -> Sequence[Statement]:
        match edit:
            case AcceptLabels(labels=labels):
                return list(map(self._relabelled, labels))
            case Retype():
                return [self._relabelled(edit)]
            case Add(layer=layer, span=span):
                return [self._labelled(edit, self._free_span(layer, span))]
            case Remove(layer=layer, span=span):
                return [Removed(layer=layer, span=span_of(self._mention(layer, span)))]
            case Resize():
                return [self._resized(edit)]
            case Chain():
                return self._chained(edit)
            case PickPattern(span=span):
                return [_compared(span, self._with_pattern(span, edit.pattern), [])]
            case LabelWord(span=span, index=index):
                changed = self._entailment_at(span, edit.seen).with_label(index, edit.label)
                return [_compared(span, changed, [index])]
            case ConfirmEntailment(span=span):
                found = self._entailment_at(span, edit.seen)
                return [_compared(span, found, range(len(found.words)))]

    def _relabelled(self, label: Label) -> Labelled:
        return self._labelled(label, span_of(self._mention(label.layer, label.span)))

    def _labelled(self, label: Label, span: Span) -> Labelled:
        if label.type is not None and label.type not in self.types[label.layer]:
            raise unknown(label.layer.removesuffix("s"), label.type, self.types[label.layer])
        if label.type is None and label.kind == MentionKind.SCRIPT:
            raise Refusal("A mention of the script needs a type. Give one, or another class.")
        kind = label.kind if label.type is None else MentionKind.SCRIPT
        return Labelled(layer=label.layer, span=span, type=label.type, kind=kind)

    def _resized(self, edit: Resize) -> Labelled:
        mention = self._mention(edit.layer, edit.span)
        span = self._free_span(edit.layer, edit.to, but=edit.span)
        label = {"type": mention.type, "kind": mention.kind}
        return Labelled(layer=edit.layer, span=span, was=edit.span, **label)

    def _chained(self, edit: Chain) -> list[Chained]:
        mention = self._mention("participants", edit.span)
        if edit.to and self._mention("participants", edit.to) == mention:
            raise Refusal("A mention can't join itself. Choose another.")
        chain = next((one for one in self.mapped.chains() if mention in one), (mention,))
        members = chain if edit.whole else (mention,)
        return [Chained(span=span_of(member), to=edit.to) for member in members]

    def _mention(self, layer: Layer, span: Span) -> Any:
        for mention in self.mapped.mentions(layer):
            if span_of(mention) == span:
                return mention
        raise Refusal(
            f"No {layer.removesuffix('s')} mention runs from {span[0]} to {span[1]}. "
            "Check the story as it is now."
        )

    def _entailment_at(self, span: Span, seen: tuple[str, Words] | None = None) -> Entailment:
        if not (found := self._mention("events", span).entailment):
            raise Refusal("Only mapped mentions of the script's events have entailment labels.")
        entailment = Entailment.from_json(found)
        if seen not in (None, (entailment.event, paired_words(entailment))):
            raise Conflict("Nothing was changed: it has been mapped anew. Check how it looks now.")
        return entailment

    def _with_pattern(self, span: Span, pattern: str) -> Entailment:
        self._entailment_at(span)
        compared = {one.pattern: one for one in self.comparisons(span[0]) if one.pattern}
        if pattern not in compared:
            raise unknown("pattern", pattern, compared)
        return compared[pattern]

    def _free_span(self, layer: Layer, span: Span, but: Span | None = None) -> Span:
        """Widens the span to whole words, and refuses it if another mention is in the way."""
        is_inside = 0 <= span[0] < span[1] <= len(self.mapped.story.text)
        if not (tokens := self.words.tokens_in(*span) if is_inside else []):
            raise Refusal(f"There is no word from {span[0]} to {span[1]}. Mark at least one.")
        if layer == "events" and len(tokens) > MAX_WORDS_OF_EVENT:
            raise Refusal(f"An event mention has at most {MAX_WORDS_OF_EVENT} words.")
        span = tokens[0].start, tokens[-1].end
        for other in clashing(self.mapped.mentions(layer), layer, span):
            # InScript labels both a phrase and its head, and either may grow to the left.
            is_known = but and other.confirmed and other.end == but[1] and span_of(other) != span
            if span_of(other) != but and not (layer == "participants" and is_known):
                text = self.mapped.text_of(other)
                raise Refusal(f'"{text}" is a mention already. Remove or resize that one first.')
        return span


def _compared(span: Span, found: Entailment, indices: Iterable[int]) -> Compared:
    labels = {word_key(found, index): found.words[index].label.value for index in indices}
    pairs = {word_key(found, index): pair for index, pair in enumerate(found.words)}
    left = {key: (x.label.value, x.model) for key, x in pairs.items() if x.model}
    return Compared(
        span=span,
        type=found.event,
        pattern=found.pattern,
        labels=labels,
        words=paired_words(found),
        by_model={key: said for key, said in left.items() if key not in labels},
    )
