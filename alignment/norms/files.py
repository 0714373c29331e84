"""Writing norms to a folder: the tables, the figure and the report."""

from collections.abc import Iterable
from pathlib import Path

from alignment.norms.report.page import report_page
from alignment.norms.report.picture import picture_of
from alignment.norms.script_norms import ScriptNorms
from alignment.norms.tables import STEPS
from loomcore.files.writing import write_file
from loomcore.messages.refusal import Place, unknown

REPORT, FIGURES = "report.html", ("figure.svg", "figure.pdf")
OF_A_COMPARISON = ("comparison", "comparison_positions", "comparison_orders", "groups")
EVERY_TABLE = (
    *("steps", "events", "order", "participants", "sequences", "summary", "ratings"),
    *OF_A_COMPARISON,
)


def file_names(norms: ScriptNorms) -> list[str]:
    return [REPORT, *FIGURES, *(f"{name}.csv" for name in norms.table_names)]


def file_content(norms: ScriptNorms, name: str) -> bytes:
    if name not in (names := file_names(norms)):
        raise unknown("file", name, names)
    stem, _, suffix = name.partition(".")
    if name == REPORT:
        return report_page(norms)
    return picture_of(norms).draw(suffix) if name in FIGURES else norms.table(stem).csv()


def write_files(norms: ScriptNorms, folder: Path, names: Iterable[str]) -> list[Path]:
    """Nothing is written until all is worked out."""
    contents = {name: file_content(norms, name) for name in names}
    return [write_file(folder / name, content) for name, content in contents.items()]


def write_norms(norms: ScriptNorms, folder: Path) -> list[Path]:
    """Replaces the files of an earlier run, all of them, and never anything else."""
    own = [folder / name for name in (REPORT, *FIGURES, *(f"{x}.csv" for x in EVERY_TABLE))]
    present = [path for path in own if path.exists()]
    if present and not _holds_norms(folder):
        raise Place(str(present[0])).refusal("The norms would replace it. Name another folder.")
    written = write_files(norms, folder, file_names(norms))
    for stale in set(present) - set(written):
        stale.unlink()
    return written


def _holds_norms(folder: Path) -> bool:
    try:
        with (folder / "steps.csv").open("rb") as file:
            return file.readline(200).strip() == ",".join(STEPS).encode()
    except OSError:
        return False
