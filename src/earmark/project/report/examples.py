"""A few events to hear. They run from the highest score to the lowest, so that they flatter no one."""

import io
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import soundfile
from matplotlib.image import imsave

from earmark.errors import EarmarkError
from earmark.formats import Event
from earmark.learning.pool import Rows
from earmark.project.core import media
from earmark.project.core.workspace import Workspace
from earmark.project.results.detections import Detections

_LONGEST_S = 6.0  # as heard
_FEW_CLASSES = 8


class Example(NamedTuple):
    event: Event
    mp3: bytes
    jpeg: bytes


def of_class(workspace: Workspace, found: Detections, label: int) -> list[Example]:
    """Those whose audio is out of reach, as on a drive that is unplugged, are left out."""
    wanted = 6 if len(found.classes) <= _FEW_CLASSES else 3
    events = np.flatnonzero(found.records["label"] == label)
    events = events[np.argsort(-found.records["score"][events], kind="stable")]
    sure = found.records["confirmed"][events]
    confirmed = _spread(events[sure], max(wanted // 3, wanted - int((~sure).sum())))
    examples = []
    for at in [*confirmed, *_spread(events[~sure], wanted - len(confirmed))]:
        with suppress(EarmarkError):
            examples.append(
                _example(workspace, found[at], found.recordings[found.records["recording"][at]].id)
            )
    return examples


def _spread(events: Rows, n: int) -> list[int]:
    return [int(events[at]) for at in np.linspace(0, len(events) - 1, min(n, len(events))).astype(int)]


def _example(workspace: Workspace, event: Event, recording_id: int) -> Example:
    start_s, end_s = event.start_s or 0.0, event.end_s or 0.0
    excess_s = max(0.0, end_s - start_s - _LONGEST_S * workspace.windowing.speed) / 2
    clip = workspace.clip(recording_id, start_s + excess_s, end_s - excess_s)
    mp3, jpeg = io.BytesIO(), io.BytesIO()
    soundfile.write(
        mp3, *soundfile.read(io.BytesIO(media.sound(workspace, clip, rate_hz=32_000))), format="MP3"
    )
    levels = media.spectrogram(workspace, clip, rows=128, columns=320).levels
    imsave(jpeg, levels, vmin=0, vmax=255, cmap="magma", format="jpeg")
    return Example(event, mp3.getvalue(), jpeg.getvalue())
