"""Reading the steps in one cell: a typed list, JSON, or a list as pandas saves it."""

import ast
import re
from contextlib import suppress
from typing import Any

from acquisition.corpus.cleaning import parse_position
from acquisition.corpus.lists import JSON_START, is_no_step, split_list
from acquisition.formats.consent import check_consent_in_json
from acquisition.formats.step_cells import is_written, most
from acquisition.formats.step_titles import NAMES_STEPS, step_number, words_of
from loomcore.files.objects import parse_json
from loomcore.messages.refusal import Place, Refusal

PYTHON_START = re.compile(r"""[\[{](?:"[^"]*", )*'|\[\{'""")
POSITION_KEY = re.compile(r"(?:step )?(?:position|pos|order|index|idx|number|no|nr|n|rank)|step")
MAX_PYTHON_LENGTH = 100_000

Steps = list[tuple[int, str]]
"""Texts with their positions."""


def listed_steps(cell: str, place: Place) -> Steps:
    if PYTHON_START.match(cell) and len(cell) < MAX_PYTHON_LENGTH:
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            return _steps_in(ast.literal_eval(cell), place)
    if JSON_START.match(cell):
        return _steps_in(parse_json(cell, place), place)
    return _numbered(split_list(cell))


def listed_texts(cell: str) -> list[str]:
    """The steps in a cell, or none if it can't be read. This is for judging any column."""
    try:
        return [text for _, text in listed_steps(cell, Place(""))]
    except Refusal:
        return []


def _steps_in(value: Any, place: Place) -> Steps:
    match value:
        case list() if all(isinstance(item, str | None) for item in value):
            return _numbered([item.strip() for item in value if item])
        case list() if all(isinstance(x, dict) and isinstance(x.get("text"), str) for x in value):
            key = next((x for x in value[0] if POSITION_KEY.fullmatch(words_of(str(x)))), None)
            positions = (str(x.get(key, n)) for n, x in enumerate(value, start=1))
            texts = (item["text"] for item in value)
            return [(parse_position(x, place), y) for x, y in zip(positions, texts, strict=True)]
        case dict(fields) | [dict(fields)]:
            return _steps_in_form({str(key): x for key, x in fields.items()}, place)
    raise place.refusal('Give each step as a string, or as an object with a "text".')


def _steps_in_form(fields: dict[str, Any], place: Place) -> Steps:
    """The steps among a form's fields, as jsPsych saves them. Other forms have none."""
    check_consent_in_json(fields, place)
    fields = {key: x for key, x in fields.items() if NAMES_STEPS.search(words_of(key))} or fields
    numbers = {key: number for key in fields if (number := step_number(key))}
    if len(fields) == 1:
        (value,) = fields.values()
        found = _numbered(split_list(value)) if isinstance(value, str) else []
        found = _steps_in(value, place) if isinstance(value, list) else found
        return found if len(found) > 1 else []
    texts = [fields[key] for key in sorted(numbers, key=lambda key: numbers[key].number)]
    written = [text.strip() for text in texts if isinstance(text, str) and text.strip()]
    if not most(map(is_written, written)):
        return []
    is_one_run = len({(number.before, number.after) for number in numbers.values()}) == 1
    if not is_one_run or any("\n" in text or not is_written(text) for text in written):
        raise place.refusal(
            "It is unclear which fields of this form are steps. Put them in columns of their own."
        )
    return _numbered(written)


def _numbered(texts: list[str]) -> Steps:
    return list(enumerate((text for text in texts if text and not is_no_step(text)), start=1))
