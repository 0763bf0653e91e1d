"""Stopwatches, a memory gauge and the table that the speed benchmarks print."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Thread

import psutil

EARMARK = [sys.executable, "-m", "earmark"]


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The median time of a job."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def command(*arguments: object) -> None:
    done = subprocess.run([*EARMARK, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


@dataclass
class Peak:
    gigabytes: float = 0.0


@contextmanager
def peak_memory() -> Iterator[Peak]:
    """The most that the processes started in the block hold at once, less mapped files (Linux)."""
    peak, stop, me = Peak(), Event(), psutil.Process()
    earlier = set(me.children(recursive=True))

    def watch() -> None:
        while not stop.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                held = [child.memory_info() for child in set(me.children(recursive=True)) - earlier]
                peak.gigabytes = max(peak.gigabytes, sum(each.rss - each.shared for each in held) / 1e9)

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        stop.set()
        watcher.join()


def show(measure: str, ours: str, beside: str = "") -> None:
    print(f"{measure:<66} {ours:>16}   {beside}", flush=True)
