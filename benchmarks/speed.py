"""Every speed and memory figure, beside its peer from the same run.

    python -m benchmarks.speed [PART...] [--release]

It needs an otherwise idle machine. See `docs/benchmarks.md`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import data
from earmark import embedders

# Each part's module and arguments.
WITH_THEIR_OWN_PEERS = {
    "indexing": ["indexing"],
    "imports": ["imports"],
    "first_clip": ["first_clip"],
    "page": ["page", "latency"],
    "edges": ["events.timing"],
    "many_classes": ["many_classes"],
}
ALSO_IN_RELEASE = {
    "scale": ["scale"],
    "planted": ["planted"],
    "forest_round": ["forest_round"],
    "growth": ["growth"],
}
PARTS = WITH_THEIR_OWN_PEERS | ALSO_IN_RELEASE


def run(part: str, folder: Path = data.ROOT, **variables: str) -> None:
    module, *arguments = PARTS[part]
    command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True)


def run_in_release(part: str) -> None:
    """Run the last release's own benchmark on its own code, with today's recordings and weights."""
    release = data.last_release().resolve()
    cache = release / "build/benchmarks"
    (weights,) = embedders.fetch(embedders.choose("mn04", data.WEIGHTS)[0])
    links = {cache / name: data.soundscapes(name) for name in ("pool", "test")}
    links[release.parent / "shared/models/mn04-standin.pt"] = weights
    if (names := weights.with_name("class_labels_indices.csv")).exists():
        links[release.parent / "shared/models" / names.name] = names
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(target.resolve())
    print(f"The same for release {data.LAST_RELEASE}:", flush=True)
    run(part, release, PYTHONPATH=str(release / "src"), EARMARK_BENCHMARKS=str(cache))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--release", action="store_true", help="time the last release after each part")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    for name in options.parts or PARTS:
        run(name)
        if options.release and name in ALSO_IN_RELEASE:
            run_in_release(name)
