"""An agent's networks as an ONNX model."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

_OPSET = helper.make_opsetid("", 17)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Adds a node, and returns the name of its output. An input is such a name, or an array."""
        names = [it if isinstance(it, str) else self._constant(it) for it in inputs]
        name = name or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def model(terms: list[dict[str, Any]], first_action: int) -> ModelProto:
    """From `states` to `actions`, and to `values`, which are the sum of the `terms`."""
    node = _Graph()
    states = node("Cast", "states", to=TensorProto.DOUBLE)
    total, *others = (_term(node, states, term) for term in terms)
    for other in others:
        total = node("Add", total, other)
    node("Add", node("ArgMax", total, axis=1, keepdims=0), np.int64(first_action), name="actions")
    node("Cast", total, to=TensorProto.FLOAT, name="values")

    state_dim, actions = len(terms[0]["inputs"]), len(terms[0]["layers"][-1][0])
    inputs = [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["n", state_dim])]
    outputs = [
        helper.make_tensor_value_info("actions", TensorProto.INT64, ["n"]),
        helper.make_tensor_value_info("values", TensorProto.FLOAT, ["n", actions]),
    ]
    graph = helper.make_graph(node.nodes, "agent", inputs, outputs, node.constants)
    return helper.make_model_gen_version(graph, opset_imports=[_OPSET], producer_name="demoshape")


def _term(node: _Graph, states: str, term: dict[str, Any]) -> str:
    layers = [np.array(layer, np.float32) for layer in term["layers"]]
    signal = _inputs(node, states, term["inputs"])
    for at, layer in enumerate(layers, 1):
        signal = node("Gemm", signal, layer[:-1], layer[-1])
        if at < len(layers):
            ones = np.ones_like(layer[-1])
            signal = node("Relu", node("LayerNormalization", signal, ones, epsilon=term["epsilon"]))
    if term["softmax"]:
        signal = node("Softmax", signal)
    return node("Mul", node("Cast", signal, to=TensorProto.DOUBLE), np.float64(term["factor"]))


def _inputs(node: _Graph, states: str, readings: list[dict[str, Any]]) -> str:
    """A number is one input, standardised and cut off. A label is one input for each value."""
    columns = []
    for at, it in enumerate(readings):
        if it["kind"] == "number":
            columns.append((at, it["centre"], it["gain"], it["limit"], 1, 0, 0))
        else:
            count = it["count"]
            columns += [(at, it["first"], 0, 0, count, slot, it["on"]) for slot in range(count)]
    place, centre, gain, limit, count, slot, on = np.array(columns, np.float64).T
    offsets = node("Sub", node("Gather", states, place.astype(np.int64), axis=1), centre)
    inputs = node("Min", node("Max", node("Mul", offsets, gain), -limit), limit)
    if on.any():
        slots = node("Mod", node("Cast", offsets, to=TensorProto.INT64), count.astype(np.int64))
        is_on = node("Cast", node("Equal", slots, slot.astype(np.int64)), to=TensorProto.DOUBLE)
        inputs = node("Add", inputs, node("Mul", is_on, on))
    return node("Cast", inputs, to=TensorProto.FLOAT)
