"""Writing the stored project to a folder, in each format."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from acquisition.models import Scenario
from acquisition.services.scenarios import crowd_scenarios
from alignment.services.versions import current_script
from loomcore.messages.refusal import Refusal, unknown
from loomcore.services.snapshot import snapshot
from loomcore.storage.copies import note_copy
from scriptloom.exports import descript, plain
from scriptloom.exports.selection import Selection
from textmapping.services import exports as stories

Writer = Callable[[Selection, Path], Iterator[Path]]

NO_SEQUENCES = "Import some sequences, or run a campaign."


class NothingToExport(Refusal):
    """The project holds nothing that this format writes."""


class Export(NamedTuple):
    write: Writer
    title: str
    summary: str
    remedy: str
    """What the user is told to do when there is nothing to write."""
    is_personal: bool = False
    """Whether it holds nothing but variables, which only owners may see."""


def _of_stories(
    write: Callable[[stories.Scenarios, Path, stories.Loader], Iterator[Path]],
    title: str,
    summary: str,
) -> Export:
    def write_selected(selection: Selection, folder: Path) -> Iterator[Path]:
        scenarios = [*selection.scenarios, *[None] * selection.with_unassigned]
        return write(scenarios, folder, selection.stories_of)

    return Export(write_selected, title, summary, "Import some stories, and map them.")


def _norms(selection: Selection, folder: Path) -> Iterator[Path]:
    from scriptloom.exports import norms  # SciPy's statistics are slow to import.

    return norms.write(selection, folder)


EXPORTS = {
    "steps": Export(plain.steps, "Steps", "One CSV table with a step in each row.", NO_SEQUENCES),
    "links": Export(plain.links, "Links", "One CSV table of crowd links.", "Collect some links."),
    "variables": Export(
        plain.variables,
        "Variables",
        "CSV tables of what is known about each text's writer.",
        "Add some variables.",
        is_personal=True,
    ),
    "scripts": Export(
        plain.scripts,
        "Scripts",
        "Each script as JSON, GraphML, XES, DOT, SVG, PDF, Mermaid and TikZ.",
        "Align the scenarios first.",
    ),
    "norms": Export(
        _norms,
        "Norms",
        "Each script's tidy tables and report, and a comparison for each variable.",
        "Align the scenarios first.",
    ),
    "descript": Export(
        descript.write,
        "DeScript",
        "Sequences, paraphrase sets and crowd links in DeScript's layout.",
        NO_SEQUENCES,
    ),
    "inscript": _of_stories(
        stories.inscript, "InScript", "Stories with their labels and chains in InScript's layout."
    ),
    "mentions": _of_stories(stories.mentions, "Mentions", "JSON Lines with a story on each line."),
    "entailment": _of_stories(
        stories.entailment, "Entailment", "One CSV table of entailment labels and their evidence."
    ),
    "conllu": _of_stories(stories.conllu, "CoNLL-U", "The parsed stories of each scenario."),
}


def export(
    name: str,
    scenarios: list[Scenario],
    folder: Path,
    *,
    full: bool = False,
    with_variables: bool = True,
) -> list[Path]:
    if name not in EXPORTS:
        raise unknown("export", name, EXPORTS)
    note_copy("Export", folder)
    with snapshot():
        is_all = set(scenarios) >= set(crowd_scenarios())
        selection = Selection(
            scenarios,
            current_script,
            with_unassigned=is_all,
            full_graphs=full,
            variables=None if with_variables else (),
        )
        paths = list(EXPORTS[name].write(selection, folder))
    if not paths:
        raise NothingToExport(f'There is nothing to export as "{name}". {EXPORTS[name].remedy}')
    return paths
