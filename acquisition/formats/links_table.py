"""Reading and writing the links table: where people placed a step in another sequence."""

from collections.abc import Iterable
from typing import TextIO

from acquisition.corpus.cleaning import clean_name, parse_position
from acquisition.corpus.contents import FileContent
from acquisition.corpus.records import LinkRecord, StepKey
from loomcore.files.tables import Table, write_table
from loomcore.messages.refusal import Place

COLUMNS = (
    "scenario",
    "contributor",
    "sequence",
    "position",
    "other_sequence",
    "other_position",
    "after_position",
)


def read_links(table: Table, default_scenario: str | None) -> FileContent:
    table.require(*COLUMNS[1:] if default_scenario else COLUMNS)
    links = [_link(place, cells, default_scenario) for place, cells in table.rows(*COLUMNS)]
    return FileContent(table.file, links=links)


def write_links(file: TextIO, links: Iterable[LinkRecord]) -> None:
    rows = (
        (x.scenario, x.contributor, *x.step, x.other_sequence, x.other_position, x.after_position)
        for x in links
    )
    write_table(file, COLUMNS, rows)


def _link(place: Place, cells: list[str], default_scenario: str | None) -> LinkRecord:
    scenario, contributor, sequence, position, other_sequence, match, gap = cells
    if match and gap:
        raise place.refusal("The link has both other_position and after_position. Keep one.")
    return LinkRecord(
        clean_name(scenario or default_scenario or "", "scenario", place),
        clean_name(contributor, "contributor", place),
        StepKey(clean_name(sequence, "sequence id", place), parse_position(position, place)),
        clean_name(other_sequence, "other sequence's id", place),
        parse_position(match, place) if match else None,
        parse_position(gap, place) if gap else None,
    )
