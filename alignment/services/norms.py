"""A stored script's norms, with the variables, stability and ratings that the project has."""

from dataclasses import replace

from acquisition.models import Scenario
from acquisition.services.variables import load_variables, load_writers
from alignment.norms.script_norms import Corrections, ScriptNorms
from alignment.services.ratings import load_ratings
from alignment.services.reviews import Review, require_review
from alignment.services.stability import load_resamples


def current_norms(
    scenario: Scenario, by: str | None = None, *, with_variables: bool = True
) -> ScriptNorms:
    """Of the script as it stands. Leave the variables out for those who may not see them."""
    review = require_review(scenario)
    variables = load_variables(scenario) if with_variables else {}
    found = stored_norms(review)
    return replace(found, given_variables=variables, writers=load_writers(scenario), by=by)


def stored_norms(review: Review) -> ScriptNorms:
    """Of any state of the script, with nothing about its people."""
    scenario, script = review.version.scenario, review.script
    resamples = load_resamples(scenario, script)
    return ScriptNorms(
        script,
        stability=resamples.stability(script) if resamples else None,
        resamples=len(resamples.runs) if resamples else 0,
        ratings=load_ratings(scenario, script),
        corrections=corrections_in(review),
    )


def corrections_in(review: Review) -> Corrections:
    """A model's accepted revision is a line of the log too, and is told of by itself."""
    decided = review.working.decisions
    return Corrections(len(review.history.in_force) - len(decided.advice), len(decided.group_of))
