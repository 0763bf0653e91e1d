"""Feed Earmark's parsers damaged files. Each must give a result or an `EarmarkError`, within the caps.

    python -m benchmarks.fuzz                   # every target, ten minutes each
    python -m benchmarks.fuzz raven --seconds 30

Each module in `benchmarks/fuzzing` has `TARGETS`, a dictionary of `Target`. A case depends only on the
seed and its number. Failing cases are kept in `fuzz/` in the benchmarks' folder. The caps need Linux.
"""

import argparse
import faulthandler
import importlib
import pkgutil
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import fuzzing
from benchmarks.data import CACHE
from benchmarks.fuzzing import Target
from earmark.errors import EarmarkError

CASE_CPU_S = 5
CASE_WALL_S = 300  # for a case that is stuck where no signal reaches it
MEMORY_BYTES = 1_000_000_000  # beyond what the process holds after reading the undamaged files


class TooSlow(BaseException):
    """Not an `Exception`, so that no parser can report it as a damaged file."""


def targets() -> dict[str, Target]:
    modules = (
        importlib.import_module(f"{fuzzing.__name__}.{m.name}")
        for m in pkgutil.iter_modules(fuzzing.__path__)
    )
    return {name: target for module in modules for name, target in module.TARGETS.items()}


def fuzz(name: str, target: Target, seconds: float, seed: int, scratch: Path) -> bool:
    """Run one target in this process, print what happened, and say whether every case passed."""
    samples = [(path.name, path.read_bytes()) for path in _checked_samples(target, scratch)]
    _cap_this_process()
    kept = CACHE / "fuzz" / name
    kept.mkdir(parents=True, exist_ok=True)
    failures: set[str] = set()
    cases = refused = 0
    slowest_s, deadline = 0.0, time.monotonic() + seconds
    while time.monotonic() < deadline:
        rng = random.Random(f"{seed}/{cases}")
        file_name, data = rng.choice(samples)
        case = kept / f"running-{file_name}"  # a crash of the whole process leaves it there
        case.write_bytes(target.mutate(data, rng, target.words))
        started = time.process_time()
        faulthandler.dump_traceback_later(CASE_WALL_S, exit=True)
        signal.setitimer(signal.ITIMER_PROF, CASE_CPU_S)
        try:
            target.parse(case)
        except (Exception, TooSlow) as error:
            if isinstance(error, EarmarkError) and not isinstance(error.__cause__, MemoryError):
                refused += 1
            elif (fault := _fault(error)) not in failures:
                failures.add(fault)
                copy = shutil.copyfile(case, kept / f"{seed}-{cases}-{file_name}")
                print(f"{name}: {fault}\n  {copy}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        case.unlink()
        cases, slowest_s = cases + 1, max(slowest_s, time.process_time() - started)
    faulthandler.cancel_dump_traceback_later()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    print(
        f"{name}: {cases:,} cases in {seconds:g} s ({time.process_time():.0f} s CPU), {refused:,} refused, "
        f"{len(failures)} faults; slowest {slowest_s:.2f} s, peak {peak_mb} MB"
    )
    return not failures


def _checked_samples(target: Target, scratch: Path) -> list[Path]:
    """Damage to a file that is refused anyway would test nothing."""
    paths = list(target.samples(scratch))
    for path in paths:
        target.parse(path)
    return paths


def _cap_this_process() -> None:
    def stop(*_: object) -> None:
        raise TooSlow

    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + MEMORY_BYTES, resource.RLIM_INFINITY))
    signal.signal(signal.SIGPROF, stop)
    faulthandler.enable()


def _fault(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((each for each in reversed(frames) if "earmark" in Path(each.filename).parts), frames[-1])
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def main() -> None:
    known = targets()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=", ".join(known))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if len(options.names) == 1:
        with tempfile.TemporaryDirectory() as scratch:
            (name,) = options.names
            sys.exit(not fuzz(name, known[name], options.seconds, options.seed, Path(scratch)))
    command = [
        sys.executable,
        "-m",
        "benchmarks.fuzz",
        f"--seconds={options.seconds}",
        f"--seed={options.seed}",
    ]
    failed = [
        name for name in options.names or known if subprocess.run([*command, name], check=False).returncode
    ]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
