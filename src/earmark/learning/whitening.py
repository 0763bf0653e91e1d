"""Whitened coordinates for a pool's vectors, in which cosines and distances say how alike two windows are."""

from dataclasses import dataclass

from earmark.learning.default import emphasis
from earmark.learning.default.bands import FITTED_ROWS, Bands
from earmark.learning.default.space import Sounds, Space, lengths, unit
from earmark.learning.pool import Floats

__all__ = ["FITTED_ROWS", "Whitening", "lengths", "unit"]


@dataclass(frozen=True, eq=False)
class Whitening:
    """A linear map to at most 512 coordinates, uncorrelated on the sample, with a mean square length of 1."""

    space: Space

    @classmethod
    def fit(cls, sample: Floats, parts: tuple[int, ...] | None = None) -> "Whitening":
        """Fit to a sample of up to `FITTED_ROWS` vectors, whose parts have these widths if that is known."""
        bands = Bands.fit(sample)
        sounds = Sounds.alone(bands.project(sample - bands.centre))
        return cls(
            Space.fit(bands, sounds, emphasis.first_guess(bands, sounds, exclusive=False), exclusive=False)
        )

    def transform(self, vectors: Floats) -> Floats:
        """The coordinates of these vectors."""
        bands = self.space.bands
        return self.space.place(Sounds.alone(bands.project(vectors - bands.centre)))

    def pull_back(self, weights: Floats) -> Floats:
        """From weights on coordinates to weights on vectors that give the same scores, less a constant."""
        return self.space.pull_back(weights)
