"""Run Earmark, or its tests, from this folder with nothing but Python.

    python run.py demo              # or any other `earmark` command
    python run.py test              # further arguments go to pytest

The first run installs what it needs into `.venv`, beside this file. If this Python is too old, or so new
that a library has no build for it, `uv` finds or fetches one that works. This file itself runs on Python 3.8.
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)

# Every library has a build for this Python on every system that we support. Windows on ARM runs Intel's.
SAFE_PYTHON = "cpython-3.12-windows-x86_64" if os.name == "nt" else "3.12"

UNREACHABLE = re.compile(r"Retrying \(|ConnectionError|ProxyError|SSLError|CERTIFICATE_VERIFY|timed out")
NO_BUILD = re.compile(r"No matching distribution found for (\S+)|ResolutionImpossible")


class NoBuild(Exception):
    """A library has no build for this Python on this system."""


def python_of(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def say(text: str) -> None:
    print(text, file=sys.stderr)


def make_environment(folder: Path) -> None:
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")


def pip_install(environment: Path, *arguments: str) -> None:
    """Install ready-made builds only, so that no compiler is needed. A failure is told by its true cause."""
    command = [str(python_of(environment)), "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    done = subprocess.run(
        [*command, *arguments], cwd=ROOT, stderr=subprocess.PIPE, text=True, errors="replace"
    )
    if done.returncode == 0:
        return
    if UNREACHABLE.search(done.stderr):
        sys.exit(
            f"{done.stderr}\nThe package index could not be reached. Check the network, and any proxy or "
            "certificate that it needs, then run this again."
        )
    missing = NO_BUILD.search(done.stderr)
    if missing:
        raise NoBuild(missing.group(1) or "one of the libraries")
    sys.exit(f"{done.stderr}\nThe install failed, for the reason that pip gives above.")


def install_earmark(extras: str) -> None:
    pip_install(HOME, "--constraint", "constraints.txt", "--editable", f".{extras}")


def remake_with_safe_python() -> None:
    """Have `uv` make the environment anew, from a Python that it finds on this machine or downloads."""
    with tempfile.TemporaryDirectory() as name:
        tools = Path(name)
        make_environment(tools)
        try:
            pip_install(tools, "uv")
        except NoBuild:  # it has one for every system, so the index must be withholding it
            sys.exit("The package index offers no `uv`. Check pip's settings, or run this with Python 3.12.")
        command = [str(python_of(tools)), "-m", "uv", "venv", "--quiet", "--clear", "--seed", "--no-project"]
        with_system_certificates = {**os.environ, "UV_NATIVE_TLS": "1", "UV_SYSTEM_CERTS": "1"}
        if subprocess.call([*command, "--python", SAFE_PYTHON, str(HOME)], env=with_system_certificates):
            sys.exit("Python 3.12 could not be found or fetched. Install it, and run this again with it.")


def install(extras: str) -> None:
    """Install the project, unless that was done since its requirements last changed."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(requirements + f"{ROOT}{extras}".encode()).hexdigest()
    done = HOME / f"installed-{digest[:12]}"
    if done.exists():
        return
    say(f"Installing Earmark into {HOME}. This takes a minute or two, once.")
    try:
        install_with_a_python_that_works(extras)
    except NoBuild as library:
        sys.exit(
            f"There is no build of {library} for this system ({platform.platform()}). Earmark needs 64-bit "
            "Windows 10, macOS 12, or Linux with glibc 2.28, or a later one."
        )
    done.touch()


def install_with_a_python_that_works(extras: str) -> None:
    if not python_of(HOME).exists() and sys.version_info >= OLDEST_PYTHON:
        make_environment(HOME)
    if python_of(HOME).exists():
        try:
            return install_earmark(extras)
        except NoBuild as library:
            say(f"There is no build of {library} for this Python, so Earmark will use Python 3.12.")
    else:
        say(f"Python {platform.python_version()} is too old, so Earmark will use Python 3.12.")
    remake_with_safe_python()
    return install_earmark(extras)


def run(*arguments: str) -> None:
    command = [str(python_of(HOME)), "-m", *arguments]
    if os.name == "nt":  # Windows cannot replace a process, so wait, and leave Ctrl-C to the child
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    if sys.argv[1:2] == ["test"]:
        install("[test,cluster]")
        os.chdir(ROOT)
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the workers already fill the cores
        run("pytest", "--numprocesses=2", "--dist=worksteal", *sys.argv[2:])
    else:
        install("")
        run("earmark", *sys.argv[1:])
