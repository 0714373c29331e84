"""The export of each script's norms, with a comparison for each variable that gives groups."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from acquisition.corpus.cleaning import free_slugs
from acquisition.corpus.variables import names_in
from acquisition.models import Scenario
from alignment.norms import files
from alignment.norms.script_norms import ScriptNorms
from alignment.services.norms import stored_norms
from alignment.services.reviews import load_review
from loomcore.messages.refusal import Refusal
from scriptloom.exports.selection import Selection


def write(selection: Selection, folder: Path) -> Iterator[Path]:
    for scenario in selection.scenarios:
        if norms := _norms_of(selection, scenario):
            yield from files.write_norms(norms, folder / scenario.slug)
            yield from _comparisons(norms, folder / scenario.slug)


def _norms_of(selection: Selection, scenario: Scenario) -> ScriptNorms | None:
    """Stability goes by the project's own ids, and the rest by the selection's."""
    script, version = selection.script_of(scenario), selection.versions.get(scenario)
    review = load_review(scenario, until=version.decision_number if version else None)
    if not (review and script and script.events and script.sequence_ids):
        return None
    return replace(
        stored_norms(review),
        script=script,
        given_variables=selection.variables_of(scenario),
        writers=selection.writers_of(scenario),
    )


def _comparisons(norms: ScriptNorms, folder: Path) -> Iterator[Path]:
    """An earlier export's comparisons go, since their variable may have been deleted."""
    for earlier in folder.glob("by-*/"):
        files.remove_norms(earlier)
    names = names_in(norms.variables)
    for name, slug in zip(names, free_slugs(names, ()), strict=True):
        try:
            (compared := replace(norms, by=name)).comparison  # noqa: B018
        except Refusal:
            continue  # It gives too few groups, or too many.
        yield from files.write_norms(compared, folder / f"by-{slug}", files.OF_A_COMPARISON)
