"""What a WAV file's chunks say that decoders don't: whether its length is true, and its metadata."""

import os
import re
from dataclasses import dataclass, field
from typing import BinaryIO, Literal

_MAX_CHUNKS = 1000
_METADATA = (b"guan", b"wamd", b"bext")
_MAX_METADATA_BYTES = 1 << 16
_UNKNOWN_SIZE = range(0x7FFF0000, 0x80000000), range(0xFFFF0000, 1 << 32)  # written by programs that stream
_CHUNK_NAME = re.compile(rb"[A-Za-z0-9_][ -~]{3}")


@dataclass
class Riff:
    """What the chunks of a WAV file say."""

    declared_bytes: int = 0  # of audio, by the header; 0 if it doesn't say
    present_bytes: int = 0  # from the start of the audio to the end of the file
    runs_on: bool = False  # the audio goes on past its declared end
    overruns: bool = False  # a chunk before the audio claims more than the file holds
    metadata: dict[bytes, bytes] = field(default_factory=dict)  # by the name of its chunk


def read_riff(file: BinaryIO) -> Riff:
    """Walk the chunks. Any other kind of file gives an empty result."""
    riff = Riff()
    file_size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(12)
    if header[:4] not in (b"RIFF", b"RIFX", b"RF64", b"BW64") or header[8:] != b"WAVE":
        return riff
    order: Literal["big", "little"] = "big" if header[:4] == b"RIFX" else "little"

    def chunk_at(offset: int) -> tuple[bytes, int]:
        file.seek(offset)
        head = file.read(8)
        return head[:4], int.from_bytes(head[4:], order)

    def is_chunk(offset: int) -> bool:
        name, size = chunk_at(offset)
        return bool(_CHUNK_NAME.fullmatch(name)) and offset + 8 + size <= file_size + 1

    position, long_size = 12, None
    for _ in range(_MAX_CHUNKS):
        if position + 8 > file_size:
            break
        name, size = chunk_at(position)
        position += 8
        if name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], order)
        elif name in _METADATA:
            riff.metadata[name] = file.read(min(size, _MAX_METADATA_BYTES))
        elif name == b"data" and not riff.present_bytes:
            size = size if long_size is None else long_size
            riff.present_bytes = file_size - position
            riff.declared_bytes = 0 if any(size in sizes for sizes in _UNKNOWN_SIZE) else size
            end = position + size
            if end + 8 <= file_size and not is_chunk(end) and not is_chunk(end + 1):
                file.seek(end)
                riff.runs_on = size == 0 or _is_more_audio(file.read(4096))
                if riff.runs_on:
                    break
        position += size
        riff.overruns = position > file_size and not riff.present_bytes and name != b"data"
        if size % 2 and position < file_size and not is_chunk(position):  # not every writer pads
            position += 1
    return riff


def _is_more_audio(after: bytes) -> bool:
    """Tell samples from a tag, a cut-off chunk, or the zeros of space set aside."""
    other = (b"ID3", b"id3", b"TAG", b"APETAGEX", b"LIST", b"iXML", *_METADATA)
    return len(after) == 4096 and any(after[:512]) and not after.lstrip(b"\0").startswith(other)
