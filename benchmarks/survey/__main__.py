"""Teach, audit and verify each class of the soundscapes and the birds, and set the results beside the truth.

    python -m benchmarks.survey [--tuning] [--seeds N] [--sets NAME...] [--keep FILE]

The listener is simulated. Settings are chosen with `--tuning`, on classes that are not otherwise reported.
"""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path

from benchmarks import data
from benchmarks.survey import runs, surveys
from benchmarks.survey.table import print_table

SETS = {"soundscapes": surveys.soundscapes, "birds": surveys.birds}
# The answers that teach each model, and whether it is deaf at one site. The first also verifies histories.
MODELS = (60, False), (60, True), (20, False), (120, False)


def run_case(survey: surveys.KnownSurvey, label: str, seed: int, answers: int, deaf: bool) -> dict:
    case = {"model": f"{answers} answers{', deaf at one site' if deaf else ''}"}
    with (
        tempfile.TemporaryDirectory(dir=data.CACHE) as scratch,
        survey.copy(Path(scratch, "taught"), seed) as taught,
    ):
        runs.teach(taught, survey, label, answers)
        case["raw before"] = len(taught.detect())
        for days in runs.OCCASIONS if (answers, deaf) == MODELS[0] else ():
            case[f"history {days}"] = runs.history_answers(taught, survey, label, days)
        return case | runs.audited(taught, survey, label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument(
        "--keep", type=Path, help="a file of results, so that a run can be stopped and carried on"
    )
    options = parser.parse_args()
    kept = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    results = {name: [] for name in options.sets}
    for seed, (answers, deaf), name in product(range(options.seeds), MODELS, options.sets):
        survey = SETS[name](options.tuning, deaf)
        for label in survey.events:
            key = f"{name}, {label}, {answers} answers, deaf {deaf}, seed {seed}"
            if key not in kept:
                kept[key] = run_case(survey, label, seed, answers, deaf)
                if options.keep:
                    options.keep.write_text(json.dumps(kept))
            results[name].append(kept[key])
    for name, each in results.items():
        print_table(name, each)


if __name__ == "__main__":
    main()
