"""Reading a pandas DataFrame as a table. pandas is never imported here."""

import json
import re
import sys
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from loomcore.files.tables import Table, guard, within_limit
from loomcore.messages.refusal import Place, Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

NAME = "The DataFrame"
UNTITLED = re.compile(r"Unnamed: \d+")


def is_frame(value: object) -> "TypeGuard[DataFrame]":
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def paths_and_tables(given: Iterable[object]) -> tuple[list[Path], list[Table]]:
    """Part the paths from the DataFrames, and refuse anything else."""
    paths, tables = [], []
    for one in given:
        if is_frame(one):
            tables.append(frame_as_table(one))
        elif isinstance(one, str | PathLike):
            paths.append(Path(one))
        else:
            remedy = ' A Series becomes one with .to_frame("steps").' * hasattr(one, "to_frame")
            raise Refusal(
                f"A {type(one).__name__} can't be read. Give each path or DataFrame as an argument "
                f"of its own.{remedy}"
            )
    return paths, tables


def frame_as_table(frame: Any) -> Table:
    """The table that the frame would be as a file, with its header on line 1."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    titles = ["" if UNTITLED.fullmatch(x) else x for x in map(as_text, frame.columns)]
    if not any(titles):
        raise Place(NAME).refusal("It has no named columns. Give each column a title.")
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [
        (1, titles),
        *((n, [_as_cell(x) for x in row]) for n, row in enumerate(cells, 2)),
    ]
    return within_limit(Table(NAME, 1, tuple(titles), rows.__iter__))


def _as_cell(value: object) -> str:
    """A table takes a guarding apostrophe off, so a text's own needs another before it."""
    text = value.strip() if isinstance(value, str) else as_text(value)
    return guard(text) if "'" in text else text


def as_text(cell: object) -> str:
    if hasattr(cell, "tolist"):  # NumPy's numbers, and the arrays that Parquet's lists become.
        cell = cell.tolist()
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return f"{cell:.0f}" if isinstance(cell, float) and cell.is_integer() else str(cell).strip()
