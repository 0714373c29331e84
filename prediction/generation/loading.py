"""Loading a causal language model, and refusing one that would fail later or write noise."""

import re
from typing import Any

import torch
import transformers

from loomcore.messages.refusal import Refusal
from prediction.generation.settings import is_folder

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def load_pretrained(name: str, dtype: Any) -> tuple[Any, Any]:
    """The tokenizer and the network, on the CPU. No code or pickle of the model's is run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if not (is_folder(name) or HUB_NAME.fullmatch(name)):
        raise _unusable(name, "there is no such folder")
    try:
        network, found = transformers.AutoModelForCausalLM.from_pretrained(
            name,
            dtype=dtype,
            use_safetensors=True,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,  # Refused below, with a clearer cause.
            output_loading_info=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # Each kind of damaged file has its own.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".: ")
        where = "transformers says: " if is_folder(name) else "it is no folder, and the hub says: "
        raise _unusable(name, where + cause) from error
    if fault := _fault(tokenizer, network, found):
        raise _unusable(name, fault)
    return tokenizer, network


def _fault(tokenizer: Any, network: Any, found: dict[str, Any]) -> str | None:
    if not _writes_token_by_token(network):
        return "it is no causal transformer"
    if found["missing_keys"] or found["mismatched_keys"]:
        return "some weights are missing or of the wrong size"
    if not tokenizer("tea", add_special_tokens=False)["input_ids"]:
        return "it has no tokenizer"
    if len(tokenizer) > network.get_input_embeddings().num_embeddings:
        return "its tokenizer is another model's"
    return "its tokenizer has no end token" if tokenizer.eos_token_id is None else None


@torch.no_grad()
def _writes_token_by_token(network: Any) -> bool:
    """BERT and Mamba load as causal models too, but have no attention cache to sample from."""
    try:
        state = network(torch.tensor([[0]]), use_cache=True, logits_to_keep=1)
        state.cache.batch_repeat_interleave(2)
    except (AttributeError, TypeError):
        return False
    return True


def _unusable(name: str, cause: str) -> Refusal:
    return Refusal(
        f'The language model "{name}" can\'t be loaded ({cause}). Give the hub name or the folder '
        "of a causal model with safetensors weights, such as distilbert/distilgpt2."
    )
