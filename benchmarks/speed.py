"""Every speed and memory figure, beside its peer from the same run.

    python -m benchmarks.speed [indexing scale planted first_clip page forest_round growth]

It needs `../shared`, what `.ci/run` installs, about 35 GB of disk and an otherwise idle machine.
"""

import subprocess
import sys

PARTS = {
    "indexing": [],
    "scale": [],
    "planted": [],
    "first_clip": [],
    "page": ["latency"],
    "forest_round": [],
    "growth": [],
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *PARTS[part]], check=True)
