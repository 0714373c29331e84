"""Checking the choice of a model, without the time that importing it takes."""

from loomcore.refusal import unknown
from prediction.extra import require_neural
from prediction.narrative.predictors.registry import PREDICTORS

DEFAULT_MODEL = "default"
SCRIPT_MODEL = "script_hmm"


def check_model(model: str) -> None:
    if model not in PREDICTORS:
        raise unknown("model", model, PREDICTORS)
    if PREDICTORS[model].neural:
        require_neural(f'The model "{model}"')


def takes_scripts(model: str) -> bool:
    return model == SCRIPT_MODEL
