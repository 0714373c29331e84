"""A result as a tidy table, which becomes a CSV file or a DataFrame."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loomcore.files.tables import guard, write_table
from loomcore.files.writing import write_file
from loomcore.messages.refusal import Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

SIGNIFICANT_DIGITS = 6


@dataclass(frozen=True)
class TidyTable:
    """An observation a row. A value that is missing or undefined is None or NaN."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> "TidyTable":
        return cls(columns, [[record.get(name) for name in columns] for record in records])

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row by its columns' names, with None for NaN, as JSON and templates take it."""
        for row in self.rows:
            yield dict(zip(self.columns, map(_defined, row), strict=True))

    def csv(self) -> bytes:
        header = list(map(guard, self.columns))  # A variable's name is people's text.
        write_table(text := io.StringIO(), header, (map(_cell, row) for row in self.rows))
        return text.getvalue().encode()

    def write(self, path: Path) -> Path:
        return write_file(path, self.csv())

    def frame(self) -> "DataFrame":
        try:
            from pandas import DataFrame
        except ImportError as error:
            raise Refusal("A DataFrame needs pandas. Run `pip install pandas`.") from error
        return DataFrame(list(self.rows), columns=list(self.columns))


def _defined(value: Any) -> Any:
    return None if isinstance(value, float) and isnan(value) else value


def _cell(value: Any) -> Any:
    """Rounds, so that the same data give the same bytes on any processor."""
    if isinstance(value := _defined(value), float):
        return float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return value
