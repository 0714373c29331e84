"""Finding an encoder's files, in a folder, in the user's cache or on the Hugging Face hub."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from loomcore.messages.refusal import Refusal

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
SAFETENSORS, CONFIG, TOKENIZER = "model.safetensors", "config.json", "tokenizer.json"
PINNED = {
    DEFAULT_ENCODER: ("751bff37182d3f1213fa05d7196b954e230abad9", ONNX_FILES[0]),
    MULTILINGUAL_ENCODER: ("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", SAFETENSORS),
}
"""The commit and the weights of each default model."""
NEEDS = f"{TOKENIZER}, and {' or '.join(ONNX_FILES)}, or a BERT model's {SAFETENSORS} and {CONFIG}"

Find = Callable[[str], Path | None]
"""Gives a model's file by its name, or None if the model has none such."""


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path
    heads: int = 0
    """The attention heads of a model that comes as safetensors."""


def find_model(model: str) -> ModelFiles:
    """Nothing is asked of the hub if the cache has the model, so its weights never change."""
    if Path(model).is_dir():
        if found := _files(lambda name: _if_there(Path(model, name)), (*ONNX_FILES, SAFETENSORS)):
            return found
        raise Refusal(f'The encoder folder "{model}" needs {NEEDS}.')
    commit, *pinned = PINNED.get(model, ("main",))
    # An ONNX file that an earlier version fetched stays in use.
    found = _files(_in_cache(model, commit), tuple(pinned) or (*ONNX_FILES, SAFETENSORS))
    if found := found or _files(
        _on_hub(model, commit), tuple(pinned) or (SAFETENSORS, *ONNX_FILES)
    ):
        return found
    raise Refusal(f'The encoder "{model}" needs {NEEDS}.')


def _files(find: Find, names: tuple[str, ...]) -> ModelFiles | None:
    if tokenizer := find(TOKENIZER):
        for name in names:
            heads = _bert_heads(find(CONFIG)) if name == SAFETENSORS else 0
            if (heads or name != SAFETENSORS) and (weights := find(name)):
                return ModelFiles(weights, tokenizer, heads)
    return None


def _bert_heads(config: Path | None) -> int:
    """Zero for any other kind of network, which needs its ONNX file."""
    try:
        said = json.loads(config.read_bytes()) if config else {}
    except ValueError as error:
        raise Refusal(f"The encoder's {CONFIG} is not valid JSON ({error}).") from error
    kind = said.get("model_type"), said.get("hidden_act"), said.get("position_embedding_type")
    is_bert = kind in (("bert", "gelu", "absolute"), ("bert", "gelu", None))
    return int(said.get("num_attention_heads", 0)) if is_bert else 0


def _if_there(path: Path) -> Path | None:
    return path if path.is_file() else None


def _in_cache(model: str, commit: str) -> Find:
    """Goes by the cache's documented layout, as importing the hub's client takes 0.1 s."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    if reference := _if_there(folder / "refs" / commit):
        commit = reference.read_text(encoding="ascii").strip()
    return lambda name: _if_there(folder / "snapshots" / commit / name)


def _on_hub(model: str, commit: str) -> Find:
    """Only the hub's word that a file doesn't exist moves on to the next. Any error refuses."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def find(name: str) -> Path | None:
        try:
            return Path(hf_hub_download(model, name, revision=commit))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # The hub's client and its HTTP library share no base class.
            raise Refusal(
                f'The encoder "{model}" can\'t be fetched ({name}). Check the name and the '
                "connection to huggingface.co. With no network, copy the hub's cache from another "
                "machine, or set SCRIPTLOOM_ENCODER to a folder with the model."
            ) from error

    return find
