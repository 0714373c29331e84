"""JSON files, whole or with an object on each line, and the table that objects make."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from loomcore.files.sources import Source
from loomcore.files.tables import MAX_COLUMNS, Row, Table, guard
from loomcore.files.text import decode
from loomcore.refusal import Place


def parse_json(text: str, place: Place) -> Any:
    """For a whole file, the place needs no line."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long a value")
        place = Place(place.file, place.line or getattr(error, "lineno", 1))
        raise place.refusal(
            f"The JSON is broken ({cause}). Mend it, or export it again."
        ) from error


def read_json(source: Source) -> Any:
    return parse_json(decode(source), source.place())


def read_json_lines(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    return _lines(source, decode(source))


def read_json_objects(source: Source) -> Iterator[tuple[int, Place, dict[str, Any]]]:
    """From JSON Lines or from one array. Each comes with the number of its line or item."""
    if not (text := decode(source)).lstrip().startswith("["):
        yield from ((line, source.place(line), value) for line, value in _lines(source, text))
        return
    for number, value in enumerate(parse_json(text, source.place()), start=1):
        place = Place(f"{source.name}, item {number}")
        yield number, place, _as_object(value, place)


def _lines(source: Source, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    # Not `splitlines`, which would also cut at the separators that JSON allows inside a string.
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if line.strip():
            place = source.place(number)
            yield number, _as_object(parse_json(line, place), place)


def _as_object(value: Any, place: Place) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise place.refusal('This is no JSON object. Write each entry as {"name": value, ...}.')
    return value


def objects_as_table(file: str, objects: Iterable[tuple[int, Mapping[str, Any]]]) -> Table:
    """Keys are columns. Lists and objects stay JSON within their cells."""
    rows = list(objects)
    titles = tuple(dict.fromkeys(key for _, row in rows for key in row if key))
    if not titles:
        raise Place(file, 1).empty_file()
    if len(titles) > MAX_COLUMNS:
        raise Place(file).refusal(f"It has over {MAX_COLUMNS:,} keys. Give each line the same.")

    def read_rows() -> Iterator[Row]:
        return ((line, [_as_cell(row.get(title)) for title in titles]) for line, row in rows)

    return Table(file, 0, titles, read_rows)


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value.strip())
    return "" if value is None else json.dumps(value)
