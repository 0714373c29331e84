"""Noting where a table's sequences stand and what it calls them, so results can be traced back."""

from acquisition.corpus.lists import is_no_step
from acquisition.corpus.records import Origin
from acquisition.formats.column_roles import in_order_of_preference
from acquisition.formats.columns import ColumnRole, Columns
from loomcore.messages.refusal import Place

LIKE_AN_ID = r"(?:patient|proband|participant|subject|case)(?:_?(?:id|code|no|nr|number))?|id|code"


class Origins:
    """Reads the columns of ids, and those that only look like it and so divide no sequences."""

    def __init__(self, columns: Columns) -> None:
        ids = in_order_of_preference(columns.with_role(ColumnRole.RESPONSE))
        ids += (column for column in columns.free() if column.is_called(LIKE_AN_ID))
        has_own = columns.with_role(ColumnRole.SEQUENCE)
        self.indexes = [] if has_own else [column.index for column in ids]
        self._first: dict[tuple[str, str], tuple[Place, list[str]]] = {}
        self._varying: set[int] = set()

    def add(self, scenario: str, sequence: str, place: Place, cells: list[str]) -> None:
        """A column that changes within a sequence counts rows, and names nobody."""
        _, first = self._first.setdefault((scenario, sequence), (place, cells))
        if cells != first:
            self._varying.update(n for n, cell in enumerate(cells) if cell not in ("", first[n]))

    def of(self, scenario: str, sequence: str) -> Origin:
        place, cells = self._first[scenario, sequence]
        ids = (cell for n, cell in enumerate(cells) if n not in self._varying)
        given = tuple("" if is_no_step(cell) else cell.removesuffix(".0") for cell in ids)
        return Origin(place.file, f"{place.unit}-{place.line}", given)
