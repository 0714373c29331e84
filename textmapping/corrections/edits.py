"""What a reviewer can ask for. Each edit is plain JSON too, a span being [start, end]."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from loomcore.messages.validation import parse_tagged_edit
from textmapping.corrections.statements import Shape
from textmapping.stories.mentions import Layer, MentionKind, Span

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
