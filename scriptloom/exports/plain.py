"""The exports in the project's own formats."""

from collections.abc import Iterator
from pathlib import Path

from acquisition.corpus.lists import has_list_mark, is_marked_list
from acquisition.formats.links_table import write_links
from acquisition.formats.steps_table import write_steps
from alignment.formats.script_files import write_script
from loomcore.files.writing import writing_text
from scriptloom.exports.selection import Selection

SCRIPT_SUFFIXES = (".json", ".graphml", ".dot", ".svg", ".pdf")


def steps(selection: Selection, folder: Path) -> Iterator[Path]:
    if selection.steps.exists():
        with_events = selection.steps.exclude(reference_event="").exists()
        with writing_text(path := folder / "steps.csv") as file:
            sequences, with_marks = selection.stream_sequences(), _has_marked_list(selection)
            write_steps(file, sequences, with_events=with_events, with_marks=with_marks)
        yield path


def links(selection: Selection, folder: Path) -> Iterator[Path]:
    if found := [link for one in selection.scenarios for link in selection.links_of(one)]:
        with writing_text(path := folder / "links.csv") as file:
            write_links(file, found)
        yield path


def scripts(selection: Selection, folder: Path) -> Iterator[Path]:
    for scenario in selection.scenarios:
        if script := selection.script_of(scenario):
            for suffix in SCRIPT_SUFFIXES:
                yield write_script(script, folder / f"{scenario.slug}{suffix}")


def _has_marked_list(selection: Selection) -> bool:
    """A look at the first steps spares most projects a second pass over all."""
    firsts = selection.steps.filter(position__lte=1).order_by().values_list("text", flat=True)
    return any(map(has_list_mark, firsts.iterator())) and any(
        is_marked_list(one.steps) for one in selection.stream_sequences()
    )
