"""Finding the people to score in files, and reading a table of corrected placements."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.contents import Corpus
from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.scores.placement import Names, Placement
from alignment.script.structure import Script
from loomcore.files import workbooks
from loomcore.files.frames import frame_as_table, is_frame
from loomcore.files.sources import read_source
from loomcore.files.tables import Table, read_table
from loomcore.language.words import split_words
from loomcore.messages.refusal import Place, Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

REQUIRED = ("sequence", "position", "event")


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


def read_corrections(
    source: "str | PathLike[str] | DataFrame", sequences: Iterable[SequenceRecord], script: Script
) -> dict[StepKey, Placement]:
    """Reads a table of placements, whole or some of its rows. Each row must be a given step's."""
    table, names = _table(source), Names(script)
    table.require(*REQUIRED)
    texts = {StepKey(one.id, x.position): x.text for one in sequences for x in one.steps}
    found: dict[StepKey, Placement] = {}
    for place, (sequence, position, event, also, text) in table.rows(*REQUIRED, "also", "text"):
        key = _step(place, sequence, position, text, texts)
        try:
            placement = names.placement(event, also)
        except Refusal as refusal:
            raise place.refusal(str(refusal)) from refusal
        if found.setdefault(key, placement) != placement:
            raise place.refusal(f"An earlier row places {key} differently. Remove one of them.")
    return found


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
