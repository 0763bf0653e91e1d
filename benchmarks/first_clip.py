"""Seconds from starting `earmark label` to its first clip, drawn in a browser that is already open."""

import shutil
import time
from pathlib import Path

import numpy as np
import soundfile
from playwright.sync_api import Browser

import earmark
from benchmarks import data, large_pools
from benchmarks.browser import chromium, running
from benchmarks.measure import show

FILES = 100_000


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


def first_clip_s(browser: Browser, *arguments: object) -> float:
    with browser.new_page() as page:
        start = time.perf_counter()
        with running("label", *arguments, "--classes", "buzz") as (address, _):
            page.goto(address)
            page.locator('.stage[aria-busy="false"]').wait_for(timeout=120_000)
            return time.perf_counter() - start


def main() -> None:
    files, new = many_files(), data.CACHE / "scratch-index"
    shutil.rmtree(new, ignore_errors=True)
    large = large_pools.scratch_copy(large_pools.large_project(10_000_000))
    with chromium() as browser:
        took = first_clip_s(browser, files, "-p", new, "--embedder", "mn04", "--weights", data.WEIGHTS)
        show(f"From label to the first clip, a new folder of {FILES:,} files", f"{took:.1f} s")
        show(
            "From label to the first clip, 10 million windows", f"{first_clip_s(browser, '-p', large):.1f} s"
        )
        with earmark.Project.open(large) as project:
            for clip in project.pool.clips(range(0, 200_000, 1000)):
                project.answer(clip, [name for name in large_pools.truth(clip) if name == "buzz"])
        show("  the same, with 200 answers", f"{first_clip_s(browser, '-p', large):.1f} s")


if __name__ == "__main__":
    main()
