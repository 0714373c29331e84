"""Pydantic's findings as refusals."""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from loomcore.refusal import Refusal

Value = TypeVar("Value")


def first_fault(error: ValidationError) -> str:
    """A sentence that names the field and the cause."""
    where, cause = _first(error)
    return f"At {'.'.join(where) or 'the top level'}: {cause}."


def parse_tagged_edit(shape: TypeAdapter[Value], document: object, tag: str) -> Value:
    """`tag` is the field that tells which of the shape's edits it is."""
    try:
        return shape.validate_python(document)
    except ValidationError as error:
        where, cause = _first(error)
        raise Refusal(f'The edit\'s "{".".join(where[1:]) or tag}" is wrong: {cause}.') from error


def _first(error: ValidationError) -> tuple[list[str], str]:
    first = error.errors()[0]
    return list(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
