"""Writing BERT as an ONNX model, which takes token ids for texts of one length.

Weights that have been adapted may depart from BERT, for speed. Where they hold the range of a
matrix's input, that is rounded to 8 bits by a fixed scale, so that texts in one batch don't change
each other's vectors. Where they hold fixed keys and values, those stand for the opening and closing
tokens, and the last feed-forward block runs once on a text's mean.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from loomcore.language.bert.weights import HEADS, Weights, epsilon, in_8_bits, layer_count

RUNTIME_DOMAIN = "com.microsoft"
RUNTIME_OPERATORS = {"Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"}
OPSET, IR_VERSION = 17, 8
WEIGHT_LIMIT = 63
"""With the eighth bit, sums would overflow on processors that have AVX2 but not VNNI."""
MIN_SPREAD = 1.0


def build_model(weights: Weights, heads: int = HEADS, *, averaged: bool = False) -> bytes:
    """The model gives a vector for each token, or if `averaged` one for each text."""
    graph, last = _Graph(weights, heads), layer_count(weights) - 1
    states = graph.embedded("ids")
    for layer in range(last + 1):
        states = graph.attended(states, layer)
        if layer == last and graph.is_cut_short:
            states = graph.averaged(states)
        states = graph.fed_forward(states, layer)
    if averaged and not graph.is_cut_short:
        states = graph.averaged(states)
    return graph.serialised("ids", states)


class _Graph:
    """Collects nodes. Each method takes and gives the names of values."""

    def __init__(self, weights: Weights, heads: int) -> None:
        self._weights, self._heads = weights, heads
        self.is_cut_short = "0.keys" in weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embedded(self, ids: str) -> str:
        rows, scales = (
            self.node("Gather", self._constant(table), ids)
            for table in in_8_bits(self._weights["words"], axis=1)
        )
        words = self.node("Mul", self.node("Cast", rows, to=TensorProto.FLOAT), scales)
        length = self.node("Shape", ids, start=1)
        every = self._constant(self._weights["positions"][int(self.is_cut_short) :])
        positions = self.node("Slice", every, self._constant([0]), length)
        return self._normalised(words, positions, "input")

    def attended(self, states: str, layer: int) -> str:
        parts = [f"{layer}.{part}" for part in ("queries", "keys", "values")]
        joined = self._projected(states, f"{layer}.attend")
        self._nodes.append(helper.make_node("Split", [joined], parts, axis=2))
        if self.is_cut_short:
            count = self.node("Shape", states, end=1)
            batch = self.node("Concat", count, self._constant([1, 1]), axis=0)
            parts[1:] = [
                self.node("Concat", self.node("Expand", self._weight(part), batch), part, axis=1)
                for part in parts[1:]
            ]
        mixed = self.node("MultiHeadAttention", *parts, num_heads=self._heads)
        return self._added(states, mixed, f"{layer}.gather")

    def fed_forward(self, states: str, layer: int) -> str:
        wide = self.node("Gelu", self._projected(states, f"{layer}.widen"))
        return self._added(states, wide, f"{layer}.narrow")

    def averaged(self, states: str) -> str:
        # ReduceMean adds in an order that depends on the size of the batch.
        running = self.node("CumSum", states, self._constant(1))
        total = self.node("Gather", running, self._constant([-1]), axis=1)
        length = self.node("Shape", states, start=1, end=2)
        return self.node("Div", total, self.node("Cast", length, to=TensorProto.FLOAT))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        domain = RUNTIME_DOMAIN if operator in RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def serialised(self, ids: str, output: str) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "steps",
            [helper.make_tensor_value_info(ids, TensorProto.INT64, ["texts", "tokens"])],
            [
                helper.make_tensor_value_info(
                    output, TensorProto.FLOAT, ["texts", "vectors", "width"]
                )
            ],
            self._constants,
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        return bytes(model.SerializeToString())

    def _added(self, states: str, inner: str, name: str) -> str:
        return self._normalised(states, self._projected(inner, name), name)

    def _normalised(self, one: str, other: str, name: str) -> str:
        gain, shift = self._weight(f"{name}.gain"), self._weight(f"{name}.shift")
        total = self.node("Add", one, other)
        return self.node(
            "LayerNormalization", total, gain, shift, epsilon=epsilon(self.is_cut_short)
        )

    def _projected(self, states: str, name: str) -> str:
        if f"{name}.range" not in self._weights:
            product = self.node("MatMul", states, self._weight(name))
            return self.node("Add", product, self._weight(f"{name}.bias"))
        # A few inputs are far larger than the rest. The matrix takes over half of that difference
        # (Xiao et al. 2023), so that one scale suits them all.
        ranges = self._weights[f"{name}.range"]
        spread = np.sqrt(np.abs(ranges).max(axis=0).clip(MIN_SPREAD))
        low, high = (ranges / spread).min(), (ranges / spread).max()
        step = (high - low) / 255
        scale, zero = self._constant(np.float32(step)), self._constant(np.uint8(round(-low / step)))
        matrix, scales = in_8_bits(self._weights[name] * spread[:, None], 0, WEIGHT_LIMIT)
        states = self.node("Mul", states, self._constant(1 / spread))
        return self.node(
            "MatMulIntegerToFloat",
            self.node("QuantizeLinear", states, scale, zero),
            self._constant(matrix),
            scale,
            self._constant(scales[0]),
            zero,
            "",
            self._weight(f"{name}.bias"),
        )

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name])

    def _constant(self, values: ArrayLike) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
