"""The export of each script's norms, with a comparison for each variable that gives groups."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from acquisition.corpus.cleaning import free_slugs
from acquisition.corpus.variables import names_in
from acquisition.models import Scenario
from alignment.norms import files
from alignment.norms.script_norms import ScriptNorms
from alignment.services.history import load_history
from alignment.services.norms import stored_norms
from loomcore.messages.refusal import Refusal
from scriptloom.exports.selection import Selection

COMPARED = [files.REPORT, *files.FIGURES, *(f"{name}.csv" for name in files.OF_A_COMPARISON)]


def write(selection: Selection, folder: Path) -> Iterator[Path]:
    for scenario in selection.scenarios:
        if norms := _norms_of(selection, scenario):
            yield from files.write_norms(norms, folder / scenario.slug)
            yield from _comparisons(norms, folder / scenario.slug)


def _norms_of(selection: Selection, scenario: Scenario) -> ScriptNorms | None:
    """Stability goes by the project's own ids, and the rest by the selection's."""
    stored, script = selection.load_script(scenario), selection.script_of(scenario)
    if not (stored and script and script.events and script.sequence_ids):
        return None
    history = load_history(scenario)
    if version := selection.versions.get(scenario):
        history = history.until(version.decision_number)
    return replace(
        stored_norms(scenario, stored, history),
        script=script,
        given_variables=selection.variables_of(scenario),
        writers=selection.writers_of(scenario),
    )


def _comparisons(norms: ScriptNorms, folder: Path) -> Iterator[Path]:
    names = names_in(norms.variables)
    for name, slug in zip(names, free_slugs(names, ()), strict=True):
        try:
            (compared := replace(norms, by=name)).comparison  # noqa: B018
        except Refusal:
            continue  # It gives too few groups, or too many.
        yield from files.write_files(compared, folder / f"by-{slug}", COMPARED)
