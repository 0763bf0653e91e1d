"""How fast `earmark index` is, beside its last release, PyTorch, LiteRT and its own network alone.

python -m benchmarks.indexing [mn04] [birdnet] [--hours 8] [--rounds 3]    # about five minutes
python -m benchmarks.indexing variants    # other lengths of file, embedders and peers; 11 GB more of disk
"""

import argparse
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks import data, peers_litert, peers_torch
from benchmarks.measure import EARMARK, peak_memory, seconds, show
from earmark import embedders
from earmark.embedders.runner import CPU_BATCH_S
from earmark.workers import usable_cores

RATE_HZ = 48_000
WINDOW_S = 2
PIECE_S = 5
PEER_MINUTES = 120  # enough for a peer, whose start-up is not counted
BIRDNET_MINUTES = 90
LONG_HOURS = 15

Speeds = dict[str, Callable[[], float]]


def recordings(file_s: int, hours: int) -> list[Path]:
    """The pool soundscapes as 48 kHz WAV files of one length."""
    folder = data.CACHE / f"wav-{hours}h-in-{file_s}s"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        draft.mkdir(exist_ok=True)
        pieces = _pieces()
        container = "RF64" if file_s > 36_000 else "WAV"
        for number in range(hours * 3600 // file_s):
            path = draft / f"{number:05}.wav"
            with soundfile.SoundFile(path, "w", RATE_HZ, 1, "PCM_16", format=container) as file:
                for piece in islice(pieces, file_s // PIECE_S):
                    file.write(piece)
        draft.rename(folder)
    return sorted(folder.iterdir())


def _pieces() -> Iterator[np.ndarray]:
    for path in cycle(sorted(data.soundscapes("pool").rglob("*.flac"))):
        minute, rate_hz = soundfile.read(path, dtype="int16")
        yield from np.split(soxr.resample(minute, rate_hz, RATE_HZ), 60 // PIECE_S)


def index_speed(paths: list[Path], embedder: str = "mn04", source: Path | None = None) -> float:
    """Times real time of the whole command, into a new project, from the system's cache as for the peers."""
    for path in paths:
        with path.open("rb") as file:
            while file.read(2**24):
                pass
    project = data.CACHE / "scratch-index"
    shutil.rmtree(project, ignore_errors=True)
    is_whole_folder = len(paths) == len(list(paths[0].parent.iterdir()))
    audio = [paths[0].parent] if is_whole_folder else paths
    arguments = [*EARMARK, "index", *audio, *data.embedder_options(embedder), "-p", project]
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled already
    took = seconds(lambda: subprocess.run(arguments, env=environment, check=True, capture_output=True))
    return sum(soundfile.info(path).duration for path in paths) / took


def network_speed(batch: int, windows: int = 2400) -> float:
    """Times real time of `mn04`'s network alone, on every core: no decoding, spectrogram or storing."""
    (blueprint,) = embedders.load(embedders.choose("mn04", data.WEIGHTS)[0]).blueprints
    sessions = [embedders.Session(blueprint.network) for _ in range(usable_cores())]
    noise = np.random.default_rng(0).normal(0, 0.1, (batch, WINDOW_S * blueprint.rate_hz))
    spectrograms = embedders.Session(blueprint.front)(noise.astype(np.float32))
    for session in sessions:
        session(spectrograms)

    def work(session: embedders.Session) -> None:
        for _ in range(windows // batch):
            session(spectrograms)

    with ThreadPoolExecutor(len(sessions)) as threads:
        return WINDOW_S * windows * len(sessions) / seconds(lambda: list(threads.map(work, sessions)))


def compare(speeds: Speeds, rounds: int) -> None:
    """Show each beside the first. A round times all once, so that a busy spell falls on all alike."""
    medians = np.median([[speed() for speed in speeds.values()] for _ in range(rounds)], axis=0)
    for number, (name, speed) in enumerate(zip(speeds, medians, strict=True)):
        beside = f"the first row is {medians[0] / speed:.2f} times that" if number else ""
        show("  " * bool(number) + name, f"{speed:,.0f} x real time", beside)


def mn04(hours: int, rounds: int) -> None:
    files, released = recordings(60, hours), data.last_release() / "src"
    for source in (None, released):  # so that the graphs are in the cache
        index_speed(files[:1], source=source)
    batch = int(CPU_BATCH_S / WINDOW_S)
    speeds: Speeds = {
        f"earmark index, {hours} hours of 48 kHz WAV in minutes": partial(index_speed, files),
        "the same in the last release": partial(index_speed, files, source=released),
        "mn04 in PyTorch, tuned": partial(peers_torch.mn04_speed, files[:PEER_MINUTES], tuned=True),
        "the network alone on ONNX Runtime, a window at a time": partial(network_speed, 1),
        f"the network alone, {batch} at a time as Earmark runs it": partial(network_speed, batch),
    }
    compare(speeds, rounds)


def birdnet(hours: int, rounds: int) -> None:
    files = recordings(60, hours)[:BIRDNET_MINUTES]
    (weights,) = embedders.fetch(embedders.choose("birdnet", data.weights("birdnet"))[0])
    index_speed(files[:1], "birdnet")
    speeds: Speeds = {
        f"earmark index --embedder birdnet, {len(files)} minutes": partial(index_speed, files, "birdnet"),
        "BirdNET on LiteRT, on the same windows": partial(peers_litert.birdnet_speed, weights, files[:8]),
    }
    compare(speeds, rounds)


def variants(hours: int, rounds: int) -> None:
    files = recordings(60, hours)
    index_speed(files[:1], "birdnet+mn04")
    speeds: Speeds = {
        f"earmark index, {hours} hours in minutes": partial(index_speed, files),
        "the same audio as one file": partial(index_speed, recordings(hours * 3600, hours)),
        f"the same audio as {PIECE_S} s files": partial(index_speed, recordings(PIECE_S, hours)),
        "only a quarter of it": partial(index_speed, files[: len(files) // 4]),
        "--embedder birdnet+mn04": partial(index_speed, files[:BIRDNET_MINUTES], "birdnet+mn04"),
        "mn04 in PyTorch, as published": partial(peers_torch.mn04_speed, files[: PEER_MINUTES // 2]),
        "cnn14 in PyTorch, tuned": partial(peers_torch.cnn14_speed, files[:4]),
    }
    compare(speeds, rounds)
    long_file = recordings(LONG_HOURS * 3600, LONG_HOURS)
    with peak_memory() as peak:
        speed = index_speed(long_file)
    name = f"earmark index, one {LONG_HOURS}-hour file"
    show(name, f"{speed:,.0f} x real time", f"{peak.gigabytes:.2f} GB at most")


PARTS = {"mn04": mn04, "birdnet": birdnet, "variants": variants}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["mn04", "birdnet"])
    parser.add_argument("--hours", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options.hours, options.rounds)


if __name__ == "__main__":
    main()
