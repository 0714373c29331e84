"""Reading files of any format into one corpus."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any

from acquisition.corpus.cleaning import check_step_count, name_key
from acquisition.corpus.contents import Corpus, FileContent, gather
from acquisition.corpus.lists import JSON_START, split_list
from acquisition.formats import column_roles, descript, links_table, survey_platforms
from acquisition.formats.columns import STEP_ROLES, ColumnRole, Columns, read_columns
from acquisition.formats.consent import gives_consent, is_consent_question
from acquisition.formats.report import FileReport
from acquisition.formats.step_titles import words_of
from acquisition.formats.steps_table import StepsReader
from acquisition.formats.typed_text import has_columns, read_typed_text
from acquisition.formats.variable_columns import choose_variables, require_met
from loomcore.files import workbooks
from loomcore.files.frames import paths_and_tables
from loomcore.files.objects import objects_as_table, read_json_values
from loomcore.files.sources import Source, read_sources
from loomcore.files.tables import Table, read_table
from loomcore.files.text import MAX_LINES, check_encoding_name, count_lines
from loomcore.messages.refusal import Place, Refusal, unknown

if TYPE_CHECKING:
    from pandas import DataFrame

SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".xml", *workbooks.SUFFIXES)
"""The files that are taken from a folder or archive. A .json file there is likely a script."""
ABOUT_THE_DATA = re.compile(
    r'sheet "(?:code ?book|variables|(?:data )?dictionary|read ?me)"$', re.I
)
WRAPPERS = {"data", "responses", "results", "answers", "rows", "items", "sequences"}
KNOWN_COLUMNS = {
    *(name for names in column_roles.NAMES.values() for name in names),
    *links_table.COLUMNS,
    *descript.LINK_COLUMNS,
    *survey_platforms.COLUMNS,
    *("step1", "step_1", "step2", "step_2"),
}


@dataclass
class ReadOptions:
    """The user's choices for reading some files, and a report on how each was read."""

    scenario: str | None = None
    """The scenario of files that name none. Any other scenario is left out."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Roles by column title or number, which overrule the guesses."""
    stories: bool = False
    """Whether text files hold stories instead of lists of steps."""
    encoding: str | None = None
    """The encoding of the files that aren't UTF-8."""
    consent_values: Collection[str] = ()
    """The answers that give consent, in place of the usual ones."""
    variables: Sequence[str] = ()
    """The columns to keep as variables, each by title or number, or as COLUMN=NAME."""
    unnamed_scenario: str | None = None
    """The scenario of a table or list that names none. Unlike `scenario`, it leaves none out."""
    files: list[FileReport] = field(default_factory=list)
    """This gains a report for each table and typed list, even for a table that is then refused."""
    _variables_found: set[str] = field(default_factory=set)
    _titles: set[str] = field(default_factory=set)

    def prepare(self, sources: Iterable[Source]) -> list[Source]:
        """Give the sources their encoding, and refuse if together they have too many lines."""
        if self.encoding:
            check_encoding_name(self.encoding)
        prepared, lines = [], 0
        for source in sources:
            prepared.append(replace(source, encoding=self.encoding))
            if source.suffix not in (".xml", *workbooks.SUFFIXES):
                lines += max(count_lines(source) - 1, 0)
            if lines > MAX_LINES:
                message = f"The import is over the limit of {MAX_LINES:,} lines. Split it."
                raise source.place().refusal(message)
        return prepared

    def mark_variables(self, columns: Columns) -> None:
        self._variables_found |= choose_variables(columns, self.variables)
        self._titles.update(column.title for column in columns)

    def check_variables(self) -> None:
        """After all files were read, refuse a variable that none of them has."""
        require_met(self.variables, self._variables_found, self._titles)


def read_corpus(
    paths: "Iterable[str | PathLike[str] | DataFrame]", scenario: str | ReadOptions | None = None
) -> Corpus:
    """Read files, folders, zip archives and DataFrames."""
    options = scenario if isinstance(scenario, ReadOptions) else ReadOptions(scenario)
    files, tables = paths_and_tables(paths)
    corpus = parse_corpus(read_sources(files, SUFFIXES), options, tables)
    options.check_variables()
    return corpus


def parse_corpus(
    sources: Iterable[Source], options: ReadOptions, tables: Iterable[Table] = ()
) -> Corpus:
    contents = (x for source in options.prepare(sources) for x in _parse(source, options))
    corpus = gather(_within_limit(chain(contents, (_parse_table(x, options) for x in tables))))
    _check_titles(options)
    return _only(corpus, options.scenario) if options.scenario else corpus


def _within_limit(contents: Iterable[FileContent]) -> Iterator[FileContent]:
    steps = 0
    for content in contents:
        steps += sum(len(sequence.steps) for sequence in content.sequences)
        check_step_count(steps, Place(content.file))
        yield content


def _parse(source: Source, options: ReadOptions) -> Iterator[FileContent]:
    if source.suffix == ".xml":
        yield descript.read_descript(source, options.scenario)
    elif source.suffix in workbooks.SUFFIXES:
        yield from _parse_sheets(workbooks.read_workbook(source, KNOWN_COLUMNS), options)
    elif source.suffix in (".json", ".jsonl", ".ndjson") or _is_json(source):
        yield _parse_table(_json_table(source), options)
    elif _is_typed(source, options):
        yield (content := read_typed_text(source, options.scenario or options.unnamed_scenario))
        options.files.append(FileReport(source.name, first=content.sequences[0]))
    else:
        yield _parse_table(read_table(source, KNOWN_COLUMNS), options)


def _is_json(source: Source) -> bool:
    start = source.data[:200].decode("utf-8-sig", "ignore").lstrip()
    return source.suffix == ".txt" and JSON_START.match(start) is not None


def _json_table(source: Source) -> Table:
    """Read JSON as a table, in which an object is a row and an array is one person's steps."""
    units = set()

    def rows() -> Iterator[tuple[int, Mapping[str, object]]]:
        for number, place, value in read_json_values(source):
            if not isinstance(value, dict | list):
                raise place.refusal("Write each answer as an object, or as an array of its steps.")
            units.add(place.unit)
            yield from ((number, row) for row in _json_rows(value))

    return replace(objects_as_table(source.name, rows()), unit=units.pop())


def _json_rows(value: dict[str, Any] | list[Any]) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [{"steps": value}]
    # As in {"data": [...]}.
    match list(value.values()):
        case [[dict(), *_] as rows] if value.keys() & WRAPPERS and all(
            isinstance(x, dict) for x in rows
        ):
            return list(rows)
    return [value]


def _is_typed(source: Source, options: ReadOptions) -> bool:
    """Whether the file is a typed list. Spreadsheets save tables as .txt too."""
    if source.suffix not in (".txt", ".md") or options.roles or has_columns(source):
        return False
    try:
        return len(KNOWN_COLUMNS.intersection(read_table(source, KNOWN_COLUMNS).columns)) < 2
    except Refusal:
        return True


def _parse_sheets(sheets: list[Table], options: ReadOptions) -> Iterator[FileContent]:
    with_data = [sheet for sheet in sheets if _holds_data(sheet, options)] or sheets
    wanted = _of_the_scenario(with_data, options.scenario) or with_data
    unnamed = []
    for sheet in sheets:
        if sheet in wanted:
            yield (content := _parse_table(sheet, options))
            if content.sequences and not options.files[-1].columns_with(ColumnRole.SCENARIO):
                unnamed.append(sheet)
        elif sheet not in with_data and _holds_consent(sheet):
            raise sheet.header_place.refusal(
                "This sheet tells who consented. Put its answers beside the steps, or delete it "
                "if only people who consented are in the file."
            )
        else:
            cause = "another has the scenario's name" if sheet in with_data else "it has no steps"
            yield FileContent(sheet.file, notes=[f"Left out, as {cause}."])
    if len(unnamed) > 1:
        raise unnamed[1].header_place.refusal(
            "Several sheets hold steps, and they may tell of different activities. Give them a "
            'column "scenario", or name the sheet to import after its scenario.'
        )


def _of_the_scenario(sheets: list[Table], scenario: str | None) -> list[Table]:
    """The sheets named after the scenario: "Making tea", or else the only one such as "Tea"."""
    wanted = words_of(scenario or "").split()
    names = [words_of(sheet.file.rpartition(", sheet ")[2]).split() for sheet in sheets]
    same = [sheet for sheet, name in zip(sheets, names, strict=True) if name == wanted != []]
    part = [sheet for sheet, x in zip(sheets, names, strict=True) if x and set(x) <= set(wanted)]
    return same or (part if len(part) == 1 else [])


def _holds_consent(sheet: Table) -> bool:
    asks = any(map(is_consent_question, [sheet.file.rpartition(", sheet ")[2], *sheet.titles]))
    answers = (cell for _, row in sheet.read_rows() for cell in row if cell)
    return asks and False in map(gives_consent, answers)


def _holds_data(sheet: Table, options: ReadOptions) -> bool:
    if ABOUT_THE_DATA.search(sheet.file):
        return False
    if len(KNOWN_COLUMNS.intersection(sheet.columns)) > 1:
        return True
    is_by_number = column_roles.COLUMN_NUMBERS.fullmatch
    by_title = {x: role for x, role in options.roles.items() if not is_by_number(x)}
    try:
        _, columns = read_columns(sheet)
        column_roles.choose_roles(columns, by_title)
    except Refusal:  # A sheet of notes need not be a table at all.
        return False
    return bool(
        columns.with_role(*STEP_ROLES) or column_roles.step_candidates(columns, options.scenario)
    )


def _parse_table(table: Table, options: ReadOptions) -> FileContent:
    if "lhs_script" in table.columns:
        return descript.read_descript_links(table)
    if "other_sequence" in table.columns:
        return links_table.read_links(table, options.scenario)
    table, columns = read_columns(survey_platforms.with_task_answers(table))
    header_end = table.header_line if any(column.question for column in columns) else 0
    options.files.append(report := FileReport(table.file, columns, header_end))
    column_roles.choose_roles(columns, options.roles)
    options.mark_variables(columns)
    column_roles.guess_roles(table, columns, options.scenario)
    if table.header_line and not options.roles and KNOWN_COLUMNS.isdisjoint(table.columns):
        _check_header(table, columns)
    report.sieve = survey_platforms.RowSieve(table.header_place, columns, options.consent_values)
    unnamed = None if columns.with_role(ColumnRole.SCENARIO) else options.unnamed_scenario
    sequences = StepsReader(table, columns, report.sieve, options.scenario or unnamed).read()
    wanted = name_key(options.scenario or sequences[0].scenario)
    report.first = next((one for one in sequences if name_key(one.scenario) == wanted), None)
    return FileContent(table.file, sequences, notes=report.sieve.notes)


def _check_header(table: Table, columns: Columns) -> None:
    """Refuse a header with no known title that may be an answer, or a title above the real one."""
    for column in columns.with_role(ColumnRole.LIST):
        is_only_column = len(columns) == 1 and len(split_list(column.cells[0])) == 1
        if len(split_list(column.title)) > 2 or is_only_column:
            raise table.header_place.refusal(
                'It is unclear which row is the header. Give the lists the title "steps".'
            )


def _check_titles(options: ReadOptions) -> None:
    columns = [column for file in options.files for column in file.columns]
    for pattern in options.roles:
        if not any(column_roles.is_meant(pattern, column) for column in columns):
            raise unknown("column", pattern, {column.title for column in columns})


def _only(corpus: Corpus, scenario: str) -> Corpus:
    chosen = [found for found in corpus.scenarios if name_key(found.name) == name_key(scenario)]
    others = ", ".join(f'"{found.name}"' for found in corpus.scenarios if found not in chosen)
    if others and not chosen:
        raise Refusal(
            f'The files name their own scenarios, and "{scenario}" is not among them: {others}. '
            "Name one of these or none, or don't import their column.",
            option="--column TITLE=ignore",
        )
    notes = [f"Left out the other scenarios: {others}."] if others else []
    return replace(corpus, scenarios=chosen, notes=corpus.notes + notes)
