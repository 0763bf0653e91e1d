"""Teach, audit and verify each class of the soundscapes and the birds, and set the results beside the truth.

    python -m benchmarks.survey [--tuning] [--seeds N] [--sets NAME...] [--keep FILE]

The listener is simulated. Settings are chosen with `--tuning`, on classes that are not otherwise reported.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import data
from benchmarks.survey import runs, surveys
from benchmarks.survey.table import print_table

SETS = {"soundscapes": surveys.soundscapes, "birds": surveys.birds}
# By whether one site is deaf: the numbers of answers after which the model is audited.
STRENGTHS = {False: (20, 60, 120), True: (60,)}
USUAL_ANSWERS = 60


def cases(survey: surveys.KnownSurvey, label: str, seed: int, deaf: bool) -> Iterator[dict]:
    with (
        tempfile.TemporaryDirectory(dir=data.CACHE) as scratch,
        survey.copy(Path(scratch, "taught"), seed) as taught,
    ):
        for answers in STRENGTHS[deaf]:
            runs.teach(taught, survey, label, answers)
            taught.detect()  # the copies reuse what it measured
            with surveys.copy_of(taught.folder, Path(scratch, f"audited {answers}")) as project:
                case = runs.audited(project, survey, label)
            case["model"] = f"{answers} answers{', deaf at one site' if deaf else ''}"
            for days in runs.OCCASIONS if answers == USUAL_ANSWERS and not deaf else ():
                with surveys.copy_of(taught.folder, Path(scratch, f"verified {days}")) as project:
                    case[f"history {days}"] = runs.history_answers(project, survey, label, days)
            yield case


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
    for seed in range(options.seeds):
        for name in options.sets:
            for deaf in STRENGTHS:
                survey = SETS[name](options.tuning, deaf)
                for label in survey.events:
                    key = f"{name}, {label}, deaf {deaf}, seed {seed}"
                    if key not in kept:
                        kept[key] = list(cases(survey, label, seed, deaf))
                        if options.keep:
                            options.keep.write_text(json.dumps(kept))
                    results[name] += kept[key]
    for name, each in results.items():
        print_table(name, each)


if __name__ == "__main__":
    main()
