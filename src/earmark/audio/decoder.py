"""What the two decoders have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
SeekTable = NDArray[np.int64]  # rows of (timestamp, byte offset), for a stream that has no index of its own

BLOCK_SAMPLES = 1 << 18  # decoded at a time, over all channels
_LOUDEST = 1e6  # far above full scale, and far below what would overflow a spectrum


class Decoder(ABC):
    """An open recording. A frame is one sample from each channel."""

    path: Path
    rate_hz: int
    channels: int
    claimed_frames: int  # by the header; 0 if it doesn't say
    rough_frames: int  # the claim, or else a guess from the file's size
    padding_frames = 0  # by which the claim may exceed the audio, as an encoder pads it to whole packets
    is_fingerprint_whole = False  # whether every fingerprint is of all the audio
    comment: str = ""
    seek_table: SeekTable | None = None

    @abstractmethod
    def blocks(self, start: int, stop: int) -> Iterator[Samples]:
        """Give finite samples, frames by channels, from `start` until `stop` or the end of the audio."""

    @abstractmethod
    def count_frames(self) -> int:
        """The number of frames that are really there."""

    @abstractmethod
    def fingerprint(self, *, whole: bool = False) -> str:
        """Identify the audio, whatever its name and tags. Only `whole` is sure to tell two apart."""

    @abstractmethod
    def end_at(self, frame: int) -> None:
        """From now on, count and fingerprint only the audio before about this frame."""

    @abstractmethod
    def close(self) -> None:
        """Release the decoder. The file stays open."""


def finite(samples: Samples) -> Samples:
    """Silence the NaN and infinite samples that a float file can hold."""
    if samples.size and not (samples.min() >= -_LOUDEST and samples.max() <= _LOUDEST):
        return np.nan_to_num(samples, nan=0, posinf=0, neginf=0).clip(-_LOUDEST, _LOUDEST)
    return samples
