"""Make the benchmarks' copy of a public data set from its unpacked download. See `docs/benchmarks.md`."""

import argparse
import csv
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import soundfile
import soxr

from benchmarks.data import DATA

LAST_URBAN_CLIP = "184725-3-0-4.wav"  # of fold 3, in order of name

# The classes and recordings of NIPS4Bplus that the published figures use.
BIRD_CLASSES = {
    "call": "Aegcau Carcar Denmaj Erirub Galcri Galthe Gargla Loxcur Musstr Parate Pasdom Pelgra Petpet "
    "Poepal Siteur Stuvul Sylcan Sylmel Sylund Turmer",
    "song": "Anttri Carcar Cetcet Cicatr Cisjun Erirub Galcri Galthe Jyntor Lyrple Parate Petpet Phofem "
    "Plaaff Poepal Ptehey Siteur Sylcan Sylmel Sylund Tibtom Trotro Turmer",
    "drum": "Denmaj",
}
BIRD_RECORDINGS_LEFT_OUT = (
    *(44, 57, 61, 90, 215, 224, 246, 268, 280, 283, 305, 306),
    *(337, 343, 352, 421, 432, 453, 492, 553, 568, 588, 650, 666),
)


def esc50(source: Path, target: Path) -> None:
    rows = []
    for clip in read_table(only(source, "esc50.csv")):
        file = copy_as_vorbis(only(source, clip["filename"]), target, 16_000)
        rows.append((file, clip["category"], clip["fold"], clip["src_file"]))
    write_table(target / "labels.csv", ("file", "label", "fold", "group"), rows)


def urbansound8k(source: Path, target: Path) -> None:
    rows = []
    for clip in read_table(only(source, "UrbanSound8K.csv")):
        name, fold = clip["slice_file_name"], int(clip["fold"])
        if (fold, name) <= (3, LAST_URBAN_CLIP):
            file = copy_as_vorbis(only(source, name), target, 22_050)
            rows.append((file, clip["class"], fold, clip["fsID"]))
    write_table(target / "labels.csv", ("file", "label", "fold", "group"), rows)


def nips4b(source: Path, target: Path) -> None:
    classes = {f"{name}_{kind}" for kind, names in BIRD_CLASSES.items() for name in names.split()}
    rows = []
    for annotations in source.rglob("annotation_train*.csv"):
        number = annotations.stem.removeprefix("annotation_train")
        if int(number) in BIRD_RECORDINGS_LEFT_OUT:
            continue
        copy_as_vorbis(only(source, f"nips4b_birds_trainfile{number}.wav"), target, 44_100, stem=number)
        for start, duration, label in filter(None, csv.reader(annotations.read_text().splitlines())):
            if label.strip() in classes:
                start_s, end_s = float(start), float(start) + float(duration)
                rows.append((f"{number}.ogg", round(start_s, 3), round(end_s, 3), label.strip()))
    write_table(target / "events.csv", ("file", "start", "end", "label"), rows)


def only(folder: Path, name: str) -> Path:
    """The file of this name, anywhere in a folder."""
    if name not in files_in(folder):
        raise SystemExit(f"There is no {name} in {folder}. Unpack the whole download there.")
    return files_in(folder)[name]


@cache
def files_in(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.rglob("*")}


def copy_as_vorbis(recording: Path, target: Path, rate_hz: int, stem: str | None = None) -> str:
    """Write a mono copy into `target/audio`, and give its path from `target`."""
    file = f"audio/{stem or recording.stem}.ogg"
    samples, own_rate_hz = soundfile.read(recording, dtype="float32", always_2d=True)
    (target / "audio").mkdir(parents=True, exist_ok=True)
    soundfile.write(target / file, soxr.resample(samples.mean(axis=1), own_rate_hz, rate_hz), rate_hz)
    return file


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def write_table(path: Path, header: Sequence[str], rows: Iterable[tuple]) -> None:
    with path.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([header, *sorted(rows)])


SETS = {"esc50": esc50, "urbansound8k": urbansound8k, "nips4b": nips4b}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SETS)
    parser.add_argument("download", type=Path, help="the folder that it was unpacked into")
    arguments = parser.parse_args()
    SETS[arguments.name](arguments.download, DATA / arguments.name)
    print(f"Wrote {DATA / arguments.name}.")
