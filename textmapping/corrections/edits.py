"""What a reviewer can ask for. Each edit is plain JSON too, a span being [start, end]."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.validation import parse_tagged_edit
from textmapping.corrections import edits
from textmapping.corrections.entailments import word_key
from textmapping.corrections.statements import (
    Chained,
    Compared,
    Labelled,
    Removed,
    Shape,
    Statement,
    clashing,
    span_of,
)
from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import MAX_WORDS_OF_EVENT, Layer, MappedStory, MentionKind, Span
from textmapping.stories.story import ParsedStory

ACCEPT = "accept"
MAX_LABELS = 10_000


class Label(Shape):
    layer: Layer = "events"
    span: Span
    type: str | None = None
    kind: MentionKind = MentionKind.UNRELATED
    """Of a mention with no type."""


class Accept(Shape):
    """It carries the labels that its author saw, which a mapping job may have changed since."""

    action: Literal["accept"]
    labels: Annotated[list[Label], Field(min_length=1, max_length=MAX_LABELS, fail_fast=True)]


class Retype(Label):
    action: Literal["retype"]


class Add(Label):
    action: Literal["add"]


class Remove(Shape):
    action: Literal["remove"]
    layer: Layer = "events"
    span: Span


class Resize(Shape):
    action: Literal["resize"]
    layer: Layer = "events"
    span: Span
    to: Span


class Chain(Shape):
    """A participant mention joins another's chain, or with none leaves its own."""

    action: Literal["chain"]
    span: Span
    to: Span | None = None
    whole: bool = False
    """Whether the rest of its chain comes too."""


class PickPattern(Shape):
    action: Literal["pattern"]
    span: Span
    pattern: str


class LabelWord(Shape):
    action: Literal["word"]
    span: Span
    index: int
    """Among the entailment's words, where the verb is 0."""
    label: str


class ConfirmEntailment(Shape):
    action: Literal["entailment"]
    span: Span


Edit = Annotated[
    Accept | Retype | Add | Remove | Resize | Chain | PickPattern | LabelWord | ConfirmEntailment,
    Field(discriminator="action"),
]
_EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


def parse_edit(document: object) -> Edit:
    return parse_tagged_edit(_EDIT, document, "action")


@dataclass(frozen=True)
class Planner:
    mapped: MappedStory
    words: ParsedStory
    types: Mapping[Layer, Collection[str]]
    patterns: Callable[[str], Collection[str]]
    """The keys of an event's patterns."""

    def plan(self, edit: edits.Edit) -> list[Statement]:
        plan_action: Callable[..., Iterator[Statement]] = getattr(self, f"_{edit.action}")
        return list(plan_action(edit))

    def _accept(self, edit: edits.Accept) -> Iterator[Statement]:
        return map(self._relabelled, edit.labels)

    def _retype(self, edit: edits.Retype) -> Iterator[Statement]:
        yield self._relabelled(edit)

    def _add(self, edit: edits.Add) -> Iterator[Statement]:
        yield self._labelled(edit, self._free(edit.layer, edit.span))

    def _remove(self, edit: edits.Remove) -> Iterator[Statement]:
        yield Removed(layer=edit.layer, span=span_of(self._mention(edit.layer, edit.span)))

    def _resize(self, edit: edits.Resize) -> Iterator[Statement]:
        mention = self._mention(edit.layer, edit.span)
        span = self._free(edit.layer, edit.to, but=edit.span)
        label = {"type": mention.type, "kind": mention.kind}
        yield Labelled(layer=edit.layer, span=span, was=edit.span, **label)

    def _chain(self, edit: edits.Chain) -> Iterator[Statement]:
        mention = self._mention("participants", edit.span)
        if edit.to and self._mention("participants", edit.to) == mention:
            raise Refusal("A mention can't join itself. Choose another.")
        chain = next((one for one in self.mapped.chains() if mention in one), (mention,))
        for member in chain if edit.whole else [mention]:
            yield Chained(span=span_of(member), to=edit.to)

    def _pattern(self, edit: edits.PickPattern) -> Iterator[Statement]:
        event = self._entailment_at(edit.span).event
        if edit.pattern not in (patterns := self.patterns(event)):
            raise unknown("pattern", edit.pattern, patterns)
        yield Compared(span=edit.span, type=event, pattern=edit.pattern)

    def _word(self, edit: edits.LabelWord) -> Iterator[Statement]:
        changed = self._entailment_at(edit.span).with_label(edit.index, edit.label)
        yield _compared(edit.span, changed, [edit.index])

    def _entailment(self, edit: edits.ConfirmEntailment) -> Iterator[Statement]:
        found = self._entailment_at(edit.span)
        yield _compared(edit.span, found, range(len(found.words)))

    def _relabelled(self, label: edits.Label) -> Labelled:
        return self._labelled(label, span_of(self._mention(label.layer, label.span)))

    def _labelled(self, label: edits.Label, span: Span) -> Labelled:
        if label.type is not None and label.type not in self.types[label.layer]:
            raise unknown(label.layer.removesuffix("s"), label.type, self.types[label.layer])
        if label.type is None and label.kind == MentionKind.SCRIPT:
            raise Refusal("A mention of the script needs a type. Give one, or another class.")
        kind = label.kind if label.type is None else MentionKind.SCRIPT
        return Labelled(layer=label.layer, span=span, type=label.type, kind=kind)

    def _mention(self, layer: Layer, span: Span) -> Any:
        for mention in getattr(self.mapped, layer):
            if span_of(mention) == span:
                return mention
        raise Refusal(
            f"No {layer.removesuffix('s')} mention runs from {span[0]} to {span[1]}. "
            "Check the story as it is now."
        )

    def _entailment_at(self, span: Span) -> Entailment:
        if not (found := self._mention("events", span).entailment):
            raise Refusal("Only mapped mentions of the script's events have entailment labels.")
        return Entailment.from_json(found)

    def _free(self, layer: Layer, span: Span, but: Span | None = None) -> Span:
        """The span, widened to whole words."""
        is_inside = 0 <= span[0] < span[1] <= len(self.mapped.story.text)
        if not (tokens := self.words.tokens_in(*span) if is_inside else []):
            raise Refusal(f"There is no word from {span[0]} to {span[1]}. Mark at least one.")
        if layer == "events" and len(tokens) > MAX_WORDS_OF_EVENT:
            raise Refusal(f"An event mention has at most {MAX_WORDS_OF_EVENT} words.")
        span = tokens[0].start, tokens[-1].end
        for other in clashing(getattr(self.mapped, layer), layer, span):
            # InScript labels both a phrase and its head, and either may grow to the left.
            is_known = but and other.confirmed and other.end == but[1] and span_of(other) != span
            if span_of(other) != but and not (layer == "participants" and is_known):
                text = self.mapped.text_of(other)
                raise Refusal(f'"{text}" is a mention already. Remove or resize that one first.')
        return span


def _compared(span: Span, found: Entailment, indices: Collection[int]) -> Compared:
    labels = {word_key(found, index): found.words[index].label.value for index in indices}
    return Compared(span=span, type=found.event, pattern=found.pattern, labels=labels)
