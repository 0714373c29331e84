"""A script's norms and the comparison of its groups, with no stored project."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.corpus.records import SequenceRecord
from acquisition.corpus.variables import variable_key
from alignment.norms.files import write_norms
from alignment.norms.report.methods import methods
from alignment.norms.report.page import report_body
from alignment.norms.script_norms import WRITTEN_BY, ScriptNorms
from alignment.norms.stability import USUAL_RUNS
from alignment.script.structure import Script
from loomcore.files.frames import is_frame
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

if TYPE_CHECKING:
    from typing import TypeAlias

    from pandas import DataFrame

    from alignment.norms.people import People

    Source: TypeAlias = str | os.PathLike[str] | DataFrame | Iterable[SequenceRecord]


MAX_OFF_TOPIC = 0.2


class Norms:
    """Each table is a DataFrame under its name, as in `norms.events`. It shows as the report."""

    def __init__(self, found: ScriptNorms, note_copy: Callable[[Path], None] | None = None) -> None:
        self._note_copy = note_copy
        self.found = found
        """The engine's own results, which need no pandas."""
        found.comparison  # noqa: B018 (it refuses a wrong variable now, and not at first use)

    def __getattr__(self, name: str) -> "DataFrame":
        if name == "found" or name not in self.found.table_names:
            raise AttributeError(f"These norms have no table {name!r}.")
        return self.found.table(name).frame()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.found.table_names]

    @property
    def methods(self) -> str:
        """A paragraph that states what was done to these data."""
        return methods(self.found)

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the report, the figure and every table as CSV."""
        if self._note_copy:
            self._note_copy(Path(folder))
        return write_norms(self.found, Path(folder))

    def _repr_html_(self) -> str:
        return str(report_body(self.found))


def norms(
    script: Script,
    variables: "Source | None" = None,
    *,
    by: str | None = None,
    stability: bool | int = False,
    progress: Progress = no_progress,
) -> Norms:
    """Work out a script's norms and, with `by`, compare the groups of that variable.

    `variables` is a file or DataFrame: the answers themselves, or a table with a `sequence` column.
    The records that `read_sequences` gave will do too. `stability` is True, for 50 resamples,
    or their number.
    """
    values, writers, notes = ({}, {}, ()) if variables is None else _people(script, variables, by)
    script, unlabelled = _labelled_part(script)
    result = Norms(ScriptNorms(script, values, writers, by, notes=[*unlabelled, *notes]))
    if stability:
        from alignment.norms.resampling import resample
        from loomcore.language.encoder import load_encoder

        runs = USUAL_RUNS if stability is True else stability
        resamples = resample(script, load_encoder(), writers, runs, progress)
        return Norms(replace(result.found, stability=resamples.stability(script), resamples=runs))
    return result


def _labelled_part(script: Script) -> tuple[Script, list[str]]:
    """Gold sets often cover only some sequences, and the rest would seem to mention nothing."""
    labelled = {step.sequence for event in script.events for step in event.descriptions}
    others = script.sequence_count - len(labelled)
    if "encoder" in script.provenance or others <= MAX_OFF_TOPIC * script.sequence_count:
        return script, []
    kept = tuple(step for step in script.unassigned if step.sequence in labelled)
    note = f"Left out as unlabelled: {counted(others, 'sequence')} with no step in any event."
    return replace(script, unassigned=kept), [note]


def _people(script: Script, source: "Source", by: str | None) -> "People":
    from alignment.norms.people import people_in_records, people_in_table

    if is_frame(source) or isinstance(source, str | os.PathLike):
        columns = [by] if by and variable_key(by) != variable_key(WRITTEN_BY) else []
        return people_in_table(script, source if is_frame(source) else Path(source), columns)
    records = list(source)
    if not all(isinstance(one, SequenceRecord) for one in records):
        raise Refusal("Give the variables as a path, a DataFrame or `read_sequences`' records.")
    return people_in_records(script, records)
