"""Write an ONNX graph as arithmetic on tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

OPSET = 18
IR_VERSION = 9
END = np.iinfo(np.int64).max  # of a slice
FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64
Operand: TypeAlias = "Tensor | ArrayLike"
Shape = Sequence[int | str]


@dataclass
class Graph:
    """The nodes made so far. Names start with the graph's own, so that graphs can be joined."""

    name: str
    inputs: list[onnx.ValueInfoProto] = field(default_factory=list)
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)
    opsets: dict[str, int] = field(default_factory=lambda: {"": OPSET})
    functions: list[onnx.FunctionProto] = field(default_factory=list)
    boundaries: list[onnx.ValueInfoProto] = field(default_factory=list)

    def input(self, name: str, shape: Shape, kind: int = FLOAT) -> "Tensor":
        """Declare an input. An axis that is named may have any length."""
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return Tensor(self, name)

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> "Tensor":
        """Add a node. Whole numbers among its operands become int64 constants, and others float32."""
        names = [(x if isinstance(x, Tensor) else self.constant(x)).name for x in operands]
        output = f"{self.name}/{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return Tensor(self, output)

    def constant(self, values: ArrayLike) -> "Tensor":
        """Add a constant: int64 if its numbers are whole, and otherwise float32."""
        array = np.asarray(values)
        array = array.astype(np.int64 if array.dtype.kind in "iu" else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"{self.name}/constant{len(self.constants)}"))
        return Tensor(self, self.constants[-1].name)

    def join(self, tensors: Sequence[Operand], axis: int = 1) -> "Tensor":
        """Concatenate tensors along an axis."""
        return self.op("Concat", *tensors, axis=axis)

    def include(self, model: onnx.ModelProto, source: "Tensor", part: str) -> "Tensor":
        """Apply a model of one input and one output to `source`, so that `excerpt` can recover it."""
        if any(not opset.domain and opset.version < OPSET for opset in model.opset_import):
            model = onnx.version_converter.convert_version(model, OPSET)
        for opset in model.opset_import:
            self.opsets[opset.domain] = max(opset.version, self.opsets.get(opset.domain, 0))
        inner = onnx.compose.add_prefix_graph(model.graph, f"{part}:")
        self.nodes += [helper.make_node("Identity", [source.name], [inner.input[0].name]), *inner.node]
        self.constants += inner.initializer
        self.functions += model.functions
        self.boundaries += [inner.input[0], inner.output[0]]
        return Tensor(self, inner.output[0].name)


def excerpt(model: onnx.ModelProto, graph: onnx.GraphProto, part: str) -> bytes:
    """The serialised model that was included as `part` in `graph`, which is or lies within `model`'s."""
    source, result = (value for value in graph.value_info if value.name.startswith(f"{part}:"))
    _, *nodes = (node for node in graph.node if any(name.startswith(f"{part}:") for name in node.output))
    constants = [constant for constant in graph.initializer if constant.name.startswith(f"{part}:")]
    alone = helper.make_model(
        helper.make_graph(nodes, part, [source], [result], constants),
        opset_imports=model.opset_import,
        functions=model.functions,
        ir_version=model.ir_version,
    )
    return serialised(alone)


def serialised(message: onnx.ModelProto | onnx.GraphProto) -> bytes:
    """The bytes of a model or graph, which are the same every time."""
    content: bytes = message.SerializeToString(deterministic=True)
    return content


@dataclass(frozen=True)
class Tensor:
    """One value in a graph."""

    graph: Graph
    name: str
    __array_ufunc__ = None  # so that `array @ tensor` comes here

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> "Tensor":
        """Add a node whose first operand is this tensor."""
        return self.graph.op(kind, self, *operands, **attributes)

    def __add__(self, other: Operand) -> "Tensor":
        return self.op("Add", other)

    def __sub__(self, other: Operand) -> "Tensor":
        return self.op("Sub", other)

    def __mul__(self, other: Operand) -> "Tensor":
        return self.op("Mul", other)

    def __truediv__(self, other: Operand) -> "Tensor":
        return self.op("Div", other)

    def __matmul__(self, other: Operand) -> "Tensor":
        return self.op("MatMul", other)

    def __rmatmul__(self, other: ArrayLike) -> "Tensor":
        return self.graph.op("MatMul", other, self)

    def cut(self, axis: int, start: int = 0, stop: "int | Tensor" = END) -> "Tensor":
        """The slice `start:stop` of one axis."""
        return self.op("Slice", [start], stop if isinstance(stop, Tensor) else [stop], [axis])

    def length(self, axis: int) -> "Tensor":
        """The length of one axis, as a tensor of one number."""
        return self.op("Shape", start=axis, end=axis + 1)

    def reshape(self, *shape: "int | Tensor") -> "Tensor":
        """0 keeps an axis as it is, and -1 takes what is left."""
        sizes = [size for size in shape if isinstance(size, int)]
        if len(sizes) == len(shape):
            return self.op("Reshape", sizes)
        return self.op("Reshape", self.graph.join([[x] if isinstance(x, int) else x for x in shape], 0))

    def transpose(self, *order: int) -> "Tensor":
        """The axes in a new order."""
        return self.op("Transpose", perm=order)

    def mean(self, *axes: int, keep: bool = False) -> "Tensor":
        """The mean over some axes, which stay with a length of one if `keep` is set."""
        return self.op("ReduceMean", axes, keepdims=int(keep))

    def max(self, *axes: int, keep: bool = False) -> "Tensor":
        """The maximum over some axes, as for `mean`."""
        return self.op("ReduceMax", axes, keepdims=int(keep))

    def dense(self, weight: NDArray[Any], bias: NDArray[Any]) -> "Tensor":
        """A linear layer, whose weight is outputs by inputs."""
        return self @ weight.T + bias

    def conv(self, weight: NDArray[Any], bias: NDArray[Any], stride: int = 1, groups: int = 1) -> "Tensor":
        """A convolution padded by half its kernel."""
        halves = [size // 2 for size in weight.shape[2:]]
        return self.op("Conv", weight, bias, strides=[stride] * len(halves), pads=halves * 2, group=groups)

    def model(self, name: str, shape: Shape) -> onnx.ModelProto:
        """The graph with this tensor as its output."""
        graph = self.graph
        nodes = [*graph.nodes, helper.make_node("Identity", [self.name], [name])]
        output = helper.make_tensor_value_info(name, FLOAT, shape)
        return helper.make_model(
            helper.make_graph(
                nodes, graph.name, graph.inputs, [output], graph.constants, value_info=graph.boundaries
            ),
            opset_imports=[helper.make_opsetid(*opset) for opset in graph.opsets.items()],
            functions=graph.functions,
            ir_version=IR_VERSION,
            producer_name="earmark",
        )
