"""The models by name. Each is imported on first use, so this file is quick to import."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from loomcore.messages.refusal import Place, Refusal, unknown
from prediction.predictors.extra import has_neural, require_neural

if TYPE_CHECKING:
    from prediction.chains.events import Narrative
    from prediction.predictors.interface import Predictor, Setup


class PredictorEntry(NamedTuple):
    path: str
    """Where its class is, as "module:name" within this package."""
    summary: str
    neural: bool = False
    by_default: bool = True
    """Whether `evaluate cloze` runs it without being asked. The slowest are left out."""


PREDICTORS = {
    "default": PredictorEntry(
        "default.model:Default", "Sentence vectors, similar stories and counts"
    ),
    "unigram": PredictorEntry("unigram:Unigram", "The most frequent events, whatever the context"),
    "pmi": PredictorEntry("pmi:Pmi", "Pointwise mutual information (Chambers and Jurafsky 2008)"),
    "ordered_pmi": PredictorEntry("pmi:OrderedPmi", "PMI of ordered pairs (Jans et al. 2012)"),
    "bigram": PredictorEntry("bigram:Bigram", "Skip-bigram probability (Jans et al. 2012)"),
    "multi_argument": PredictorEntry(
        "multi_argument:MultiArgument", "Multi-argument counts (Pichotta and Mooney 2014)"
    ),
    "typed_chains": PredictorEntry(
        "typed_chains:TypedChains", "Chains with argument types (Chambers and Jurafsky 2009)"
    ),
    "script_hmm": PredictorEntry(
        "hmm.model:ScriptHmm", "A walk through a script (after Orr et al. 2014)", by_default=False
    ),
    "lstm": PredictorEntry(
        "neural.lstm:Lstm", "An LSTM over event components (Pichotta and Mooney 2016)", neural=True
    ),
    "text_lstm": PredictorEntry(
        "neural.text_lstm:TextLstm",
        "An LSTM that writes text (Pichotta and Mooney 2016)",
        neural=True,
        by_default=False,
    ),
}
DEFAULT_MODEL = "default"
SCRIPT_MODEL = "script_hmm"
SCHEMA_MODEL = "typed_chains"


def usable_predictors() -> list[str]:
    return [name for name, entry in PREDICTORS.items() if has_neural() or not entry.neural]


def models_to_compare(chosen: Sequence[str]) -> list[str]:
    """List the baseline, and then the chosen models or else the usual ones."""
    for name in chosen:
        check_model(name)
    usual = (name for name in usable_predictors() if PREDICTORS[name].by_default)
    return list(dict.fromkeys(["unigram", *(chosen or usual)]))


def predictor_class(name: str) -> "type[Predictor]":
    check_model(name)
    found: type[Predictor] = resolve_name(f"{__package__}.{PREDICTORS[name].path}")
    return found


def fit_predictor(
    name: str, narratives: Sequence["Narrative"], setup: "Setup | None" = None
) -> "Predictor":
    from prediction.predictors.interface import DEFAULT_SETUP

    model, setup = predictor_class(name), setup or DEFAULT_SETUP
    if not (setup.scripts or any(narrative.chains() for narrative in narratives)):
        raise Refusal("The texts tell no event that anyone takes part in. Give English stories.")
    return model.fit(narratives, setup)


def load_predictor(path: Path, setup: "Setup | None" = None) -> "Predictor":
    from prediction.formats.model_file import damaged, read_state
    from prediction.predictors.interface import DEFAULT_SETUP

    setup = setup or DEFAULT_SETUP
    name, state = read_state(path)
    model = predictor_class(name)
    if state.encoder and state.encoder != (revision := setup.need_encoder().revision):
        raise Place(str(path)).refusal(
            f"The model was trained with the encoder {state.encoder}, and {revision} is in use. "
            "Name the first in SCRIPTLOOM_ENCODER, or train the model again."
        )
    try:
        return model.from_state(state, setup)
    except Refusal:
        raise
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def check_model(model: str, *, with_scripts: bool = False) -> None:
    """Refuse a model that is unknown, isn't installed or takes no scripts, without importing it."""
    if model not in PREDICTORS:
        raise unknown("model", model, PREDICTORS)
    if PREDICTORS[model].neural:
        require_neural(f'The model "{model}"')
    if with_scripts and model != SCRIPT_MODEL:
        raise Refusal(f'The model "{model}" takes no scripts. Choose "{SCRIPT_MODEL}".')
