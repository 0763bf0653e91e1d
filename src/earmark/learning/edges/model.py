"""What is learned about the edges of each class: a few hundred numbers, and no audio."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

BANDS = 64

_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]
_Share = Annotated[float, Field(gt=0, le=1)]
_Frames = Annotated[int, Field(ge=1, le=10**9)]
_USUAL_SHARE = 0.1  # of the top band's weight, from which a band counts as one of the class's


class CallProfile(BaseModel):
    """How one class looks in a spectrogram. With no arguments, it is any sound that stands out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    steady: bool = False  # it fills its windows, like rain, and is not a series of calls
    band_weights: tuple[_Share, ...] = Field(default=(1.0,) * BANDS, min_length=BANDS, max_length=BANDS)
    frame_weights: tuple[_Weight, ...] | None = Field(default=None, min_length=BANDS, max_length=BANDS)
    frame_bias: _Weight = 0.0  # with those weights, a logistic model of whether a frame holds the class
    lengths: tuple[_Frames, ...] = Field(default=(), max_length=1000)  # of its calls, in frames

    @cached_property
    def fingerprint(self) -> str:
        """The same for equal profiles, in any process."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @property
    def usual_bands(self) -> range:
        """From the lowest to the highest band in which the class is heard."""
        weights = np.array(self.band_weights)
        heard = np.flatnonzero(weights >= _USUAL_SHARE * weights.max())
        return range(heard[0], heard[-1] + 1)

    def shares(self, bands: int) -> NDArray[np.float32]:
        """The weights of the lowest so many bands, adding up to 1."""
        weights = np.array(self.band_weights[:bands], np.float32)
        return np.asarray(weights / weights.sum())


_ANY_SOUND = CallProfile()
_PROFILES = TypeAdapter(list[CallProfile | None])


@dataclass(frozen=True)
class EdgeModel:
    """A profile for each class. A class with none has the edges of its windows.

    >>> model = EdgeModel([CallProfile(steady=True), None])
    >>> EdgeModel.from_json(model.to_json()) == model
    True
    """

    profiles: Sequence[CallProfile | None]

    def profile(self, label: int) -> CallProfile | None:
        """The profile of the class at this position, if there is one."""
        return self.profiles[label] if label < len(self.profiles) else None

    def heard_as(self, label: int) -> CallProfile:
        """The profile to measure a label's events by: with none of its own, any sound that stands out."""
        return self.profile(label) or _ANY_SOUND

    @property
    def fingerprints(self) -> set[str]:
        """Those of all that `heard_as` gives."""
        return {self.heard_as(label).fingerprint for label in range(len(self.profiles) + 1)}

    def to_json(self) -> dict[str, Any]:
        """Plain values, for `json.dumps`."""
        return {"profiles": _PROFILES.dump_python(list(self.profiles), mode="json")}

    @classmethod
    def from_json(cls, saved: Any) -> Self:
        """Read what `to_json` gave. Anything else raises `ValueError`."""
        return cls(_PROFILES.validate_python(saved.get("profiles") if isinstance(saved, dict) else None))
