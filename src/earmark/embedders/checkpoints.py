"""Read the tensors of a PyTorch checkpoint without PyTorch, running no code from the file."""

import io
import zipfile
from operator import index
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from earmark.embedders.pickles import STORAGE_TYPES, TensorView, Unpickler
from earmark.errors import EarmarkError

Weights = dict[str, NDArray[np.float32]]

MAX_BYTES = 2**31
MAX_LIST_BYTES = 2**27  # of the pickle that lists the tensors
LEGACY_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


def read_checkpoint(path: Path) -> Weights:
    """The named tensors of a `torch.save` file, in the zip format or the one before PyTorch 1.6."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 30} GB")
        with path.open("rb") as file:
            return _read_legacy(file) if LEGACY_MAGIC in file.read(32) else _read_zip(file)
    except Exception as error:  # a damaged pickle or zip can raise nearly anything
        cause = error if type(error) is ValueError else "it is damaged, cut short or some other kind of file"
        raise EarmarkError(
            f"Cannot read {path} as a PyTorch checkpoint: {cause}. "
            "Download it again, or save it with torch.save(model.state_dict(), path)."
        ) from error


def _read_zip(file: BinaryIO) -> Weights:
    with zipfile.ZipFile(file) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
        if entries["data.pkl"].compress_size > MAX_LIST_BYTES:
            raise ValueError("its list of tensors is too long")
        stored = sum(entry.compress_size for entry in entries.values())
        if stored > file.seek(0, io.SEEK_END) or any(entry.compress_type for entry in entries.values()):
            raise ValueError("it is damaged, or has been compressed")  # so reading it has no bound
        contents = Unpickler(io.BytesIO(archive.read(entries["data.pkl"])))
        views = _state_dict(contents.load())
        storages = {
            key: np.frombuffer(archive.read(entries[f"data/{key}"]), dtype)
            for key, dtype in contents.dtypes.items()
        }
        return _arrays(views, storages)


def _read_legacy(file: BinaryIO) -> Weights:
    """Five pickles (magic, version, system, contents, storage keys), then each storage after its length."""
    file.seek(0)
    content = file.read()
    stream = io.BytesIO(content[:MAX_LIST_BYTES])
    *_, contents, keys = (Unpickler(stream) for _ in range(5))
    views, position, storages = _state_dict(contents.load()), stream.tell(), {}
    for key in keys.load():
        count = int.from_bytes(content[position : position + 8], "little")
        storages[key] = np.frombuffer(content, contents.dtypes[key], count, position + 8)
        position += 8 + storages[key].nbytes
    return _arrays(views, storages)


def _state_dict(saved: object) -> dict[str, TensorView]:
    """Training scripts often put it under a key, and a parallel wrapper adds a prefix to its names."""
    if isinstance(saved, dict):
        for tensors in (saved.get("model"), saved.get("state_dict"), saved):
            if isinstance(tensors, dict) and any(isinstance(view, TensorView) for view in tensors.values()):
                return {k.removeprefix("module."): v for k, v in tensors.items() if isinstance(v, TensorView)}
    raise ValueError("it holds no state dict")


def _arrays(views: dict[str, TensorView], storages: dict[str, NDArray[Any]]) -> Weights:
    arrays = {name: _strided(view, storages[view.storage]) for name, view in views.items()}
    if sum(array.size for array in arrays.values()) > 4 * sum(storage.size for storage in storages.values()):
        raise ValueError("its tensors are far larger than their data")
    return {name: _as_float32(array) for name, array in arrays.items()}


def _strided(view: TensorView, storage: NDArray[Any]) -> NDArray[Any]:
    offset, shape, strides = index(view.offset), [*map(index, view.shape)], [*map(index, view.strides)]
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if min(offset, 0, *shape, *strides) < 0 or (all(shape) and last >= len(storage)):
        raise ValueError("a tensor reaches outside its data")
    return np.lib.stride_tricks.as_strided(storage[offset:], shape, [n * storage.itemsize for n in strides])


def _as_float32(array: NDArray[Any]) -> NDArray[np.float32]:
    if array.dtype == STORAGE_TYPES["BFloat16Storage"]:  # the upper half of a float32
        array = np.asarray(array.astype(np.uint32) << 16).view(np.float32)
    with np.errstate(all="ignore"):
        return array.astype(np.float32, order="C")
