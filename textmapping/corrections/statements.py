"""What a person has said about a span of a story. It holds for any later mapping of the story."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from textmapping.stories.mentions import LAYERS as LAYERS
from textmapping.stories.mentions import Layer as Layer
from textmapping.stories.mentions import MentionKind, Span


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Labelled(Shape):
    """This span is a mention with this label."""

    says: Literal["labelled"] = "labelled"
    layer: Layer
    span: Span
    type: str | None
    kind: MentionKind
    was: Span | None = None
    """The span that it had before it was resized."""


class Removed(Shape):
    says: Literal["removed"] = "removed"
    layer: Layer
    span: Span


class Chained(Shape):
    """This participant mention names the same thing as another, or as none."""

    says: Literal["chained"] = "chained"
    span: Span
    to: Span | None


class Compared(Shape):
    """As a mention of this event, it is compared with this pattern."""

    says: Literal["compared"] = "compared"
    span: Span
    type: str
    pattern: str | None
    labels: dict[str, str] = {}
    """By `entailing.word_key`."""


Statement = Annotated[Labelled | Removed | Chained | Compared, Field(discriminator="says")]
_STATEMENTS: TypeAdapter[list[Statement]] = TypeAdapter(list[Statement])


def dump_statements(statements: Iterable[Statement]) -> list[dict[str, Any]]:
    return [statement.model_dump(mode="json") for statement in statements]


def load_statements(rows: list[dict[str, Any]]) -> list[Statement]:
    return _STATEMENTS.validate_python(rows)
