"""How fast `earmark index` is, beside PyTorch pipelines and beside its own network alone."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks import data, peers_torch
from benchmarks.measure import command, peak_memory, seconds, show
from earmark import embedders
from earmark.workers import usable_cores

RATE_HZ = 48_000
HOURS, FEW_HOURS = 8, 2
ROUNDS = 5  # each times everything once, so that a busy spell of the machine falls on all alike


def recordings(name: str, file_s: int, hours: int = HOURS) -> Path:
    """The pool soundscapes as 48 kHz WAV files of one length."""
    folder = data.CACHE / f"wav-{name}"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        draft.mkdir(exist_ok=True)
        minutes = sorted(data.soundscapes("pool").rglob("*.flac"))
        pieces = (
            piece
            for minute in range(hours * 60)
            for piece in np.split(
                soxr.resample(
                    soundfile.read(minutes[minute % len(minutes)], dtype="int16")[0], 16_000, RATE_HZ
                ),
                12,
            )
        )
        for number in range(hours * 3600 // file_s):
            container = "RF64" if file_s > 36_000 else "WAV"
            with soundfile.SoundFile(
                draft / f"{number:05}.wav", "w", RATE_HZ, 1, "PCM_16", format=container
            ) as file:
                for _ in range(file_s // 5):
                    file.write(next(pieces))
        draft.rename(folder)
    return folder


def index_speed(folder: Path, hours: int = HOURS) -> float:
    """Times real time of the whole command, into a new project, from the system's cache as for the peers."""
    for path in folder.iterdir():
        with path.open("rb") as file:
            while file.read(2**24):
                pass
    project = data.CACHE / "scratch-index"
    shutil.rmtree(project, ignore_errors=True)
    options = ("--embedder", "mn04", "--weights", data.WEIGHTS, "-p", project)
    return hours * 3600 / seconds(lambda: command("index", folder, *options))


def network_speed(windows: int = 2000) -> float:
    """Times real time of the network alone, on every core: no decoding, resampling or spectrogram."""
    blueprint = embedders.load(embedders.choose("mn04", data.WEIGHTS)[0]).blueprint
    noise = np.random.default_rng(0).normal(0, 0.1, (1, 2 * blueprint.rate_hz)).astype(np.float32)
    spectrogram = embedders.Session(blueprint.front)(noise)
    sessions = [embedders.Session(blueprint.network) for _ in range(usable_cores())]
    with ThreadPoolExecutor(len(sessions)) as threads:
        took = seconds(
            lambda: list(threads.map(lambda run: [run(spectrogram) for _ in range(windows)], sessions)), 3
        )
    return 2 * windows * len(sessions) / took


def main() -> None:
    minutes, long, short = recordings("minutes", 60), recordings("long", HOURS * 3600), recordings("short", 5)
    few = recordings("few-minutes", 60, FEW_HOURS)
    files = sorted(few.iterdir())  # enough for the peers, whose start-up is not counted
    ours = {
        f"earmark index, {HOURS} hours of 48 kHz WAV in minutes": lambda: index_speed(minutes),
        "  the same audio as one file": lambda: index_speed(long),
        "  the same audio as 5 s files": lambda: index_speed(short),
        f"  only {FEW_HOURS} hours of it": lambda: index_speed(few, FEW_HOURS),
    }
    theirs = {
        "  mn04 in PyTorch": lambda: peers_torch.mn04_speed(files),
        "  mn04 in PyTorch, tuned": lambda: peers_torch.mn04_speed(files, tuned=True),
        "  cnn14 in PyTorch, tuned": lambda: peers_torch.cnn14_speed(files[:4]),
        "  the network alone on ONNX Runtime": network_speed,
    }
    speeds = np.median([[speed() for speed in (ours | theirs).values()] for _ in range(ROUNDS)], axis=0)
    for name, speed in zip(ours | theirs, speeds, strict=True):
        beside = (
            f"{speed / speeds[0]:.0%}" if name in ours else f"Earmark is {speeds[0] / speed:.2f} times that"
        )
        show(name, f"{speed:,.0f} x real time", beside)
    folder = recordings("15-hours", 15 * 3600, 15)
    with peak_memory() as peak:
        speed = index_speed(folder, 15)
    show("earmark index, one 15-hour file", f"{speed:,.0f} x real time", f"{peak.gigabytes:.2f} GB at most")


if __name__ == "__main__":
    main()
