"""The results of runs, kept on disk with the digests of the code and the vectors that gave them."""

import ast
import hashlib
import json
import sys
from functools import cache
from pathlib import Path

import earmark
from benchmarks import data
from benchmarks.labels import vectors
from benchmarks.labels.runs import Curve
from benchmarks.labels.tasks import TASKS

ROOTS = {"earmark": Path(earmark.__file__).parent, "benchmarks": data.ROOT / "benchmarks"}
REPORTING = {"benchmarks.labels.plot", "benchmarks.labels.table"}  # they only read results


def curves(name: str, method: str = "default", *, tuning: bool = False) -> list[Curve]:
    """A curve for each of a task's runs. They are run again if anything that they loaded has changed."""
    label = f"{name}.{method.replace(':', '-')}{'.tuning' * tuning}"
    path = data.CACHE / "labels" / f"{label}.json"
    if not path.exists() or not _current(json.loads(path.read_text())):
        task = TASKS[name]
        found = [task.play(run) for run in task.runs(method, tuning=tuning)]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"curves": found, "code": _loaded_code(), "vectors": vectors.used}))
    return [
        {int(n): scores for n, scores in curve.items()} for curve in json.loads(path.read_text())["curves"]
    ]


def _current(saved: dict) -> bool:
    folder = data.CACHE / "vectors"
    same_vectors = all(vectors.digest(folder / name) == digest for name, digest in saved["vectors"].items())
    return same_vectors and all(_code_digest(name) == digest for name, digest in saved["code"].items())


def _loaded_code() -> dict[str, str]:
    """Every module of Earmark and of the benchmarks that this process has imported."""
    names = [name for name in sys.modules if name.partition(".")[0] in ROOTS and name not in REPORTING]
    return {name: _code_digest(name) for name in names}


@cache
def _code_digest(module: str) -> str:
    """Comments and layout do not count. It is empty for a module that is gone."""
    package, *rest = module.split(".")
    path = ROOTS[package].joinpath(*rest)
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not source.exists():
        return ""
    return hashlib.sha256(ast.dump(ast.parse(source.read_bytes())).encode()).hexdigest()[:12]
