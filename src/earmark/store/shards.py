"""Files of encoded rows. Row numbers run on from shard to shard, and a saved row never changes."""

import mmap
import os
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.store.codec import Codec, Floats, Rows

SHARD_ROWS = 2**17
_THREAD_ROWS = 2**13
_THREADS = min(4, os.cpu_count() or 1)  # more would only wait for memory


def pieces(start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """Split a run of rows into (shard, start, stop), counted within each shard."""
    while start < stop:
        number, offset = divmod(start, SHARD_ROWS)
        count = min(stop - start, SHARD_ROWS - offset)
        yield number, offset, offset + count
        start += count


class Shards:
    def __init__(self, folder: Path, codec: Codec) -> None:
        self.folder, self.codec = folder, codec
        self._maps: dict[int, Rows] = {}
        self._unflushed: dict[int, BinaryIO] = {}

    def path(self, number: int) -> Path:
        return self.folder / f"{number:06}.shard"

    def take(self, rows: NDArray[np.int64]) -> Floats:
        numbers, offsets = np.divmod(rows, SHARD_ROWS)
        encoded = np.empty((len(rows), self.codec.row_bytes), np.int8)
        for number in np.unique(numbers).tolist():
            inside = numbers == number
            encoded[inside] = self._mapped(number, offsets[inside].max() + 1)[offsets[inside]]
        return self.codec.decode(encoded)

    def dot(self, start: int, weights: Floats, *, out: Floats) -> None:
        """Fill `out` with the rows from `start` on, times `weights`."""
        blocks = [
            self._mapped(number, high)[first : min(first + _THREAD_ROWS, high)]
            for number, low, high in pieces(start, start + len(out))
            for first in range(low, high, _THREAD_ROWS)
        ]
        with ThreadPoolExecutor(_THREADS) as threads:
            each = threads.map if len(blocks) > 1 else map
            np.concatenate([out[:0], *each(lambda rows: self.codec.dot(rows, weights), blocks)], out=out)

    def checksum(self, start: int, stop: int) -> int | None:
        """The CRC-32 of a run of rows, or None if they are not all there."""
        checksum = 0
        try:
            for number, low, high in pieces(start, stop):
                checksum = zlib.crc32(self._mapped(number, high)[low:high].data, checksum)
        except MissingRows:
            return None
        return checksum

    def write(self, start: int, rows: Rows) -> None:
        for number, low, high in pieces(start, start + len(rows)):
            if number not in self._unflushed:
                self.folder.mkdir(exist_ok=True)
                mode = "r+b" if self.path(number).exists() else "wb"
                self._unflushed[number] = self.path(number).open(mode)  # type: ignore[assignment]
            self._unflushed[number].seek(low * self.codec.row_bytes)
            self._unflushed[number].write(rows[: high - low].data)
            rows = rows[high - low :]

    def flush(self) -> list[int]:
        """Put all that was written on disk, and give the shards that it went to."""
        numbers = list(self._unflushed)
        for number in numbers:
            with self._unflushed.pop(number) as file:
                file.flush()
                os.fsync(file.fileno())
        return numbers

    def unmap(self) -> None:
        self._maps = {}

    def _mapped(self, number: int, needed: int) -> Rows:
        """A shard's rows, mapped again if it has grown."""
        rows = self._maps.get(number)
        if rows is None or len(rows) < needed:
            path, row_bytes = self.path(number), self.codec.row_bytes
            count = path.stat().st_size // row_bytes if path.exists() else 0
            if count < needed:
                raise MissingRows(f"{path} is missing or cut short. Run `earmark index` to rebuild it.")
            with path.open("rb") as file:
                mapping = mmap.mmap(file.fileno(), count * row_bytes, access=mmap.ACCESS_READ)
            rows = self._maps[number] = np.frombuffer(mapping, np.int8).reshape(count, row_bytes)
        return rows


class MissingRows(EarmarkError):
    """A shard lacks rows that the database lists."""
