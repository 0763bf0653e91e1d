"""A project made from the user's own vectors and a table of their files and times."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark import audio
from earmark.audio.windowing import WINDOWS_S
from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath
from earmark.formats import Event
from earmark.formats.windows import read_windows
from earmark.learning.pool import Floats
from earmark.project.core.settings import Settings
from earmark.project.core.workspace import Workspace
from earmark.project.indexing import places
from earmark.project.indexing.pipeline import File
from earmark.store import Recording

MAX_WIDTH = 65_536
NO_AUDIO = "its audio could not be read, so it cannot be played"
_LARGEST = 1e15  # its square is still a float32
_BLOCK_NUMBERS = 4_000_000
_UNKNOWN_LENGTH_S = 1.0


def workspace_from_vectors(
    folder: StrPath,
    vectors: ArrayLike | StrPath,
    windows: StrPath | Iterable[StrPath | Sequence[Any]],
    *,
    audio_folder: StrPath | None = None,
) -> Workspace:
    """See `Project.from_vectors`."""
    array, name = _array(vectors)
    if isinstance(windows, str | os.PathLike):
        events, home = read_windows(windows), Path(windows).parent
    else:
        events, home = list(_listed(windows)), Path()
    if len(events) != len(array):
        raise EarmarkError(
            f"{name} has {len(array):,} rows, but {len(events):,} windows are listed. Give one each."
        )
    centre, spread = _calibration(array, name)
    home = Path(audio_folder or home).resolve()
    by_file: dict[str, list[int]] = defaultdict(list)
    by_path: dict[Path, list[int]] = defaultdict(list)
    for row, event in enumerate(events):
        by_file[event.file].append(row)
    for file, rows in by_file.items():
        by_path[Path(os.path.normpath(home / file.replace("\\", "/")))] += rows
    sites = audio.sites_of({path.parent for path in by_path})
    described = [_describe(path, [events[row] for row in rows]) for path, rows in by_path.items()]

    lengths = [e.end_s - e.start_s for e in events if e.start_s is not None and e.end_s is not None]
    window_s = round(float(np.clip(np.median(lengths), *WINDOWS_S)), 6) if lengths else None
    settings = Settings(None, audio.Windowing(window_s), (len(centre),))
    Workspace.refuse_existing(folder)
    workspace = Workspace(folder)
    store = workspace.store
    store.vectors.reset(centre, spread)
    with store.indexing_lock(), store.vectors.writer() as writer:
        for rows, (recording, bounds) in zip(by_path.values(), described, strict=True):
            order = np.lexsort(bounds.T[::-1])
            for block in _blocks(array, np.array(rows)[order]):
                writer.append(block)
            writer.finish(places.at_site(recording, sites), bounds[order])
        with store.transaction():
            writer.commit()
            inside = all(path.is_relative_to(home) for path in by_path)
            store.recordings.set_roots([home] if inside else sorted({path.parent for path in by_path}))
            store.state.set("settings", settings.to_json())  # it is no project until every vector is in
    return workspace


def _array(vectors: ArrayLike | StrPath) -> tuple[NDArray[Any], str]:
    is_file = isinstance(vectors, str | os.PathLike)
    name = str(vectors) if is_file else "The array"
    try:
        array = np.lib.format.open_memmap(name, "r") if is_file else np.asarray(vectors)
    except Exception as error:  # a damaged header raises errors of many kinds
        cause = error.strerror if isinstance(error, OSError) else "it is not one plain array of numbers"
        raise EarmarkError(f"Cannot read {name}: {cause}. Save the vectors with numpy.save.") from error
    if array.ndim != 2 or array.dtype.kind not in "fiub" or not array.size or array.shape[1] > MAX_WIDTH:
        raise EarmarkError(
            f"{name} holds {array.dtype} in the shape {array.shape}. "
            f"Give a row for each window, of 1 to {MAX_WIDTH:,} numbers."
        )
    return array, name


def _listed(windows: Iterable[StrPath | Sequence[Any]]) -> Iterator[Event]:
    for row, window in enumerate(windows):
        match window:
            case str() | os.PathLike():
                yield Event(os.fspath(window))
            case (str() | os.PathLike() as file, Real() as start, Real() as end) if (
                0 <= float(start) < float(end) < np.inf
            ):
                yield Event(os.fspath(file), float(start), float(end))
            case _:
                raise UsageError(f"Window {row} is {window!r}. Give a file, or (file, start_s, end_s).")


def _blocks(array: NDArray[Any], rows: NDArray[np.int64]) -> Iterator[Floats]:
    step = _BLOCK_NUMBERS // array.shape[1]
    for start in range(0, len(rows), step):
        with np.errstate(over="ignore", invalid="ignore"):
            block = array[rows[start : start + step]].astype(np.float32)
        yield block


def _calibration(array: NDArray[Any], name: str) -> tuple[Floats, Floats]:
    """Each number's mean and spread. The spread has a floor, so that a rare value cannot swamp its row."""
    sums, squares, done = np.zeros(array.shape[1]), np.zeros(array.shape[1]), 0
    for block in _blocks(array, np.arange(len(array))):
        if (bad := np.flatnonzero(~(np.abs(block) < _LARGEST).all(axis=1))).size:
            raise EarmarkError(
                f"{name} has a NaN, infinite or huge number in row {done + bad[0]}. Remove it."
            )
        shifted = block - array[0].astype(float)
        sums, squares, done = (
            sums + shifted.sum(axis=0),
            squares + (shifted**2).sum(axis=0),
            done + len(block),
        )
    spread = np.sqrt(np.maximum(0, squares / done - (sums / done) ** 2)).astype(np.float32)
    floor = max(float(np.median(spread[spread > 0])) / 10, 1e-20) if spread.any() else 1
    return (array[0] + sums / done).astype(np.float32), np.maximum(spread, np.float32(floor))


def _describe(path: Path, events: list[Event]) -> tuple[Recording, NDArray[np.float64]]:
    """A recording, read from its file if that is there, and its windows' starts and ends."""
    try:
        recording = places.describe(File.at(path), audio.probe(path))
    except (OSError, ValueError, audio.AudioError):
        last_s = max(event.end_s or 0 for event in events) or _UNKNOWN_LENGTH_S
        unread = audio.AudioInfo(last_s, 0, 0, f"unread:{path!r}", audio.read_clock(path.name), NO_AUDIO)
        recording = places.describe(File(path, 0, 0), unread)
    if site := next((event.site for event in events if event.site), None):
        recording = recording._replace(site=site, site_source=places.TABLE)
    length_s = recording.duration_s
    bounds = np.array(
        [(event.start_s or 0, min(event.end_s or length_s, length_s)) for event in events], float
    )
    if (late_s := bounds[:, 0].max()) >= length_s:
        raise EarmarkError(f"A window starts at {late_s:g} s, but {path} lasts {length_s:g} s. Give seconds.")
    if len(np.unique(bounds, axis=0)) < len(bounds):
        raise EarmarkError(f"{path} has the same window twice. Give each row its own start and end.")
    return recording, bounds
