"""Reading JSON and JSON Lines, and making a table of their objects."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from loomcore.files.sources import Source
from loomcore.files.tables import MAX_COLUMNS, Row, Table, guard
from loomcore.files.text import decode, encoding_of, open_text
from loomcore.messages.refusal import Place

MAX_VALUES = 10_000_000


def parse_json(text: str, place: Place) -> Any:
    """Parse JSON, or refuse at `place`. For a whole file, the parser supplies the line."""
    if len(text) > MAX_VALUES and sum(map(text.count, ",:[{")) > MAX_VALUES:
        raise place.refusal(f"The JSON is over the limit of {MAX_VALUES:,} values. Split it.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long a value")
        place = replace(place, line=place.line or getattr(error, "lineno", 1))
        message = f"The JSON is broken ({cause}). Mend it, or export it again."
        raise place.refusal(message) from error


def read_json(source: Source) -> Any:
    return parse_json(decode(source), source.place())


def read_json_lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    return ((line, _as_object(value, source.place(line))) for line, value in _lines(source))


def read_json_values(source: Source) -> Iterator[tuple[int, Place, Any]]:
    """The lines of JSON Lines, the items of one array, or one object, each with its number."""
    if _has_a_value_a_line(source):
        yield from ((line, source.place(line), value) for line, value in _lines(source))
        return
    whole = read_json(source)
    for number, value in enumerate(whole if isinstance(whole, list) else [whole], start=1):
        yield number, Place(source.name, number, "item"), value


def read_json_objects(source: Source) -> Iterator[tuple[int, Place, dict[str, Any]]]:
    return ((n, place, _as_object(value, place)) for n, place, value in read_json_values(source))


def _has_a_value_a_line(source: Source) -> bool:
    lines = filter(None, map(str.strip, open_text(source, encoding_of(source))))
    first, second = next(lines, ""), next(lines, "")
    if first.startswith("["):
        return first.endswith("]") and second.startswith("[")
    return first != "{"


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(open_text(source, encoding_of(source)), start=1):
        if line.strip():
            yield number, parse_json(line, source.place(number))


def _as_object(value: Any, place: Place) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise place.refusal('This is no JSON object. Write each entry as {"name": value, ...}.')
    return value


def objects_as_table(file: str, objects: Iterable[tuple[int, Mapping[str, Any]]]) -> Table:
    """A table with a column for each key. Lists and objects stay JSON within their cells."""
    rows: list[Row] = []
    keys: dict[str, None] = {}
    for line, row in objects:
        keys.update(dict.fromkeys(row))
        if len(keys) > MAX_COLUMNS or len(keys) * len(rows) > MAX_VALUES:
            limits = f"{MAX_COLUMNS:,} keys or {MAX_VALUES:,} values"
            raise Place(file).refusal(f"It is over the limit of {limits}. Split it.")
        rows.append((line, [_as_cell(row.get(key)) for key in keys]))
    if not any(keys):
        raise Place(file, 1).empty_file()
    return Table(file, 0, tuple(keys), rows.__iter__)


def _as_cell(value: Any) -> str:
    if value is None:
        return ""
    return guard(value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
