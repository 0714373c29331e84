"""A BERT network's weights: the public ones, and the difference that fitting made."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

from loomcore.language.arrays import TINY, Floats, floats

WIDTH, HEADS = 384, 12
"""Of both default encoders."""
PROJECTIONS = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "gather": ("attention.output.dense",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
"""The matrices of a layer, and the public ones that each is joined from."""
NORMS = {"gather": "attention.output.LayerNorm", "narrow": "output.LayerNorm"}
"""The public normalisation that follows a matrix."""

Weights = dict[str, Floats]


def read_weights(path: Path, layers: int | None = None) -> Weights:
    """Reads the first layers, or all, of a BERT model into floats, under our names."""
    stored = _from_safetensors(path) if path.suffix == ".safetensors" else _from_8_bit_onnx(path)

    def norm(ours: str, theirs: str) -> Weights:
        return {
            f"{ours}.gain": stored[f"{theirs}.weight"],
            f"{ours}.shift": stored[f"{theirs}.bias"],
        }

    words, positions, kinds = (
        stored[f"embeddings.{table}_embeddings.weight"]
        for table in ("word", "position", "token_type")
    )
    weights = {"words": words, "positions": positions + kinds[0]}
    weights |= norm("input", "embeddings.LayerNorm")
    for layer in range(layers or sum(name.endswith("query.bias") for name in stored)):
        for name, parts in PROJECTIONS.items():
            paths = [f"encoder.layer.{layer}.{part}" for part in parts]
            weights[f"{layer}.{name}"] = np.hstack([stored[f"{one}.weight"].T for one in paths])
            weights[f"{layer}.{name}.bias"] = np.hstack([stored[f"{one}.bias"] for one in paths])
        for name, part in NORMS.items():
            weights |= norm(f"{layer}.{name}", f"encoder.layer.{layer}.{part}")
    return weights


def epsilon(is_cut_short: bool) -> float:
    """What a normalisation adds to the variance: BERT's own, or the short model's."""
    return 1e-5 if is_cut_short else 1e-12


def layer_count(weights: Weights) -> int:
    return sum(name.endswith(".attend") for name in weights)


def _from_safetensors(path: Path) -> Weights:
    return {name.removeprefix("bert."): floats(array) for name, array in load_file(path).items()}


def _from_8_bit_onnx(path: Path) -> Weights:
    """The default encoder's weights, under the names and in the layout of its safetensors."""
    graph = onnx.load(path).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def restored(quantized: str) -> Floats:
        name = quantized.removesuffix("_quantized")
        shifted = floats(stored[quantized]) - stored[f"{name}_zero_point"]
        return floats(shifted * stored[f"{name}_scale"])

    tables = (name for name in stored if name.endswith("embeddings.weight_quantized"))
    # The export numbered the matrices, so only the nodes that use them tell which is which.
    matrices = {
        f"{'.'.join(node.name.split('/')[1:-1])}.weight": restored(node.input[1]).T
        for node in graph.node
        if node.op_type == "MatMulInteger"
    }
    return stored | matrices | {name.removesuffix("_quantized"): restored(name) for name in tables}


def with_difference(public: Weights, difference: Mapping[str, NDArray[np.generic]]) -> Weights:
    """Adds a low-rank product to each matrix, and a row to each word that fitting met.

    The difference's other arrays are small, and stand as they are.
    """
    weights = public | {name: floats(array) for name, array in difference.items()}
    for name in public:
        if f"{name}.left" in weights:
            weights[name] = public[name] + weights[f"{name}.left"] @ weights[f"{name}.right"]
    if "words.ids" in difference:
        weights["words"] = public["words"].copy()
        weights["words"][difference["words.ids"].astype(np.intp)] += (
            weights["words.rows"] * weights["words.scales"]
        )
    return weights


def in_8_bits(matrix: Floats, axis: int, limit: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to `limit`, and for each line along `axis` the scale that restores it."""
    largest = np.maximum(matrix.max(axis, keepdims=True), -matrix.min(axis, keepdims=True))
    scaled = matrix / (scales := largest.clip(TINY) / limit)
    return scaled.round(out=scaled).astype(np.int8), floats(scales)
