"""The default classifier as an ONNX graph."""

import numpy as np
import onnx
from onnx import numpy_helper, parser

from earmark.learning.pool import Floats

_TEXT = """
<ir_version: 8, opset_import: ["": 17]>
classifier (float[windows, {width}] vectors) => (float[windows, {classes}] probabilities) {{
    offsets = Sub(vectors, centre)
    scores = MatMul(offsets, weights)
    logits = Add(scores, intercepts)
    probabilities = {squash}(logits)
}}
"""


def to_onnx(centre: Floats, weights: Floats, intercepts: Floats, *, exclusive: bool) -> onnx.ModelProto:
    """A graph from "vectors" to "probabilities"."""
    width, classes = weights.shape
    squash = "Softmax" if exclusive else "Sigmoid"
    model = parser.parse_model(_TEXT.format(width=width, classes=classes, squash=squash))
    for name, value in {"centre": centre, "weights": weights, "intercepts": intercepts}.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
    return model
