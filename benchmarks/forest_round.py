"""A round of `ac` on 100,000 windows, against scikit-activeml's uncertainty query with the same forest.

Both fit 100 trees to the same answers and pick from the same vectors, on one thread.
"""

import argparse
import time

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.ensemble import RandomForestClassifier

import earmark

WINDOWS, ROUNDS, EVERY = 100_000, 100, 10


def make_pool(width):
    """Clusters of background, and a sound in 7% of the windows that shifts a fifth of their numbers."""
    rng = np.random.default_rng(0)
    present = rng.random(WINDOWS) < 0.07
    vectors = rng.standard_normal((WINDOWS, width), np.float32)
    vectors += rng.standard_normal((40, width), np.float32)[rng.integers(40, size=WINDOWS)]
    vectors[present, : width // 5] += rng.uniform(0.3, 2, (present.sum(), 1))
    return vectors, present


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, nargs="+", default=[384, 2016])
    for width in parser.parse_args().width:
        vectors, present = make_pool(width)
        learner = earmark.Learner(vectors, ["sound"], method="ac")
        told, ours, theirs = np.full(WINDOWS, np.nan), [], []
        rows = [present.argmax(), present.argmin()]
        for turn in range(ROUNDS):
            for row in rows:
                learner.tell(row, ["sound"] * int(present[row]))
                told[row] = present[row]
            began = time.process_time()
            rows = [learner.ask()]
            ours.append(time.process_time() - began)
            if turn % EVERY == EVERY // 2:
                forest = SklearnClassifier(RandomForestClassifier(100, random_state=turn), classes=[0, 1])
                began = time.process_time()
                UncertaintySampling("least_confident", random_state=0).query(vectors, told, forest)
                theirs.append(time.process_time() - began)
        print(
            f"{width} numbers a window: ac {np.mean(ours) * 1000:.0f} ms a round "
            f"(the first, {ours[0] * 1000:.0f} ms, included), "
            f"scikit-activeml {np.mean(theirs) * 1000:.0f} ms, "
            f"{np.mean(theirs) / np.mean(ours):.1f} times as long"
        )


if __name__ == "__main__":
    main()
