"""What an import tells its user."""

from collections import Counter
from dataclasses import dataclass, field

from acquisition.corpus.records import SequenceRecord
from acquisition.formats.columns import ROLE_TITLES, Column, ColumnRole, shortened, span_of
from acquisition.formats.survey_platforms import RowSieve
from loomcore.messages.wording import counted

FILES_SHOWN = 5
COLUMNS_SHOWN = 30
STEPS_SHOWN = 20


@dataclass
class FileReport:
    """How one table or typed list was read."""

    file: str
    columns: list[Column] = field(default_factory=list)
    header_end: int = 0
    """The last line of a header that has several."""
    sieve: RowSieve | None = None
    first: SequenceRecord | None = None
    """The file's first imported sequence."""

    def columns_with(self, role: ColumnRole) -> list[Column]:
        shown = (x for x in self.columns if (x.heading or x.values) and not x.is_filter)
        return [
            x for x in shown if x.role == role and not (x.variable and role == ColumnRole.IGNORE)
        ]

    def lines(self) -> list[str]:
        roles = filter(self.columns_with, [*list(ColumnRole)[1:], ColumnRole.IGNORE])
        lines = [f"{ROLE_TITLES[role]}: {_listed(self.columns_with(role))}" for role in roles]
        if self.header_end:
            lines.insert(0, f"The header has several rows, down to line {self.header_end}")
        if variables := [column for column in self.columns if column.variable]:
            lines.append(f"Kept as variables: {_listed(variables)}")
        if filters := [
            column for column in self.columns if column.is_filter and not column.variable
        ]:
            lines.append(f"Read only to leave out rows: {_listed(filters)}")
        if one := self.first:
            steps = [shortened(step.text, 80) for step in one.steps[:STEPS_SHOWN]]
            steps += ["…"] * (len(one.steps) > STEPS_SHOWN)
            lines.append(f"First sequence, of {one.scenario}: {' > '.join(steps)}")
        return lines


def describe_files(files: list[FileReport]) -> list[str]:
    """A few lines for each of the first files."""
    lines = [x for one in files[:FILES_SHOWN] for x in (one.file, *map("- {}".format, one.lines()))]
    rest = files[FILES_SHOWN:]
    return [*lines, f"And {counted(len(rest), 'more file')}."] if rest else lines


def _listed(columns: list[Column]) -> str:
    if columns[0].role == ColumnRole.TEXT:
        return span_of(columns)
    more = [f"and {len(columns) - COLUMNS_SHOWN:,} more"] * (len(columns) > COLUMNS_SHOWN)
    return ", ".join([*map(str, columns[:COLUMNS_SHOWN]), *more])


@dataclass(frozen=True)
class ImportReport:
    added: Counter[str]
    """The numbers of new things by noun, such as "sequence" or "step"."""
    notes: tuple[str, ...] = ()
    examples: tuple[SequenceRecord, ...] = ()
    """The first few sequences, as they were understood."""
    is_dry_run: bool = False
    has_stories: bool = False
    """Whether the files hold any stories, new or known."""
    files: tuple[FileReport, ...] = ()

    def __add__(self, other: "ImportReport") -> "ImportReport":
        examples = self.examples + other.examples
        return ImportReport(self.added + other.added, self.notes + other.notes, examples)

    @property
    def reading(self) -> list[str]:
        """The columns that were used and ignored, and the first sequence as it was read."""
        return describe_files(list(self.files))

    def __str__(self) -> str:
        parts = ", ".join(counted(number, noun) for noun, number in self.added.items() if number)
        if not parts:
            return "Nothing is new: the project already has all of it."
        return f"{'Would add' if self.is_dry_run else 'Added'} {parts}."
