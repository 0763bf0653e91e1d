"""`earmark predict MODEL - -o -`: the same events as from a file, how soon they come, and its memory.

python -m benchmarks.deployment.streams [HOURS]
"""

import csv
import io
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
import soundfile

import earmark
from benchmarks import data
from benchmarks.deployment.guards import teach
from benchmarks.measure import EARMARK
from earmark.formats import read_table

RATE_HZ = 16_000  # of the soundscapes
MINUTES_COMPARED, MINUTES_LIVE = 30, 3


def header() -> bytes:
    """Of a WAV of unknown length."""
    soundfile.write(file := io.BytesIO(), np.zeros(0), RATE_HZ, "PCM_16", format="WAV")
    return file.getvalue()[:40] + b"\xff" * 4


def minutes() -> Iterator[np.ndarray]:
    """The test soundscapes, round and round."""
    return (
        soundfile.read(path, dtype="int16")[0]
        for path in cycle(sorted(data.soundscapes("test").rglob("*.flac")))
    )


def streamed(
    model: Path, blocks: Iterable[np.ndarray], on_block=lambda process: None
) -> Iterator[dict[str, str]]:
    """The rows that the command prints, as they come."""
    command = [*EARMARK, "predict", model, "-", "-o", "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        lines = io.TextIOWrapper(process.stdout)
        columns = lines.readline().strip().split(",")  # the model has loaded

        def feed() -> None:
            with process.stdin as pipe:
                pipe.write(header())
                for block in blocks:
                    pipe.write(block.tobytes())
                    pipe.flush()
                    on_block(process)

        threading.Thread(target=feed).start()
        yield from csv.DictReader(lines, columns)


def same_events(model: Path, folder: Path) -> None:
    samples = np.concatenate(list(islice(minutes(), MINUTES_COMPARED)))
    soundfile.write(folder / "long.wav", samples, RATE_HZ)
    in_file = {
        (each.label, each.start_s, each.end_s) for each in earmark.load(model).predict(folder / "long.wav")
    }
    live = {(row["label"], float(row["start"]), float(row["end"])) for row in streamed(model, [samples])}
    print(f"Events in {MINUTES_COMPARED} minutes: {len(in_file)} in the file, {len(live)} in the stream")
    print(f"With the same label, start and end: {len(in_file & live)}")


def delay(model: Path) -> None:
    began = []

    def at_real_time() -> Iterator[np.ndarray]:
        began.append(time.monotonic())
        for number, block in enumerate(
            np.concatenate(list(islice(minutes(), MINUTES_LIVE))).reshape(-1, RATE_HZ // 20), 1
        ):
            time.sleep(max(0, began[0] + number / 20 - time.monotonic()))
            yield block

    delays_s = [time.monotonic() - began[0] - float(row["end"]) for row in streamed(model, at_real_time())]
    median_s, longest_s = np.median(delays_s), max(delays_s)
    print(f"From an event's end to its line: median {median_s:.1f} s, longest {longest_s:.1f} s")


def memory(model: Path, hours: float) -> None:
    held = []
    blocks = islice(minutes(), round(60 * hours))
    events = sum(
        1
        for _ in streamed(
            model, blocks, lambda process: held.append(psutil.Process(process.pid).memory_info().rss)
        )
    )
    quarters = ", ".join(f"{max(part) / 1e6:.0f}" for part in np.array_split(held, 4))
    print(f"{hours:g} hours at full speed, {events:,} events. The most memory in each quarter: {quarters} MB")


def main(hours: float = 24) -> None:
    classes = sorted({event.label for event in read_table(data.soundscapes("pool") / "events.csv").events})
    with tempfile.TemporaryDirectory() as folder:
        model = teach("pool", classes, 400, Path(folder))
        same_events(model, Path(folder))
        delay(model)
        memory(model, hours)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
