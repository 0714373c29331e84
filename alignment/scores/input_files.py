"""Finding the people to score in files, and reading a table of corrected placements."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.contents import Corpus
from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.scores.norm import Norm
from alignment.scores.placement import NO_EVENT, Names, Placement
from loomcore.files import workbooks
from loomcore.files.frames import frame_as_table, is_frame
from loomcore.files.sources import read_source
from loomcore.files.tables import Table, read_table
from loomcore.language.words import split_words
from loomcore.messages.refusal import Place, Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

REQUIRED = ("sequence", "position", "event")
MISSING = ("", "NA")
"""R saves an empty cell as NA."""


def only_of(corpus: Corpus, scenario: str) -> Corpus:
    """The files' one scenario, whatever they call it, or else the one that has the norm's name."""
    if not (filled := [found for found in corpus.scenarios if found.sequences_by_id]):
        raise Refusal("The files hold no sequences. Name a file of steps.")
    named = [found for found in filled if name_key(found.name) == name_key(scenario)]
    others = ", ".join(f'"{found.name}"' for found in filled if found not in named)
    if not named and len(filled) > 1:
        raise Refusal(
            f'The sequences are of several scenarios, and none is "{scenario}": {others}. '
            "Give those of one.",
            option="--scenario NAME",
        )
    if named:
        notes = [f"Left out the other scenarios: {others}."] if others else []
    else:
        notes = [f'The sequences are of {others}, and the norm is of "{scenario}".']
    return replace(corpus, scenarios=named or filled, notes=corpus.notes + notes)


class Row(NamedTuple):
    """Of a table of placements. One that was made by hand needs only the first three."""

    sequence: str
    position: str
    event: str
    also: str
    text: str
    model_event: str
    model_also: str
    norm: str

    def says(self, event: str, also: str | None) -> bool:
        return (_name(self.event), _name(self.also)) == (_name(event), _name(also or ""))

    @property
    def is_changed(self) -> bool:
        """Whether it is a person's placement. The model's own always has a name."""
        return self.model_event in MISSING or not self.says(self.model_event, self.model_also)


def read_corrections(
    source: "str | PathLike[str] | DataFrame", sequences: Iterable[SequenceRecord], norm: Norm
) -> dict[StepKey, Placement]:
    """The rows that a person changed in a table of placements. Each must be a given step's."""
    table, names = _table(source), Names(norm.script)
    table.require(*REQUIRED)
    texts = {StepKey(one.id, x.position): x.text for one in sequences for x in one.steps}
    found: dict[StepKey, Placement] = {}
    for place, row in _rows(table):
        if row.norm not in (norm.digest, *MISSING):
            raise place.refusal(
                "These placements were made with another script, whose events' ids may mean other "
                "events. Score against that one, or write new placements and correct those."
            )
        key = _step(place, row.sequence, row.position, row.text, texts)
        if not row.is_changed:
            continue
        try:
            placement = names.placement(row.event, row.also)
        except Refusal as refusal:
            raise place.refusal(str(refusal)) from refusal
        if found.setdefault(key, placement) != placement:
            raise place.refusal(f"An earlier row places {key} differently. Remove one of them.")
    return found


def holds_corrections(path: Path, besides: Mapping[StepKey, Placement]) -> bool:
    """Whether the file is a table of placements in which a person changed more than these."""
    if not (path.is_file() and path.stat().st_size):
        return False
    table = _table(path)
    if not set(REQUIRED) <= set(table.columns):
        return False
    known = {(key.sequence, str(key.position)): one for key, one in besides.items()}
    changed = ((x, known.get((x.sequence, x.position))) for _, x in _rows(table) if x.is_changed)
    return not all(one and row.says(one.name, one.also) for row, one in changed)


def _rows(table: Table) -> Iterator[tuple[Place, Row]]:
    """Deleting the column `also` changes no placement."""
    lacks_also = "also" not in table.columns
    names = ("model_also" if x == "also" and lacks_also else x for x in Row._fields)
    return ((place, Row(*cells)) for place, cells in table.rows(*names))


def _name(cell: str) -> str:
    return NO_EVENT if cell in MISSING else cell


def _table(source: "str | PathLike[str] | DataFrame") -> Table:
    if is_frame(source):
        return frame_as_table(source)
    file = read_source(Path(source))
    if file.suffix not in workbooks.SUFFIXES:
        return read_table(file, REQUIRED)
    sheets: Sequence[Table] = list(workbooks.read_workbook(file, REQUIRED))
    return max(sheets, key=lambda sheet: set(REQUIRED) <= set(sheet.columns))


def _step(
    place: Place, sequence: str, position: str, text: str, texts: Mapping[StepKey, str]
) -> StepKey:
    if not (position.isascii() and position.isdigit() and len(position) < 10):
        raise place.refusal(f'The position is "{position}". Give a whole number.')
    if (key := StepKey(sequence, int(position))) not in texts:
        raise place.refusal(
            f"There is no {key} among those to score. Check that this table goes with them, and "
            "that a spreadsheet hasn't turned an id into a date."
        )
    if text and split_words(text.casefold()) != split_words(texts[key].casefold()):
        raise place.refusal(
            f'The row says "{text}", but {key} is "{texts[key]}". Check that this table goes with '
            "these sequences, and change only `event` and `also`."
        )
    return key
