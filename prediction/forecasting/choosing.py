"""Checking the choice of a model, without the time that importing it takes."""

from loomcore.refusal import Refusal, unknown
from prediction.extra import require_neural
from prediction.narrative.predictors.registry import PREDICTORS

DEFAULT_MODEL = "default"
SCRIPT_MODEL = "script_hmm"
SCHEMA_MODEL = "typed_chains"


def check_model(model: str, *, with_scripts: bool = False) -> None:
    if model not in PREDICTORS:
        raise unknown("model", model, PREDICTORS)
    if PREDICTORS[model].neural:
        require_neural(f'The model "{model}"')
    if with_scripts and model != SCRIPT_MODEL:
        raise Refusal(f'The model "{model}" takes no scripts. Choose "{SCRIPT_MODEL}".')
