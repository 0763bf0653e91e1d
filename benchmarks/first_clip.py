"""Seconds from starting `earmark label` to its first clip, drawn in a browser that is already open.

python -m benchmarks.first_clip              # every part
python -m benchmarks.first_clip long flat    # one long recording: new, and already indexed
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
import soundfile
from playwright.sync_api import Browser

import earmark
from benchmarks import data, large_pools
from benchmarks.browser import chromium, running
from benchmarks.measure import show
from earmark.files import whole_file

FILES = 100_000
MP3_RATE_HZ = 44_100


def many_files() -> Path:
    """One-second pieces of the soundscapes, no two alike, in a hundred folders."""
    folder = data.CACHE / "many-files"
    if not (folder / "done").exists():
        hour, rate_hz = soundfile.read(large_pools.hour_of_sound(), dtype="int16")
        for number, start in enumerate(np.linspace(0, len(hour) - rate_hz, FILES).astype(int)):
            (site := folder / f"site-{number % 100}").mkdir(parents=True, exist_ok=True)
            soundfile.write(site / f"{number}.wav", hour[start : start + rate_hz], rate_hz)
        (folder / "done").touch()
    return folder


def long_recording(hours: int, kind: str) -> Path:
    """An hour of the soundscapes again and again, as a "wav" or an "mp3"."""
    path = data.CACHE / f"long-{hours}h.{kind}"
    if path.exists():
        return path
    hour, rate_hz = soundfile.read(large_pools.hour_of_sound(), dtype="int16")
    with whole_file(path) as draft:
        if kind == "wav":
            with soundfile.SoundFile(draft, "w", rate_hz, 1) as sound:
                for _ in range(hours):
                    sound.write(hour)
        else:  # with no header that gives a length, pieces of MP3 can be joined end to end
            piece = io.BytesIO()
            with av.open(piece, "w", "mp3", options={"write_xing": "0", "id3v2_version": "0"}) as output:
                stream = output.add_stream("libmp3lame", MP3_RATE_HZ, layout="mono")
                frame = av.AudioFrame.from_ndarray(hour[None, : 600 * rate_hz], "s16", "mono")
                frame.rate, frame.pts = rate_hz, 0
                output.mux([*stream.encode(frame), *stream.encode(None)])
            draft.write_bytes(piece.getvalue() * 6 * hours)
    return path


def beside_last_release(measure: str, job_s: Callable[[], float]) -> None:
    """Show the seconds that a job gives when the processes that it starts run today's code, and the old."""
    ours_s = job_s()
    with patch.dict(os.environ, PYTHONPATH=str(data.last_release() / "src")):
        released_s = job_s()
    show(measure, f"{ours_s:.2f} s", f"{released_s:.2f} s in the last release")


def first_clip_s(browser: Browser, *arguments: object) -> float:
    with browser.new_page() as page:
        start = time.perf_counter()
        with running("label", *arguments, "--classes", "buzz") as (address, _):
            page.goto(address)
            page.locator('.stage[aria-busy="false"]').wait_for(timeout=600_000)
            return time.perf_counter() - start


def new_project_s(browser: Browser, audio: Path) -> float:
    shutil.rmtree(folder := data.CACHE / "scratch-index", ignore_errors=True)
    return first_clip_s(browser, audio, "-p", folder, *data.embedder_options())


def many() -> None:
    files = many_files()
    with chromium() as browser:
        took = new_project_s(browser, files)
    show(f"From label to the first clip, a new folder of {FILES:,} files", f"{took:.1f} s")


def long() -> None:
    recordings = {(hours, kind): long_recording(hours, kind) for kind in ("wav", "mp3") for hours in (1, 15)}
    with chromium() as browser:
        for (hours, kind), path in recordings.items():
            measure = f"From label to the first clip, one new {hours}-hour {kind.upper()}"
            beside_last_release(measure, partial(new_project_s, browser, path))


def indexed_recording_s(hours: int) -> float:
    script = [sys.executable, "-m", "benchmarks.one_recording", str(large_pools.hour_of_sound()), str(hours)]
    weights = [f"--weights={data.WEIGHTS}"] if data.WEIGHTS else []
    return float(subprocess.check_output([*script, *weights], cwd=data.ROOT))


def flat() -> None:
    for hours in (15, 60, 240):
        measure = f"From opening to the first clip, one recording of {hours} hours"
        beside_last_release(measure, partial(indexed_recording_s, hours))


def large() -> None:
    folder = large_pools.scratch_copy(large_pools.large_project(10_000_000))
    with chromium() as browser:
        took = first_clip_s(browser, "-p", folder)
        show("From label to the first clip, 10 million windows", f"{took:.1f} s")
        with earmark.Project.open(folder) as project:
            for clip in project.pool.clips(range(0, 200_000, 1000)):
                project.answer(clip, [name for name in large_pools.truth(clip) if name == "buzz"])
        show("  the same, with 200 answers", f"{first_clip_s(browser, '-p', folder):.1f} s")


PARTS = {part.__name__: part for part in (many, long, flat, large)}


def main(names: Sequence[str] = ()) -> None:
    for name in names or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
    main(parser.parse_args().parts)
