"""Read a TensorFlow Lite file as a list of steps, and write its convolutional layers as an ONNX graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite  # type: ignore[import-untyped]

from earmark.embedders.filters import Array
from earmark.embedders.graph import Tensor

_NUMBER_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.INT32: "<i4"}
_OPTION_TYPES = {
    "CONV_2D": tflite.Conv2DOptions,
    "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions,
    "AVERAGE_POOL_2D": tflite.Pool2DOptions,
    "MAX_POOL_2D": tflite.Pool2DOptions,
    "ADD": tflite.AddOptions,
    "MUL": tflite.MulOptions,
}
_ONLY_SHAPES = {
    "SHAPE",
    "STRIDED_SLICE",
    "PACK",
}  # they compute where to put a mean, which ONNX keeps in place
_CHANNELS_FIRST = [0, 3, 1, 2]


@dataclass(frozen=True)
class LiteStep:
    """One operator. Each input is a constant, or the number of an earlier step's output."""

    kind: str
    inputs: list[Any]
    output: int
    options: Any


def read_steps(content: bytes) -> list[LiteStep]:
    """The operators of a `.tflite` file of 32-bit floats, in order. Any other file is a ValueError."""
    if not tflite.Model.ModelBufferHasIdentifier(content, 0):
        raise ValueError("it is not a TensorFlow Lite file")
    try:
        model = tflite.Model.GetRootAs(content)
        return [_step(model, index) for index in range(model.Subgraphs(0).OperatorsLength())]
    except Exception as error:  # a damaged FlatBuffer can raise nearly anything
        raise ValueError("it is damaged, cut short, or not the version with 32-bit floats (FP32)") from error


def _step(model: Any, index: int) -> LiteStep:
    operator = model.Subgraphs(0).Operators(index)
    kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
    options, table = None, operator.BuiltinOptions()
    if kind in _OPTION_TYPES and table:
        options = _OPTION_TYPES[kind]()
        options.Init(table.Bytes, table.Pos)
    inputs = [_operand(model, number) for number in operator.InputsAsNumpy().tolist() if number >= 0]
    return LiteStep(kind, inputs, operator.Outputs(0), options)


def _operand(model: Any, number: int) -> Array | int:
    tensor = model.Subgraphs(0).Tensors(number)
    data = model.Buffers(tensor.Buffer())
    if not data.DataLength():
        return number
    shape = [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]
    values: Array = data.DataAsNumpy().view(_NUMBER_TYPES[tensor.Type()]).reshape(shape)
    return values


def translate(steps: Sequence[LiteStep], image: Tensor) -> Tensor:
    """Apply the steps to `image`, which has its channels first where TensorFlow has them last."""
    values = {steps[0].inputs[0]: image}
    for step in steps:
        if step.kind in _ONLY_SHAPES:
            continue
        if step.kind not in _LAYERS:
            raise ValueError(f"it has a layer that Earmark does not read ({step.kind})")
        operands = [values.get(each) if isinstance(each, int) else each for each in step.inputs]
        values[step.output] = _activated(_LAYERS[step.kind](step.options, *operands), step.options)
    return values[steps[-1].output]


def _activated(x: Tensor, options: Any) -> Tensor:
    activation = options.FusedActivationFunction() if options else tflite.ActivationFunctionType.NONE
    if activation == tflite.ActivationFunctionType.NONE:
        return x
    if activation == tflite.ActivationFunctionType.RELU:
        return x.op("Relu")
    raise ValueError("it has an activation that Earmark does not read")


def _sliding(options: Any) -> dict[str, Any]:
    padding = "SAME_UPPER" if options.Padding() == tflite.Padding.SAME else "NOTSET"
    return {"strides": [options.StrideH(), options.StrideW()], "auto_pad": padding}


def _convolution(options: Any, x: Tensor, weight: Array, bias: Array) -> Tensor:
    return x.op("Conv", weight.transpose(_CHANNELS_FIRST), bias, **_sliding(options))


def _depthwise(options: Any, x: Tensor, weight: Array, bias: Array) -> Tensor:
    return x.op("Conv", weight.transpose(3, 0, 1, 2), bias, group=len(bias), **_sliding(options))


def _pooling(kind: str) -> Callable[..., Tensor]:
    def layer(options: Any, x: Tensor) -> Tensor:
        return x.op(kind, kernel_shape=[options.FilterHeight(), options.FilterWidth()], **_sliding(options))

    return layer


def _arithmetic(kind: str) -> Callable[..., Tensor]:
    def layer(_: Any, x: Tensor, other: Tensor | Array) -> Tensor:
        return x.op(kind, other if isinstance(other, Tensor) else other.reshape(1, -1, 1, 1))

    return layer


_LAYERS: dict[str, Callable[..., Tensor]] = {
    "CONV_2D": _convolution,
    "DEPTHWISE_CONV_2D": _depthwise,
    "AVERAGE_POOL_2D": _pooling("AveragePool"),
    "MAX_POOL_2D": _pooling("MaxPool"),
    "ADD": _arithmetic("Add"),
    "MUL": _arithmetic("Mul"),
    "LOGISTIC": lambda _, x: x.op("Sigmoid"),
    "CONCATENATION": lambda _, *images: images[0].graph.join(images),
    "PAD": lambda _, x, sides: x.op("Pad", np.ravel(sides[_CHANNELS_FIRST].T)),
    "MEAN": lambda _, x, axes: x.op("GlobalAveragePool"),
    "RESHAPE": lambda _, x, shape: x,
}
