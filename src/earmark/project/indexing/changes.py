"""What has happened to a known recording's file: nothing that matters, an edit, or growth."""

import math

from earmark import audio
from earmark.audio import AudioError, AudioInfo
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.store import Recording

# A fingerprint samples a file. Where two files agree in those samples alone, the later one's
# fingerprint goes on with this mark and something that tells them apart.
EXTENDED = "+"

_ZONE_STEP_NS = 15 * 60 * 10**9
_CHECKSUM_BYTES = 4


def sampled_fingerprint(recording: Recording) -> str:
    """The fingerprint that a probe of the recording's file gave."""
    return recording.fingerprint.partition(EXTENDED)[0]


def keeps_vectors(
    known: Recording, checksums: bytes | None, file: File, info: AudioInfo, pipeline: Pipeline
) -> bool:
    """Whether the vectors of a recording with the same fingerprint as this file are the file's own.

    An edit can fall between a fingerprint's samples, so a file that was saved again is read and compared.
    """
    if pipeline.windowing.for_file(known.expansion) != pipeline.windowing.for_file(info.expansion):
        return False
    # On a memory card's file system, every time shifts with the computer's zone.
    is_untouched = known.size == file.size and (known.mtime_ns - file.mtime_ns) % _ZONE_STEP_NS == 0
    if is_untouched or info.is_fingerprint_whole:
        return True
    if checksums is None:  # format 1 kept none, so only a file that has just been moved is trusted
        return known.size == file.size and known.path != file.path and known.path.name == file.path.name
    return _checksums(file, info, pipeline).startswith(checksums)


def has_grown(
    known: Recording, checksums: bytes | None, file: File, info: AudioInfo, pipeline: Pipeline
) -> bool:
    """Whether `known` is the first part of this file, indexed while it was being copied or recorded."""
    if (known.rate_hz, known.channels) != (info.rate_hz, info.channels):
        return False
    if known.size < file.size or known.indexed_s is not None:
        beginning = sampled_fingerprint(known), known.duration_s, known.size
        return pipeline.look_at(file, audio.began_as, *beginning)
    # Some programs give a copy its full size at once, and fill in the zeros as they go.
    window_s, hop_s = pipeline.windowing.window_s, pipeline.windowing.hop_s
    if known.size != file.size or not checksums or not window_s or not hop_s:
        return False
    begun = math.ceil(len(checksums.rstrip(b"\0")) / _CHECKSUM_BYTES)
    filled = begun - math.ceil(window_s / hop_s)
    if filled < 1 or begun * _CHECKSUM_BYTES == len(checksums):
        return False
    return _checksums(file, info, pipeline).startswith(checksums[: filled * _CHECKSUM_BYTES])


def _checksums(file: File, info: AudioInfo, pipeline: Pipeline) -> bytes:
    ((_, measured),) = pipeline.measure([(file.path, info)])
    if isinstance(measured, AudioError):
        raise measured
    return measured.checksums
