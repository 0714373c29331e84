"""Checking JSON from outside: a request's limits, and Pydantic's findings as refusals."""

import json
import math
import re
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from loomcore.messages.refusal import Refusal

MAX_VALUES = 200_000
MAX_NAME_LENGTH = 1_000
UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")

Value = TypeVar("Value")


class TooLarge(Refusal):
    """The request is past a limit of size."""


def parse_request(text: str | bytes, *, longest_text: int | None = None) -> Any:
    """Parse JSON within limits, so that validating it costs little whatever it holds."""
    try:
        document = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except RecursionError as error:
        raise TooLarge("The request's JSON is nested too deeply.") from error
    except ValueError as error:
        raise Refusal(f"The request is not valid JSON ({error}).") from error
    _check_values(document, longest_text)
    return document


def _check_values(document: object, longest_text: int | None) -> None:
    waiting, count = [document], 1
    while waiting:
        if isinstance(value := waiting.pop(), str):
            _check_text(value, longest_text)
        elif isinstance(value, list | dict):
            if (count := count + len(value)) > MAX_VALUES:
                raise TooLarge(f"The request has over {MAX_VALUES:,} values. Send it in parts.")
            if isinstance(value, dict):
                for name in value:
                    _check_text(name, MAX_NAME_LENGTH)
            waiting.extend(value.values() if isinstance(value, dict) else value)


def _check_text(text: str, longest: int | None) -> None:
    if longest and len(text) > longest:
        raise TooLarge(f'The request\'s "{text[:20]}…" has over {longest:,} characters.')
    if UNSTORABLE.search(text):
        raise Refusal("The request holds a NUL or half of a character, which can't be stored.")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is no finite number")
    return number


def first_fault(error: ValidationError) -> str:
    """Describe Pydantic's first finding in a sentence that names the field and the cause."""
    where, cause = _first(error)
    return f"At {'.'.join(where) or 'the top level'}: {cause}."


def parse_tagged_edit(shape: TypeAdapter[Value], document: object, tag: str) -> Value:
    """Validate an edit. `tag` is the field that tells which of the shape's edits it is."""
    try:
        return shape.validate_python(document)
    except ValidationError as error:
        where, cause = _first(error)
        raise Refusal(f'The edit\'s "{".".join(where[1:]) or tag}" is wrong: {cause}.') from error


def _first(error: ValidationError) -> tuple[list[str], str]:
    first = error.errors(include_url=False, include_context=False, include_input=False)[0]
    return list(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
