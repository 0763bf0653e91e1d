"""MaxHerding (Bae et al.): ask about the clip that adds most to the answers' kernel coverage of the pool."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.learning.method import Candidates, Query
from earmark.learning.methods.logistic import LogisticRival
from earmark.learning.methods.options import PairedRowCount, Positive
from earmark.learning.methods.views import shared, unit_vectors
from earmark.learning.pool import Flags, Floats, blocks

ONE = np.iinfo(np.uint16).max  # the kernel is held in 16 bits, where sums are exact and memory is halved


@shared
def _kernels(candidates: Candidates) -> dict[float, NDArray[np.uint16]]:
    return {}


@dataclass(eq=False, kw_only=True)
class MaxHerding(LogisticRival):
    """The kernel is `exp((cosine - 1) / width)`, a Gaussian on vectors of unit length."""

    width: Positive = 0.5
    max_rows: PairedRowCount = 15_000

    def look(self, candidates: Candidates) -> None:
        super().look(candidates)
        self.unit = unit_vectors(candidates)
        kernels = _kernels(candidates)
        if self.width not in kernels:
            kernels.clear()
            kernels[self.width] = self._whole_kernel()
        self.kernel = kernels[self.width]
        self.covered = np.zeros(len(self.unit), np.uint16)  # each candidate's likeness to its nearest answer
        self.coverage_with = self.kernel.sum(axis=1, dtype=np.int64)  # the total, were each candidate asked

    def choose(self, free: Flags, n: int, focus: int | None) -> list[Query]:
        answered = self.candidates.positions(self.answers.rows)
        elsewhere = self.scale(self.answers.vectors[answered < 0])
        likeness = np.vstack([self.kernel[answered[answered >= 0]], self._kernel(elsewhere, self.unit)])
        covered = likeness.max(axis=0, initial=0)

        def pick(free: Flags, place: int) -> list[Query]:
            self._cover(covered)
            best = self.highest(self.coverage_with, free, 1)
            np.maximum(covered, self.kernel[best[0]], out=covered)
            return self.queries(best, "Typical of sounds that no answer covers yet")

        return self.one_by_one(free, n, pick)

    def _cover(self, covered: NDArray[np.uint16]) -> None:
        changed = np.flatnonzero(covered != self.covered)
        for start, stop in blocks(0, len(changed), 64):
            rows = changed[start:stop]
            likeness = self.kernel[rows]
            self.coverage_with += np.maximum(likeness, covered[rows, None]).sum(axis=0, dtype=np.uint32)
            self.coverage_with -= np.maximum(likeness, self.covered[rows, None]).sum(axis=0, dtype=np.uint32)
        self.covered = covered.copy()

    def _kernel(self, some: Floats, others: Floats) -> NDArray[np.uint16]:
        exponents = ((some @ others.T).clip(max=1) - 1) / np.float32(self.width)
        return np.asarray(ONE * np.exp(exponents), np.uint16)

    def _whole_kernel(self) -> NDArray[np.uint16]:
        n = len(self.unit)
        kernel = np.empty((n, n), np.uint16)
        for start, stop in blocks(0, n, 512):
            kernel[start:stop, start:] = self._kernel(self.unit[start:stop], self.unit[start:])
            kernel[stop:, start:stop] = kernel[start:stop, stop:].T
        return kernel
