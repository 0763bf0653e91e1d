"""How well each embedder's vectors part ESC-50's classes, and what storing them in 8 bits costs.

python -m benchmarks.embedders [NAME...]
"""

import csv
import sys

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

import earmark
from benchmarks.data import SHARED, WEIGHTS
from earmark import embedders
from earmark.store.codec import Codec


def main(names: list[str]) -> None:
    with (SHARED / "data/esc50/labels.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    labels, folds = ([row[column] for row in rows] for column in ("label", "fold"))
    print(f"{'':14}{'numbers':>8}{'accuracy':>10}{'in 8 bits':>11}{'rounding error':>16}")
    for name in names:
        weights = WEIGHTS if name == "mn04" else None
        vectors = earmark.embed([SHARED / "data/esc50" / row["file"] for row in rows], name, weights)
        codec = Codec(*embedders.load(embedders.choose(name, weights)[0]).calibration())
        stored = codec.decode(codec.encode(vectors))
        varying = stored.std(axis=0) > 1e-3 * np.median(stored.std(axis=0))
        error = np.median((stored - vectors).std(axis=0)[varying] / vectors.std(axis=0)[varying])
        probe = make_pipeline(StandardScaler(), Normalizer(), LogisticRegression(C=100, max_iter=300))
        exact, rounded = (
            cross_val_score(probe, each[:, varying], labels, groups=folds, cv=LeaveOneGroupOut()).mean()
            for each in (vectors, stored)
        )
        print(f"{name:14}{vectors.shape[1]:8,}{exact:10.3f}{rounded:11.3f}{error:16.1%}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["mn04", "whisper-tiny", "spectral", "mfcc"])
