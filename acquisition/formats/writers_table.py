"""Reading from a table of variables which sequences one person wrote."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.variables import MISSING
from acquisition.corpus.writers import writers_by_ids
from acquisition.formats.column_roles import NAMES
from acquisition.formats.columns import ColumnRole, read_columns
from acquisition.formats.steps_table import sequence_id
from acquisition.formats.variables_table import SEQUENCE_IDS, table_in
from loomcore.files.frames import frame_as_table, is_frame
from loomcore.files.sources import read_source

if TYPE_CHECKING:
    from pandas import DataFrame

PERSON_IDS = (*NAMES[ColumnRole.RESPONSE], "contributor", "writer")


def read_writers(source: "Path | DataFrame", scenario: str) -> dict[str, str]:
    """A person's key by sequence id, where the table has a column such as `person`."""
    found = (
        frame_as_table(source) if is_frame(source) else table_in(read_source(source), SEQUENCE_IDS)
    )
    table, columns = read_columns(found)

    def called(names: Sequence[str]) -> list[int]:
        return [column.index for name in names for column in columns if name in column.names]

    if not (called(SEQUENCE_IDS) and (people := called(PERSON_IDS))):
        return {}
    indexes = [*called(NAMES[ColumnRole.SCENARIO]), -1][0], called(SEQUENCE_IDS)[0], *people
    rows = list(table.cells(indexes))
    has_several = len({cells[0] for _, cells in rows}) > 1
    ids = defaultdict[str, set[str]](set)
    for place, (name, key, *cells) in rows:
        if key and not (has_several and name_key(name) not in ("", name_key(scenario))):
            own = (f"{n} {cell}" for n, cell in enumerate(cells) if not MISSING.fullmatch(cell))
            ids[sequence_id(key, place)].update(own)
    return writers_by_ids({key: sorted(own) for key, own in ids.items()})
