"""Print the named tasks' curves. With no names, print them all and the scorecard, and plot them."""

import argparse

from benchmarks import data
from benchmarks.labels import plot, table
from benchmarks.labels.tasks import TASKS

parser = argparse.ArgumentParser("python -m benchmarks.labels", description=__doc__)
parser.add_argument("tasks", nargs="*", help=", ".join(TASKS))
parser.add_argument("--tuning", action="store_true", help="use the data that settings may be chosen on")
options = parser.parse_args()
if unknown := set(options.tasks) - set(TASKS):
    parser.error(f"There is no task {min(unknown)}. Choose from: {', '.join(TASKS)}.")
for name in options.tasks or TASKS:
    if TASKS[name].cases(options.tuning):
        print(*table.curve_table(name, tuning=options.tuning), "", sep="\n", flush=True)
if not options.tasks and not options.tuning:
    print(*table.scorecard(), sep="\n")
    plot.draw(data.ROOT / "docs/images/curves.png")
