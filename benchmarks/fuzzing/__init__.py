"""What a target of `benchmarks.fuzz` is, and the ways in which its files are damaged."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

MAX_BYTES = 2_000_000
_EDGES = [
    b"\0",
    b"\xff",
    b"\x7f\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\xff" * 4,
    b"\xff" * 8,
    b"\0" * 4,
    b"\x80",
]
_NUMBERS = [
    b"0",
    b"-1",
    b"1e308",
    b"1e999",
    b"nan",
    b"inf",
    b"1,234",
    b"4294967296",
    b"9" * 5000,
    b"1e-320",
    b"",
]


def mutate(data: bytes, rng: Random, words: Sequence[bytes] = ()) -> bytes:
    """A few flips, cuts, repeats, extreme numbers and words of the format, mostly near the header."""
    damaged = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4, 8))):
        at = rng.randint(0, min(len(damaged), rng.choice((128, MAX_BYTES, MAX_BYTES))))
        span = slice(at, at + rng.choice((1, 2, 4, 16, 256)))
        word = rng.choice([*words, *_EDGES])
        match rng.randrange(16):
            case 0 | 1:
                damaged[at : at + 1] = rng.randbytes(1)
            case 2 | 3 | 4:
                damaged[at : at + len(word)] = word
            case 5 | 6 | 7:
                damaged[at:at] = word
            case 8 | 9:
                del damaged[span]
            case 10:
                del damaged[at:]
            case 11:
                repeats = rng.choice((2, 2, 3, 3, 30, 30, 300, 20_000))
                damaged[at:at] = (rng.choice((word, damaged[span])) * repeats)[: MAX_BYTES // 10]
            case 12:
                elsewhere = rng.randint(0, len(damaged))
                damaged[elsewhere:elsewhere] = damaged[span]
            case _ if number := re.compile(rb"[\d.]+").search(bytes(damaged), at):
                damaged[slice(*number.span())] = rng.choice(_NUMBERS)
    return bytes(damaged[: max(MAX_BYTES, len(data))])


def mutate_zip(data: bytes, rng: Random, words: Sequence[bytes] = ()) -> bytes:
    """Usually damages one member of an archive and packs it again, so that its checksums pass."""
    if rng.random() < 0.1:
        return mutate(data, rng, words)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, mutate(old.read(name), rng, words) if name == victim else old.read(name))
    return packed.getvalue()


@dataclass(frozen=True)
class Target:
    samples: Callable[[Path], Iterable[Path]]  # writes good files in a scratch folder, and gives their paths
    parse: Callable[[Path], object]  # may also assert that what it read makes sense
    words: Sequence[bytes] = ()  # that mean something in the format
    mutate: Callable[[bytes, Random, Sequence[bytes]], bytes] = mutate
