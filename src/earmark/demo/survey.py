"""A small synthetic survey to try Earmark on: three sites, a day and a night, and two rare birds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from earmark.demo import sounds
from earmark.demo.sounds import RATE_HZ, Sound
from earmark.files import StrPath, whole_file
from earmark.formats import Event, read_table, write_events

_SITES = {"brook": sounds.stream, "meadow": sounds.crickets, "wood": sounds.wind}
_HOURS = range(0, 24, 2)
_SECONDS = 30
_SLOT_S = 5  # each sound has a slot to itself
# Each bird, with the hours at which it calls, and how often in a recording.
_HIDDEN = {"owl": (sounds.owl, (0, 2, 4, 20, 22), 2), "woodpecker": (sounds.woodpecker, (6, 8, 10, 16), 2)}
_BY_DAY = (sounds.songbird, sounds.songbird, sounds.songbird, sounds.crow, sounds.car, sounds.bell)
_BY_NIGHT = (sounds.car, sounds.bell, sounds.songbird)


@dataclass(frozen=True)
class Demo:
    folder: Path
    classes: list[str]
    events: list[Event]  # the truth, which is also in the folder's events.csv


def make_demo(folder: StrPath) -> Demo:
    """Write the recordings into `folder`, unless they are there already. They are the same every time."""
    folder = Path(folder).absolute()
    truth = folder / "events.csv"
    files = {f"{site}/20260501_{hour:02}0000.wav": (site, hour) for site in _SITES for hour in _HOURS}
    if not all((folder / name).is_file() for name in [truth.name, *files]):
        events = []
        beds = {site: bed(np.random.default_rng(0), 2 * _SECONDS) for site, bed in _SITES.items()}
        for seed, (file, (site, hour)) in enumerate(files.items()):
            samples, calls = _recording(np.random.default_rng(seed), beds[site], hour)
            with whole_file(folder / file) as draft, draft.open("wb") as written:
                soundfile.write(written, samples, RATE_HZ, format="WAV")
            events += [Event(file, *call) for call in calls]
        write_events(events, truth, "csv")
    return Demo(folder, list(_HIDDEN), list(read_table(truth).events))


def _recording(
    rng: np.random.Generator, bed: Sound, hour: int
) -> tuple[Sound, list[tuple[float, float, str]]]:
    mix, calls = bed[rng.integers(len(bed) // 2) :][: _SECONDS * RATE_HZ] * rng.uniform(0.8, 1.2), []
    slots = iter(rng.permutation(_SECONDS // _SLOT_S))

    def place(sound: Sound, level: float) -> tuple[float, float]:
        start = next(slots) * _SLOT_S * RATE_HZ + rng.integers(_SLOT_S * RATE_HZ - len(sound) + 1)
        mix[start : start + len(sound)] += level * sound
        return round(float(start / RATE_HZ), 2), round(float((start + len(sound)) / RATE_HZ), 2)

    for label, (bird, hours, most) in _HIDDEN.items():
        for _ in range(rng.integers(1, most + 1) if hour in hours else 0):
            calls.append((*place(bird(rng), rng.uniform(1.5, 3)), label))
    others = _BY_DAY if 5 <= hour < 20 else _BY_NIGHT
    for choice in rng.integers(len(others), size=len(others) // 2):
        place(others[choice](rng), rng.uniform(0.7, 2))
    return 0.02 * mix, sorted(calls)
