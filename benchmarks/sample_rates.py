"""What matching to one band gains on real birds, when a model meets another sample rate.

A ridge classifier is taught every label of two thirds of NIPS4Bplus's files at one rate, and tested on the
other third at another rate, in turn. It takes about three minutes.
"""

import csv
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import soundfile
import soxr
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score, f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import data
from earmark import embedders
from earmark.audio import Band

WINDOW_S, FOLDS, FEWEST_WINDOWS, LEAST_OVERLAP_S = 2, 3, 20, 0.02
TAUGHT_AND_MET_HZ = [(44_100, 22_050), (44_100, 16_000), (16_000, 44_100)]


def read_labels(files: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    """Windows by the commoner classes, and each window's fold."""
    events = defaultdict(list)
    with (data.public_set("nips4b") / "events.csv").open() as table:
        for row in csv.DictReader(table):
            events[Path(row["file"]).name].append((float(row["start"]), float(row["end"]), row["label"]))
    held, folds = [], []
    for number, file in enumerate(files):
        for first_s in WINDOW_S * np.arange(soundfile.info(file).duration // WINDOW_S):
            held.append(
                {
                    label
                    for start_s, end_s, label in events[file.name]
                    if min(end_s, first_s + WINDOW_S) - max(start_s, first_s) > LEAST_OVERLAP_S
                }
            )
            folds.append(number % FOLDS)
    counts = Counter(label for labels in held for label in labels)
    classes = sorted(label for label, count in counts.items() if count >= FEWEST_WINDOWS)
    return np.array([[label in labels for label in classes] for labels in held]), np.array(folds)


def embed(embedder: embedders.Embedder, files: list[Path], rate_hz: int, band: Band | None) -> np.ndarray:
    """The vectors of the files' whole windows, as if they had been recorded at `rate_hz`."""
    vectors = []
    for file in files:
        samples, own_hz = soundfile.read(file, dtype="float32")
        shape = len(samples) // (WINDOW_S * own_hz), WINDOW_S * embedder.rate_hz
        if shape[0]:
            heard = soxr.resample(soxr.resample(samples, own_hz, rate_hz), rate_hz, embedder.rate_hz)
            windows = np.resize(heard, shape)
            matched = [band.match(each, embedder.rate_hz, rate_hz) for each in windows] if band else windows
            vectors.append(embedder.embed(matched))
    return np.concatenate(vectors)


def held_out_scores(taught: np.ndarray, met: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    scores = np.zeros(labels.shape)
    for fold in range(FOLDS):
        model = make_pipeline(StandardScaler(), Ridge(alpha=1000))
        scores[folds == fold] = model.fit(taught[folds != fold], labels[folds != fold]).predict(
            met[folds == fold]
        )
    return scores


def main() -> None:
    files = sorted((data.public_set("nips4b") / "audio").iterdir())
    labels, folds = read_labels(files)
    embedder = embedders.load(embedders.choose("mn04", data.weights("mn04"))[0])
    rates_hz = {rate_hz for pair in TAUGHT_AND_MET_HZ for rate_hz in pair}
    unmatched = {rate_hz: embed(embedder, files, rate_hz, None) for rate_hz in rates_hz}
    print(f"{len(labels):,} windows, {labels.shape[1]} classes, {labels.sum()} true labels")
    for taught_hz, met_hz in TAUGHT_AND_MET_HZ:
        taught = unmatched[taught_hz]
        own_scores = held_out_scores(taught, taught, labels, folds)
        # Each threshold flags as many windows at the taught rate as truly hold its class.
        thresholds = [np.quantile(*each) for each in zip(own_scores.T, 1 - labels.mean(axis=0), strict=True)]
        matched = embed(embedder, files, met_hz, Band(taught_hz / 2, embedder.top_hz))
        for name, met in (("the same rate", taught), ("unmatched", unmatched[met_hz]), ("matched", matched)):
            scores = held_out_scores(taught, met, labels, folds)
            flagged = scores >= thresholds
            print(
                f"{taught_hz} Hz to {met_hz} Hz, {name:<13}"
                f"  mAP {average_precision_score(labels, scores):.3f}"
                f"  F1 {f1_score(labels, flagged, average='macro'):.3f}  flagged {flagged.sum()}",
                flush=True,
            )


if __name__ == "__main__":
    main()
