"""Checking the choice of a model, without the time that importing it takes."""

from loomcore.messages.refusal import Refusal
from prediction.narrative.predictors.registry import usable_entry

DEFAULT_MODEL = "default"
SCRIPT_MODEL = "script_hmm"
SCHEMA_MODEL = "typed_chains"


def check_model(model: str, *, with_scripts: bool = False) -> None:
    usable_entry(model)
    if with_scripts and model != SCRIPT_MODEL:
        raise Refusal(f'The model "{model}" takes no scripts. Choose "{SCRIPT_MODEL}".')
