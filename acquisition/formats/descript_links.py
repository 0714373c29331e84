"""Reading DeScript's own link files. Their gold columns are never read."""

import re

from acquisition.corpus.cleaning import clean_name, parse_position
from acquisition.corpus.contents import FileContent
from acquisition.corpus.records import LinkRecord, StepKey
from acquisition.formats.descript import MISSPELLINGS, PILOT_SOURCE, SECOND_SOURCE, join_id
from loomcore.files.tables import Table
from loomcore.messages.refusal import Place

COLUMNS = ("workerid", "lhs_script", "lhs_item", "rhs_script")
SOURCE_COLUMNS = ("lhs_source", "rhs_source")
PILOT_ANSWER_COLUMNS = ("rhs_item", "before_item", "after_item")
RESULT = re.compile(r"(\d+)|before_\d+|(?:after|between)_(\d+)(?:_\d+)?|(noLinkingPossible)")

Answer = tuple[int | None, int | None]
"""The matching position, and the position that the step would follow."""


def read_descript_links(table: Table) -> FileContent:
    is_pilot = "result" not in table.columns
    answer_columns = PILOT_ANSWER_COLUMNS if is_pilot else ("result",)
    table.require(*COLUMNS, *answer_columns)
    source = PILOT_SOURCE if is_pilot else SECOND_SOURCE
    links = []
    # The scenario is the first column, which one file heads with a scenario's name.
    for place, cells in table.rows(table.columns[0], *COLUMNS, *SOURCE_COLUMNS, *answer_columns):
        scenario, contributor, sequence, position, other, own_source, other_source, *answer = cells
        scenario = clean_name(scenario.removesuffix(".csv.xml"), "scenario", place)
        links.append(
            LinkRecord(
                scenario if own_source else MISSPELLINGS.get(scenario, scenario),
                clean_name(contributor, "worker id", place),
                StepKey(join_id(own_source or source, sequence), parse_position(position, place)),
                join_id(other_source or source, other),
                *(_pilot_answer(answer, place) if is_pilot else _answer(answer[0], place)),
            )
        )
    return FileContent(table.file, links=links)


def _pilot_answer(cells: list[str], place: Place) -> Answer:
    match, goes_before, goes_after = cells
    if match:
        return parse_position(match, place), None
    if goes_after:
        return None, parse_position(goes_after, place)
    return None, 0 if goes_before else None


def _answer(result: str, place: Place) -> Answer:
    if not (found := RESULT.fullmatch(result)):
        raise place.refusal(
            f'The result "{result[:40]}" is unknown. Write a position, before_1, between_1_2, '
            "after_9 or noLinkingPossible."
        )
    match, goes_after, nowhere = found.groups()
    if match:
        return parse_position(match, place), None
    return None, None if nowhere else parse_position(goes_after or "0", place)
