"""The step encoder's weights: the public ones, and the difference that fitting made."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from loomcore.language.arrays import TINY, Floats, floats

LAYERS = 3
WIDTH = 384
HEADS = 12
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


def public_weights(path: Path, layers: int = LAYERS) -> Weights:
    """Reads the default encoder's 8-bit ONNX file into floats, under the step encoder's names."""
    graph = onnx.load(path).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def restored(name: str) -> Floats:
        shifted = floats(stored[f"{name}_quantized"]) - stored[f"{name}_zero_point"]
        return floats(shifted * stored[f"{name}_scale"])

    def norm(ours: str, theirs: str) -> Weights:
        return {
            f"{ours}.gain": stored[f"{theirs}.weight"],
            f"{ours}.shift": stored[f"{theirs}.bias"],
        }

    # The export numbered the matrices, so only the nodes that use them tell which is which.
    matrix_of = {
        ".".join(node.name.split("/")[1:-1]): node.input[1].removesuffix("_quantized")
        for node in graph.node
        if node.op_type == "MatMulInteger"
    }
    words, positions, kinds = (
        restored(f"embeddings.{table}_embeddings.weight")
        for table in ("word", "position", "token_type")
    )
    weights = {"words": words, "positions": positions + kinds[0]}
    weights |= norm("input", "embeddings.LayerNorm")
    for layer in range(layers):
        for name, parts in PROJECTIONS.items():
            paths = [f"encoder.layer.{layer}.{part}" for part in parts]
            weights[f"{layer}.{name}"] = np.hstack([restored(matrix_of[one]) for one in paths])
            weights[f"{layer}.{name}.bias"] = np.hstack([stored[f"{one}.bias"] for one in paths])
        for name, part in NORMS.items():
            weights |= norm(f"{layer}.{name}", f"encoder.layer.{layer}.{part}")
    return weights


def with_difference(public: Weights, difference: Mapping[str, NDArray[np.generic]]) -> Weights:
    """Adds a low-rank product to each matrix, and a row to each word that fitting met.

    The difference's other arrays are small, and stand as they are.
    """
    weights = public | {name: floats(array) for name, array in difference.items()}
    for name in public:
        if f"{name}.left" in weights:
            weights[name] = public[name] + weights[f"{name}.left"] @ weights[f"{name}.right"]
    weights["words"] = public["words"].copy()
    weights["words"][difference["words.ids"].astype(np.intp)] += (
        weights["words.rows"] * weights["words.scales"]
    )
    return weights


def in_8_bits(matrix: Floats, axis: int, limit: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to `limit`, and for each line along `axis` the scale that restores it."""
    scales = np.abs(matrix).max(axis=axis, keepdims=True).clip(TINY) / limit
    return (matrix / scales).round().astype(np.int8), floats(scales)
