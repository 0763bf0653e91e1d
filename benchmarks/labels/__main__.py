"""With task names, print their curves. With none, also judge every claim and draw the README's plot."""

import sys

from benchmarks import data
from benchmarks.labels import plot, table
from benchmarks.labels.tasks import TASKS

names = sys.argv[1:]
if unknown := set(names) - set(TASKS):
    sys.exit(f"There is no task {min(unknown)}. Choose from: {', '.join(TASKS)}.")
for name in names or TASKS:
    print(*table.curve_table(name), "", sep="\n", flush=True)
if not names:
    print(*table.claim_table(), sep="\n")
    plot.draw(data.ROOT / "docs/images/curves.png")
