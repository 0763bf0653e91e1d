"""The guard as part of an ONNX graph, and back. `learning.guard` explains each step."""

import numpy as np
import onnx
from onnx import numpy_helper

from earmark.embedders.graph import FLOAT, Graph, Tensor
from earmark.learning.guard import Guard, contrast
from earmark.learning.guard.rule import SHORTEST_BACKGROUND
from earmark.learning.pool import Flags, Floats

UNKNOWN_FACTOR = 0.001  # what the probabilities of an unknown window add up to
_FLAT = 1e-4  # the span of 16-bit dither, with room for a resampler's ripple
_EDGE = 50  # a resampler rings in the first and last fiftieth of a window


def guarded(guard: Guard, part: str, vectors: Tensor, scores: Tensor, dead: Tensor) -> Tensor:
    """`Guard.judge` on one recording's windows. An unknown window's scores are scaled to almost nothing."""
    graph = vectors.graph
    arrays = {name: _named(graph, f"{part}:{name}", values) for name, values in guard.to_arrays().items()}
    strange = dead * 0.0 if guard.novelty is None else _strange(guard, arrays, vectors) * _not(dead)

    cosines, matches = _match(guard, arrays, vectors)
    counts, sizes = _span_sums(strange)
    sure = matches * _at_least(cosines, contrast.SURE_COSINE) * arrays["contrast.distinct"]
    sure = sure * _at_least(counts, sizes) * _at_least(sizes, float(SHORTEST_BACKGROUND))
    if guard.exclusive:
        found, best = sure.max(1, keep=True), (sure * cosines).op("Hardmax", axis=1)
        scores = _where(found, (scores + best * 2.0) / 3.0, scores)
        unknown = strange * _not(found) + dead
        scores = _where(unknown, scores * UNKNOWN_FACTOR, scores)
        if not guard.silent.any():
            return scores
    else:
        scores = (scores * matches.op("Max", _not(strange))).op("Max", sure * arrays["thresholds"])
    return _where(dead, arrays["silent"], scores)


def guard_in(model: onnx.ModelProto, part: str, *, exclusive: bool) -> Guard:
    """The guard that `guarded` put in this model as `part`."""
    own = (each for each in model.graph.initializer if each.name.startswith(f"{part}:"))
    arrays = {each.name.removeprefix(f"{part}:"): numpy_helper.to_array(each) for each in own}
    return Guard.from_arrays(arrays, exclusive=exclusive)


def are_flat(windows: Floats) -> Flags:
    """Which rows of samples are silence or a flat line, as the graph judges that after resampling."""
    edge = windows.shape[1] // _EDGE
    flat: Flags = np.ptp(windows[:, edge : windows.shape[1] - edge], axis=1) < _FLAT
    return flat


def flat_windows(waveform: Tensor) -> Tensor:
    """`are_flat` in a graph: a column of 1 and 0."""
    edge = waveform.length(1) / _EDGE
    inner = waveform.op("Slice", edge, waveform.length(1) - edge, [1])
    return _not(_at_least(inner.max(1, keep=True) - inner.op("ReduceMin", [1]), _FLAT))


def _strange(guard: Guard, arrays: dict[str, Tensor], vectors: Tensor) -> Tensor:
    assert guard.novelty is not None
    _, centre_squares = guard.novelty.whitened_centres()
    axes, damping, centres = (arrays[f"novelty.{name}"] for name in ("axes", "damping", "centres"))
    points = (vectors - arrays["novelty.origin"]) * arrays["novelty.scale"]
    along = points @ axes
    squares = (_sum(points * points) - _sum(along * along * damping)).op("Max", 1e-6)
    products = points @ centres.transpose(1, 0) - (along * damping) @ (centres @ axes).transpose(1, 0)
    reaches = arrays["novelty.reaches"]
    distances = ((squares - products * 2.0 + centre_squares) / (reaches * reaches)).op("ReduceMin", [1])
    chords = (products / (squares * centre_squares).op("Sqrt")).max(1, keep=True) * -2.0 + 2.0
    measures = vectors.graph.join([distances, chords]).op("Max", 1e-6).op("Log") * 0.5
    novelty = ((measures - arrays["novelty.medians"]) / arrays["novelty.margins"]).max(1, keep=True)
    return novelty.op("Greater", 1.0).op("Cast", to=FLOAT)


def _match(guard: Guard, arrays: dict[str, Tensor], vectors: Tensor) -> tuple[Tensor, Tensor]:
    points = (vectors - arrays["contrast.usual"]) * arrays["contrast.scale"]
    sums, sizes = _span_sums(points)
    differences = points - (sums - points) / (sizes - 1.0).op("Max", 1.0)
    products = differences @ arrays["contrast.templates"]
    lengths = np.linalg.norm(guard.contrast.templates, axis=0) + 1e-6
    cosines = products / lengths / (_sum(differences * differences).op("Sqrt") + 1e-6)
    risen = _at_least(products, contrast.LEAST_RISE * np.square(lengths))
    return cosines, _at_least(cosines, arrays["contrast.cosines"]) * risen


def _span_sums(values: Tensor) -> tuple[Tensor, Tensor]:
    count = values.length(0)
    ends = values.graph.op("Range", 0, count.op("Squeeze"), 1) + 1
    starts, stops = (ends - contrast.SPAN).op("Max", 0), ends.op("Max", contrast.SPAN).op("Min", count)
    totals = values.op("Cast", to=onnx.TensorProto.DOUBLE).op("CumSum", 0).op("Pad", [1, 0, 0, 0])
    sums = totals.op("Gather", stops) - totals.op("Gather", starts)
    return sums.op("Cast", to=FLOAT), (stops - starts).op("Cast", to=FLOAT).reshape(-1, 1)


def _named(graph: Graph, name: str, values: np.ndarray) -> Tensor:
    graph.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
    return Tensor(graph, name)


def _sum(values: Tensor) -> Tensor:
    return values.op("ReduceSum", [1])


def _at_least(values: Tensor, least: Tensor | np.ndarray | float) -> Tensor:
    """1 where that is so, and 0 elsewhere. All the flags here are such numbers."""
    return values.op("GreaterOrEqual", least).op("Cast", to=FLOAT)


def _not(flags: Tensor) -> Tensor:
    return flags * -1.0 + 1.0


def _where(flags: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    return flags * then + _not(flags) * otherwise
