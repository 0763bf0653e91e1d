"""Read the pickles inside a checkpoint as plain data. Nothing that they name is imported or called."""

import io
import pickle
import pickletools
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

MAX_STEPS = 300_000  # about forty a tensor
MAX_NESTED = 5000  # items in a tuple, counting those of the tuples within it
STORAGE_TYPES = {
    "FloatStorage": "<f4", "DoubleStorage": "<f8", "HalfStorage": "<f2", "BFloat16Storage": "<u2",
    "LongStorage": "<i8", "IntStorage": "<i4", "ShortStorage": "<i2", "CharStorage": "i1",
    "ByteStorage": "u1", "BoolStorage": "u1",
}  # fmt: skip


class TensorView:
    """Where a tensor lies in a storage, counted in numbers. The file gives these, so they may be anything."""

    def __init__(self, storage: Any, offset: Any, shape: Any, strides: Any, *_: object) -> None:
        self.storage, self.offset, self.shape, self.strides = storage, offset, shape, strides


class _Ignored:
    """Stands in for every class and function that a checkpoint names, tensors aside."""

    def __init__(self, *_: object, **__: object) -> None: ...
    def __setstate__(self, _: object) -> None: ...
    def __setitem__(self, *_: object) -> None: ...
    def append(self, _: object) -> None: ...


class Unpickler(pickle.Unpickler):
    """Takes the next pickle from a stream. After `load`, `dtypes` has the type of each storage by its key."""

    def __init__(self, stream: io.BytesIO) -> None:
        start = stream.tell()
        _check_size(stream)
        super().__init__(io.BytesIO(stream.getbuffer()[start : stream.tell()]), encoding="latin1")
        self.dtypes: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        """Every answer is made anew, because a pickle may set attributes on what it is given."""
        if module == "torch" and name in STORAGE_TYPES:
            return STORAGE_TYPES[name]
        known: dict[tuple[str, str], Callable[..., object]] = {
            ("collections", "OrderedDict"): lambda items=(): OrderedDict(items),
            ("torch._utils", "_rebuild_tensor_v2"): lambda *fields: TensorView(*fields),
            ("torch._utils", "_rebuild_parameter"): lambda tensor, *_: tensor,
        }
        return known.get((module, name)) or type("Ignored", (_Ignored,), {})

    def persistent_load(self, identity: Any) -> str:
        """Note a storage's type, and give its key in place of its numbers."""
        _, dtype, key, *_ = identity  # the rest names a device, which does not matter here
        if not isinstance(key, str) or dtype not in STORAGE_TYPES.values():
            raise ValueError("it holds a kind of tensor that Earmark does not read")
        self.dtypes.setdefault(key, dtype)
        return key


def _check_size(stream: io.BytesIO) -> None:
    """Walk one pickle, and refuse it if loading could exhaust memory, time or the stack.

    Tuples are the danger, since one used as a key is hashed to its full depth. So the walk keeps the
    pickle's stack as the number of items nested in each entry, with 0 for a mark.
    """
    stack: list[int] = []
    memo: dict[object, int] = {}
    for step, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
        name, before = opcode.name, opcode.stack_before
        if name.endswith("PUT") or name == "MEMOIZE":
            slot = len(memo) if argument is None else int(argument)
            if slot > step:
                raise ValueError("its list of tensors is damaged")
            memo[slot] = stack[-1]
        elif name.endswith("GET") or name == "DUP":
            stack.append(stack[-1] if argument is None else memo[argument])
        else:
            marked = pickletools.markobject in before
            taken = list(iter(stack.pop, 0)) if marked else []
            taken += [stack.pop() for _ in before[: before.index(pickletools.markobject) if marked else None]]
            nested = 1 + sum(taken) if name.startswith("TUPLE") else max([1, *taken])
            stack += [0 if name == "MARK" else nested for _ in opcode.stack_after]
            if nested > MAX_NESTED or step > MAX_STEPS:
                raise ValueError("its list of tensors is too long or too deeply nested")
