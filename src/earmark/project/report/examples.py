"""A few events to hear. They run from the highest score to the lowest, so that they flatter no one."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import soundfile
from matplotlib.image import imsave

from earmark.errors import EarmarkError
from earmark.formats import Event
from earmark.learning.pool import Rows
from earmark.project.core import media
from earmark.project.core.clip import Clip
from earmark.project.report.contents import ClassReport, Playback, ReportContents
from earmark.store import Recording

_SHORTEST_S, _LONGEST_S, _MARGIN_S = 2.0, 6.0, 0.25  # as heard
_FEW_CLASSES = 8


class PlayableEvent(NamedTuple):
    """An event with its sound and its spectrogram."""

    event: Event
    mp3: bytes
    jpeg: bytes


def of_class(contents: ReportContents, sound: ClassReport) -> list[PlayableEvent]:
    """Those whose audio is out of reach, as on a drive that is unplugged, are left out."""
    found = replace(contents.found, records=sound.records)
    wanted = 6 if len(found.classes) <= _FEW_CLASSES else 3
    events = np.argsort(-found.records["score"], kind="stable")
    sure = found.records["confirmed"][events]
    confirmed = _spread(events[sure], max(wanted // 3, wanted - int((~sure).sum())))
    examples = []
    for at in [*confirmed, *_spread(events[~sure], wanted - len(confirmed))]:
        recording = found.recordings[found.records["recording"][at]]
        with suppress(EarmarkError):
            examples.append(_playable(found[at], recording, contents.playback))
    return examples


def _spread(events: Rows, n: int) -> list[int]:
    return [int(events[at]) for at in np.linspace(0, len(events) - 1, min(n, len(events))).astype(int)]


def _playable(event: Event, recording: Recording, playback: Playback) -> PlayableEvent:
    start_s, end_s, speed = event.start_s or 0.0, event.end_s or 0.0, playback.windowing.speed
    length_s = np.clip(end_s - start_s + 2 * _MARGIN_S * speed, _SHORTEST_S * speed, _LONGEST_S * speed)
    start_s = max(0.0, (start_s + end_s - length_s) / 2)
    clip = Clip(recording, start_s, min(recording.duration_s, start_s + length_s))
    mp3, jpeg = io.BytesIO(), io.BytesIO()
    wav = io.BytesIO(media.sound(playback, clip, rate_hz=32_000))
    soundfile.write(mp3, *soundfile.read(wav), format="MP3")
    levels = media.spectrogram(playback, clip, rows=128, columns=320).levels
    imsave(jpeg, levels, vmin=0, vmax=255, cmap="magma", format="jpeg")
    return PlayableEvent(event, mp3.getvalue(), jpeg.getvalue())
