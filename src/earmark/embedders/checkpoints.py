"""Read the tensors of a PyTorch checkpoint without PyTorch, running no code from the file."""

import io
import math
import pickle
import pickletools
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError

Weights = dict[str, NDArray[np.float32]]

MAX_BYTES = 2**31  # of the file, and of its tensors once unpacked
MAX_INDEX_BYTES = 2**27  # of the pickle that lists the tensors
MAX_INDEX_STEPS = 1_000_000
LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
STORAGE_TYPES = {
    "FloatStorage": "<f4", "DoubleStorage": "<f8", "HalfStorage": "<f2", "LongStorage": "<i8",
    "IntStorage": "<i4", "ShortStorage": "<i2", "CharStorage": "i1", "ByteStorage": "u1", "BoolStorage": "u1",
}  # fmt: skip


def read_checkpoint(path: Path) -> Weights:
    """The named tensors of a `torch.save` file, in the zip format or the one before PyTorch 1.6."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 30} GB")
        with path.open("rb") as file:
            is_zip = file.read(2) == b"PK"
            file.seek(0)
            return _read_zip(file) if is_zip else _read_legacy(file)
    except Exception as error:  # a damaged pickle or zip can raise nearly anything
        raise EarmarkError(
            f"Cannot read {path} as a PyTorch checkpoint: {error}. "
            "Download it again, or save it with torch.save(model.state_dict(), path)."
        ) from error


@dataclass(frozen=True, slots=True)
class _Storage:
    key: str
    dtype: str


@dataclass(frozen=True, slots=True)
class _View:
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def array(self, raw: bytes) -> NDArray[np.float32]:
        size = np.dtype(self.storage.dtype).itemsize
        strides = [stride * size for stride in self.strides]
        # NumPy refuses a view that reaches outside its buffer, unless that is empty.
        view: NDArray[Any] = np.ndarray(
            self.shape, self.storage.dtype, raw or b"0", self.offset * size, strides
        )
        with np.errstate(all="ignore"):
            return view.astype(np.float32, order="C")


class _Ignored:
    """Stands in for every class and function that a checkpoint names, tensors aside."""

    def __init__(self, *_: object, **__: object) -> None: ...
    def __setstate__(self, _: object) -> None: ...
    def __setitem__(self, *_: object) -> None: ...
    def append(self, _: object) -> None: ...


class _Unpickler(pickle.Unpickler):
    def __init__(self, index: bytes) -> None:
        super().__init__(io.BytesIO(index), encoding="latin1")
        self.dtypes: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        """Every answer is made anew, because a pickle may set attributes on what it is given."""
        if module == "torch" and name in STORAGE_TYPES:
            return STORAGE_TYPES[name]
        known: dict[tuple[str, str], Callable[..., object]] = {
            ("collections", "OrderedDict"): lambda items=(): OrderedDict(items),
            ("torch._utils", "_rebuild_tensor_v2"): lambda *fields: _View(*fields[:4]),
            ("torch._utils", "_rebuild_parameter"): lambda tensor, *_: tensor,
        }
        return known.get((module, name)) or type("Ignored", (_Ignored,), {})

    def persistent_load(self, identity: Any) -> _Storage:
        _, dtype, key, *_ = identity  # the rest names a device, which does not matter here
        if not isinstance(key, str) or dtype not in STORAGE_TYPES.values():
            raise ValueError("it holds a kind of tensor that Earmark does not read")
        return _Storage(key, self.dtypes.setdefault(key, dtype))


def _next_pickle(stream: io.BytesIO) -> _Unpickler:
    """Take one pickle, having checked that it cannot ask for more memory than its size warrants."""
    start = stream.tell()
    for step, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
        if step > MAX_INDEX_STEPS or (opcode.name.endswith("PUT") and int(argument or 0) > step):
            raise ValueError("its list of tensors is damaged or too long")
    return _Unpickler(bytes(stream.getbuffer()[start : stream.tell()]))


def _read_zip(file: BinaryIO) -> Weights:
    with zipfile.ZipFile(file) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
        if "data.pkl" not in entries:
            raise ValueError("it is some other zip file")
        unpacked = sum(entry.file_size for entry in entries.values())
        if unpacked > MAX_BYTES or entries["data.pkl"].file_size > MAX_INDEX_BYTES:
            raise ValueError("it is too large once unpacked")
        views = _views(_next_pickle(io.BytesIO(archive.read(entries["data.pkl"]))).load())
        keys = {view.storage.key for view in views.values()}
        return _arrays(views, {key: archive.read(entries[f"data/{key}"]) for key in keys})


def _read_legacy(file: BinaryIO) -> Weights:
    """Five pickles (magic, version, system, contents, storage keys), then each storage after its length."""
    content = file.read()
    if LEGACY_MAGIC.to_bytes(10, "little") not in content[:32]:
        raise ValueError("it is some other kind of file")
    stream = io.BytesIO(content[:MAX_INDEX_BYTES])
    *_, index, keys = (_next_pickle(stream) for _ in range(5))
    views, position, storages = _views(index.load()), stream.tell(), {}
    for key in keys.load():
        count = int.from_bytes(content[position : position + 8], "little")
        start, position = position + 8, position + 8 + count * np.dtype(index.dtypes[key]).itemsize
        if position > len(content):
            raise ValueError("it is cut short")
        storages[key] = content[start:position]
    return _arrays(views, storages)


def _views(saved: object) -> dict[str, _View]:
    """The state dict, which training scripts often put under a key, and under a parallel wrapper's prefix."""
    if isinstance(saved, dict):
        for tensors in (saved.get("model"), saved.get("state_dict"), saved):
            if isinstance(tensors, dict) and any(isinstance(view, _View) for view in tensors.values()):
                return {k.removeprefix("module."): v for k, v in tensors.items() if isinstance(v, _View)}
    raise ValueError("it holds no state dict")


def _arrays(views: dict[str, _View], storages: dict[str, bytes]) -> Weights:
    if any(len(view.shape) > 8 or min(view.shape, default=0) < 0 for view in views.values()):
        raise ValueError("a tensor's shape is damaged")
    if sum(math.prod(map(int, view.shape)) for view in views.values()) > 4 * sum(map(len, storages.values())):
        raise ValueError("its tensors are far larger than their data")
    return {name: view.array(storages[view.storage.key]) for name, view in views.items()}
