"""The exports in the project's own formats."""

from collections.abc import Iterator
from pathlib import Path

from acquisition.corpus.lists import has_list_mark, is_json, is_no_step, needs_keeping
from acquisition.corpus.variables import names_in, unified
from acquisition.formats.links_table import write_links
from acquisition.formats.steps_table import write_steps
from alignment.formats.script_files import write_script
from loomcore.files.tidy import TidyTable
from loomcore.files.writing import writing_text
from scriptloom.exports.selection import Selection

SCRIPT_SUFFIXES = (".json", ".graphml", ".xes", ".dot", ".svg", ".pdf", ".mmd", ".tex")


def steps(selection: Selection, folder: Path) -> Iterator[Path]:
    if selection.steps.exists():
        with_events = selection.steps.exclude(reference_event="").exists()
        with writing_text(path := folder / "steps.csv") as file:
            sequences, with_marks = selection.stream_sequences(), _needs_keeping(selection)
            write_steps(file, sequences, with_events=with_events, with_marks=with_marks)
        yield path


def links(selection: Selection, folder: Path) -> Iterator[Path]:
    if found := [link for one in selection.scenarios for link in selection.links_of(one)]:
        with writing_text(path := folder / "links.csv") as file:
            write_links(file, found)
        yield path


def variables(selection: Selection, folder: Path) -> Iterator[Path]:
    kinds = (
        ("variables.csv", "sequence", selection.variables_of),
        ("story-variables.csv", "story", selection.story_variables_of),
    )
    for file_name, id_title, variables_of in kinds:
        found = [(x.name, *row) for x in selection.scenarios for row in variables_of(x).items()]
        if values := unified({str(n): own for n, (*_, own) in enumerate(found)}):
            names = names_in(values)
            rows = [[*ids, *map(values[str(n)].get, names)] for n, (*ids, _) in enumerate(found)]
            yield TidyTable(["scenario", id_title, *names], rows).write(folder / file_name)


def scripts(selection: Selection, folder: Path) -> Iterator[Path]:
    for scenario in selection.scenarios:
        if script := selection.script_of(scenario):
            variables = selection.variables_of(scenario)
            for suffix in SCRIPT_SUFFIXES:
                path = folder / f"{scenario.slug}{suffix}"
                yield write_script(script, path, full=selection.full_graphs, variables=variables)


def _needs_keeping(selection: Selection) -> bool:
    """Say whether an import would alter some step. Most projects are cleared by bare texts."""
    texts = selection.steps.order_by().values_list("text", flat=True).iterator()
    return any(has_list_mark(x) or is_no_step(x) or is_json(x) for x in texts) and any(
        needs_keeping(one.steps) for one in selection.stream_sequences()
    )
