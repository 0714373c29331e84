"""Writing norms to a folder: the tables, the figure and the report."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from alignment.norms.report.page import report_page
from alignment.norms.report.picture import picture_of
from alignment.norms.script_norms import ScriptNorms
from loomcore.files.writing import write_file
from loomcore.messages.refusal import Place, unknown

REPORT, FIGURES = "report.html", ("figure.svg", "figure.pdf")
OPENINGS = {
    "steps": "sequence,position,text,event,label,confidence,also,also_label",
    "events": "event,label,sequences,share,",
    "order": "first,first_label,second,second_label,sequences,",
    "participants": "participant,label,nouns,events,",
    "sequences": "sequence,person,steps,events,unassigned,",
    "summary": "scenario,sequences,people,steps,",
    "ratings": "scale,rater,event,rating",
    "comparison": "event,label,p,p_adjusted,",
    "comparison_positions": "event,label,p,p_adjusted,",
    "comparison_orders": "first,first_label,second,second_label,p,",
    "groups": "event,label,group,people,",
}
"""How each table starts, which tells an earlier run's file from someone's own of that name."""
REPORT_MARK = '<meta name="generator" content="Scriptloom">'
EVERY_FILE = (REPORT, *FIGURES, *(f"{name}.csv" for name in OPENINGS))
OF_A_COMPARISON = (*EVERY_FILE[:3], *EVERY_FILE[-4:])


def file_names(norms: ScriptNorms) -> list[str]:
    return [REPORT, *FIGURES, *(f"{name}.csv" for name in norms.table_names)]


def file_content(norms: ScriptNorms, name: str) -> bytes:
    if name not in (names := file_names(norms)):
        raise unknown("file", name, names)
    stem, _, suffix = name.partition(".")
    if name == REPORT:
        return report_page(norms)
    return picture_of(norms).draw(suffix) if name in FIGURES else norms.table(stem).csv()


def write_norms(norms: ScriptNorms, folder: Path, names: Sequence[str] = ()) -> list[Path]:
    """Replaces all the files of an earlier run, and no others. Nothing is written if it refuses."""
    contents = {name: file_content(norms, name) for name in names or file_names(norms)}
    earlier = _earlier_files(folder)
    for path in (folder / name for name in contents):
        if path.exists() and path not in earlier:
            raise Place(str(path)).refusal("The norms would replace it. Name another folder.")
    written = [write_file(folder / name, content) for name, content in contents.items()]
    for stale in earlier.difference(written):
        stale.unlink()
    return written


def remove_norms(folder: Path) -> None:
    for path in _earlier_files(folder):
        path.unlink()
    with suppress(OSError):  # It holds someone's own files too.
        folder.rmdir()


def _earlier_files(folder: Path) -> set[Path]:
    tables = ((folder / f"{name}.csv", opening) for name, opening in OPENINGS.items())
    found = {path for path, opening in tables if _start_of(path).startswith(opening)}
    if REPORT_MARK in _start_of(folder / REPORT):
        found |= {path for name in (REPORT, *FIGURES) if (path := folder / name).is_file()}
    return found


def _start_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(200)
    except OSError:
        return ""
