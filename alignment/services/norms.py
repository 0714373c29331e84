"""A stored script's norms, with the variables, stability and ratings that the project has."""

from dataclasses import replace

from acquisition.models import Scenario
from acquisition.services.variables import load_variables, load_writers
from alignment.norms.script_norms import ScriptNorms
from alignment.script.structure import Script
from alignment.services.history import ScriptHistory
from alignment.services.ratings import load_ratings
from alignment.services.reviews import require_review
from alignment.services.stability import load_resamples


def current_norms(
    scenario: Scenario, by: str | None = None, *, with_variables: bool = True
) -> ScriptNorms:
    """Of the script as it stands. Leave the variables out for those who may not see them."""
    review = require_review(scenario)
    variables = load_variables(scenario) if with_variables else {}
    found = stored_norms(scenario, review.script, review.history)
    return replace(found, given_variables=variables, writers=load_writers(scenario), by=by)


def stored_norms(scenario: Scenario, script: Script, history: ScriptHistory) -> ScriptNorms:
    """Of any state of the script, with nothing about its people. `history` leads up to it."""
    resamples = load_resamples(scenario, script)
    return ScriptNorms(
        script,
        stability=resamples.stability(script) if resamples else None,
        resamples=len(resamples.runs) if resamples else 0,
        ratings=load_ratings(scenario, script),
        decisions=len(history.in_force),
    )
