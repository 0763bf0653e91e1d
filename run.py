"""Run Earmark, or its tests, from this folder with nothing but Python.

    python run.py demo              # or any other `earmark` command
    python run.py test              # further arguments go to pytest

The first run installs what it needs into `.venv`, beside this file.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless that was done since its requirements last changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode())
    done = HOME / f"installed-{wanted.hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing Earmark into {HOME}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The install failed; pip's message is above. Check the network, then run this again.")
    done.touch()


def run(*arguments: str) -> None:
    command = [str(PYTHON), "-m", *arguments]
    if os.name == "nt":  # Windows cannot replace a process, so wait, and leave Ctrl-C to the child
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Earmark needs Python 3.11 or later.")
    if sys.argv[1:2] == ["test"]:
        install("[test,cluster]")
        os.chdir(ROOT)
        run("pytest", "--numprocesses=2", *sys.argv[2:])
    else:
        install("")
        run("earmark", *sys.argv[1:])
