"""The default classifier as an ONNX graph."""

import numpy as np
import onnx
from onnx import numpy_helper, parser

from earmark.learning.default import context
from earmark.learning.pool import Floats

_TEXT = """
<ir_version: 8, opset_import: ["": 17]>
classifier (float[windows, {width}] vectors) => (float[windows, {classes}] probabilities) {{
    offsets = Sub(vectors, centre)
    scores = MatMul(offsets, weights)
    by_class = Transpose(scores)
    series = Unsqueeze(by_class, channel_axis)
    shape = Shape(series)
    ones = ConstantOfShape <value = float[1] {{1}}> (shape)
    totals = Conv <pads = [{reach}, {reach}]> (series, taps)
    counts = Conv <pads = [{reach}, {reach}]> (ones, taps, shrinkage)
    means = Div(totals, counts)
    flat = Squeeze(means, channel_axis)
    backgrounds = Transpose(flat)
    taken = Mul(backgrounds, share)
    clear = Sub(scores, taken)
    logits = Add(clear, intercepts)
    probabilities = {squash}(logits)
}}
"""


def to_onnx(
    centre: Floats, weights: Floats, intercepts: Floats, background: float, *, exclusive: bool
) -> onnx.ModelProto:
    width, classes = weights.shape
    squash = "Softmax" if exclusive else "Sigmoid"
    model = parser.parse_model(_TEXT.format(width=width, classes=classes, reach=context.REACH, squash=squash))
    taps = np.isin(np.arange(-context.REACH, context.REACH + 1), context.OFFSETS)
    numbers = {
        "centre": centre,
        "weights": weights,
        "intercepts": intercepts,
        "share": background,
        "taps": taps[None, None],
        "shrinkage": [context.SHRINKAGE],
    }
    constants = {name: np.asarray(value, np.float32) for name, value in numbers.items()}
    for name, value in (constants | {"channel_axis": np.array([1], np.int64)}).items():
        model.graph.initializer.append(numpy_helper.from_array(value, name))
    return model
