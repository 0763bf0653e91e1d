"""Which systems Earmark installs on, by pip's own resolution from ready-made builds. It installs nothing.

python -m benchmarks.platforms
"""

import json
import re
import subprocess
import sys
import tempfile
import tomllib

from benchmarks.data import ROOT

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SHOWN = ("onnxruntime", "av")


def linux(machine: str) -> list[str]:
    """pip does not work out the tags of older glibcs for itself."""
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(5, 29))]


SYSTEMS = {
    "Windows, Intel or AMD": ["win_amd64"],
    "Windows, ARM": ["win_arm64"],
    **{f"macOS {number}, Apple silicon": [f"macosx_{number}_0_arm64"] for number in (12, 13, 14)},
    **{f"macOS {number}, Intel": [f"macosx_{number}_0_x86_64"] for number in (12, 13)},
    "Linux, x86, glibc 2.28": linux("x86_64"),
    "Linux, ARM, glibc 2.28": linux("aarch64"),
}


def resolve(tags: list[str], python: str) -> str:
    """The versions that pip would choose of the libraries with the fewest builds, or what it lacks."""
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    with tempfile.TemporaryDirectory() as target:
        options = ["--dry-run", "--quiet", "--report=-", "--only-binary=:all:", f"--target={target}"]
        options += ["--constraint", ROOT / "constraints.txt", f"--python-version={python}"]
        options += [f"--platform={tag}" for tag in tags]
        command = [sys.executable, "-m", "pip", "install", *options, *requirements]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        lacking = re.search(r"distribution found for ([\w-]+)|Cannot install ([\w-]+)", done.stderr)
        return f"no {lacking[1] or lacking[2]}" if lacking else done.stderr.strip().splitlines()[-1]
    chosen = {
        each["metadata"]["name"]: each["metadata"]["version"] for each in json.loads(done.stdout)["install"]
    }
    return ", ".join(f"{name} {chosen[name]}" for name in SHOWN)


if __name__ == "__main__":
    for system, tags in SYSTEMS.items():
        for python in sys.argv[1:] or PYTHONS:
            print(f"{system:<26} Python {python}   {resolve(tags, python)}", flush=True)
