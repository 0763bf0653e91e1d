"""Example sounds from outside the pool. The project keeps their audio, so they outlive an embedder."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from earmark import audio
from earmark.audio.windowing import DEFAULT_WINDOW_S
from earmark.errors import EarmarkError, UsageError
from earmark.files import whole_file
from earmark.learning.pool import Floats
from earmark.project.core.clip import Clip
from earmark.project.core.workspace import Workspace
from earmark.store import Recording

_LISTENED_S = 600.0  # how much of a long file is searched for its loudest window
_LEVEL_SAMPLE = 16


def excerpt(workspace: Workspace, path: Path, start_s: float | None) -> tuple[Floats, int]:
    """One window of a file, from `start_s` or else its loudest, at a level that is usual in the pool."""
    info, window_s = audio.probe(path), workspace.windowing.window_s
    if start_s is not None and not 0 <= start_s < info.duration_s:
        raise UsageError(f"{path} lasts {info.duration_s:g} s, so it has nothing at {start_s:g} s.")
    if start_s is None or window_s is None:
        start_s, length_s = 0.0, _LISTENED_S
    else:
        start_s, length_s = max(0.0, min(start_s, info.duration_s - window_s)), window_s
    channel = workspace.windowing.channel if (workspace.windowing.channel or 1) <= info.channels else None
    samples, rate_hz = audio.read(
        path,
        start_s,
        min(start_s + length_s, info.duration_s),
        channel=channel,
        cache=workspace.cache,
    )
    if window_s is not None:
        samples = _loudest(samples, max(1, round(window_s * rate_hz)))
    level, usual = _level(samples), _usual_levels(workspace)
    if level == 0:
        raise EarmarkError(f"{path} is silent there. Choose a moment where the sound can be heard.")
    return samples * np.float32(np.clip(level, *usual) / level), rate_hz


def embed(workspace: Workspace, samples: Floats, rate_hz: int) -> Floats:
    import soxr

    embedder, windowing = workspace.embedder, workspace.windowing
    heard = soxr.resample(samples, rate_hz * windowing.speed, embedder.rate_hz)
    length = (
        round(windowing.window_s / windowing.speed * embedder.rate_hz) if windowing.window_s else len(heard)
    )
    vector: Floats = embedder.embed(np.resize(heard, (1, max(length, embedder.min_samples))))[0]
    return vector


def keep(workspace: Workspace, path: Path, start_s: float | None) -> Clip:
    """Copy an excerpt into the project, and give it as a clip that can be answered."""
    import soundfile

    samples, rate_hz = excerpt(workspace, path, start_s)
    digest = hashlib.sha256(samples.tobytes()).hexdigest()
    place, recordings = Path("examples", f"{digest[:16]}.wav"), workspace.store.recordings
    with whole_file(workspace.folder / place) as draft:
        soundfile.write(draft, samples, rate_hz, "FLOAT")
    known = [each.id for each in recordings.all("example") if each.fingerprint == digest]
    example = Recording(
        place, 0, 0, digest, len(samples) / rate_hz, rate_hz, 1, note=path.name, standing="example"
    )
    return Clip(
        recordings.get(known[0] if known else recordings.save(example)),
        0.0,
        example.duration_s,
        "your example",
    )


def vector_reader(workspace: Workspace) -> Callable[[int], Floats | None]:
    """A function from a recording's id to its vector if it is a kept example, and else to None."""

    @cache
    def vector(recording_id: int) -> Floats | None:
        recording = workspace.store.recordings.get(recording_id)
        if recording.standing != "example":
            return None
        return embed(workspace, *audio.read(recording.path, 0.0, recording.duration_s))

    return vector


def _level(samples: Floats) -> float:
    return float(np.std(samples)) if len(samples) else 0.0


def _loudest(samples: Floats, length: int) -> Floats:
    if len(samples) <= length:
        return samples
    step = max(1, length // 20)
    energy = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1)
    # A peaked weighting puts a short sound in the middle of its window.
    first = int(np.convolve(energy, 2 + np.hanning(length // step), "valid").argmax())
    start = min(first * step, len(samples) - length)
    return samples[start : start + length]


def _usual_levels(workspace: Workspace) -> tuple[float, float]:
    """The range of levels in the pool. Networks hear a much louder or quieter copy as another sound."""
    pool, levels = workspace.pool, []
    rows = np.random.default_rng(0).choice(len(pool), min(len(pool), _LEVEL_SAMPLE), replace=False)
    for clip in pool.clips(rows):
        end_s = min(clip.end_s, clip.start_s + DEFAULT_WINDOW_S)
        with suppress(EarmarkError):  # its drive may be unplugged
            levels.append(
                _level(audio.read(clip.path, clip.start_s, end_s, channel=workspace.windowing.channel)[0])
            )
    levels = [level for level in levels if level > 0]
    return (min(levels), 2 * max(levels)) if levels else (0.0, np.inf)
