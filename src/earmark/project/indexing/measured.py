"""What indexing learns of a recording's samples besides its vectors: its faults, and checksums."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio import AudioStretch, Fault, Faults
from earmark.store import Recording
from earmark.store.recordings import FaultSpan

_TOUCHING_S = 1e-5


class Measured(NamedTuple):
    """Of consecutive windows of one recording."""

    spans: Sequence[FaultSpan]
    checksums: bytes  # four for each window
    end_s: float  # of the last window

    @classmethod
    def nothing(cls) -> "Measured":
        return cls((), b"", 0.0)

    @classmethod
    def of(cls, stretch: AudioStretch, faults: Faults, checksums: bytes) -> "Measured":
        starts_s, ends_s = stretch.bounds()
        return cls(fault_spans(starts_s, ends_s, faults), checksums, float(ends_s[-1]))

    @classmethod
    def joined(cls, parts: Sequence["Measured"]) -> "Measured":
        spans = _merged(chain.from_iterable(part.spans for part in parts))
        return cls(spans, b"".join(part.checksums for part in parts), parts[-1].end_s)


def fault_spans(
    starts_s: NDArray[np.float64], ends_s: NDArray[np.float64], faults: Faults
) -> list[FaultSpan]:
    """The stretches of time that consecutive windows with one fault cover.

    >>> fault_spans(np.arange(4.0), np.arange(4.0) + 1, np.uint8([0, 1, 1, 3]))[0]
    FaultSpan(start_s=1.0, end_s=3.0, kind='silence')
    """
    if not faults.any():
        return []
    firsts = np.flatnonzero(np.diff(faults.astype(int), prepend=-1))
    lasts = np.append(firsts[1:], len(faults)) - 1
    return _merged(
        FaultSpan(float(starts_s[first]), float(ends_s[last]), Fault(faults[first]).words)
        for first, last in zip(firsts, lasts, strict=True)
        if faults[first]
    )


def with_faults(recording: Recording, spans: Iterable[FaultSpan]) -> Recording:
    """The recording with these faults, which are in order of time, in place of any that it had."""
    return recording._replace(faults=json.dumps(_merged(spans), separators=(",", ":")))


def _merged(spans: Iterable[FaultSpan]) -> list[FaultSpan]:
    """Join spans of one kind that touch. Where two kinds overlap, clipping gives way, or else the later."""
    merged: list[FaultSpan] = []
    for span in spans:
        last = merged[-1] if merged else None
        if last is None or span.start_s > last.end_s + _TOUCHING_S:
            merged.append(span)
        elif span.kind == last.kind:
            merged[-1] = last._replace(end_s=span.end_s)
        elif last.kind == Fault.CLIPPING.words:
            merged[-1:] = [last._replace(end_s=max(last.start_s, span.start_s)), span]
        else:
            merged.append(span._replace(start_s=last.end_s))
    return [span for span in merged if span.start_s < span.end_s]
