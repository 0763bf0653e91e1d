"""Build an embedder's graphs once, and keep them in the cache for later runs and other processes."""

import hashlib
import importlib
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from earmark.embedders.blueprint import GRAPHS, Blueprint
from earmark.embedders.catalogue import Preset, look_up
from earmark.embedders.downloads import cache_folder, checksum
from earmark.embedders.runner import Embedder
from earmark.embedders.spec import EmbedderSpec
from earmark.errors import EarmarkError, UsageError
from earmark.files import whole_file


def load(spec: EmbedderSpec, *, threads: int = 1, device: str | None = None) -> Embedder:
    """The embedder that `spec` stands for, downloaded and built if the cache lacks it."""
    identity = _digest(f"{spec.name} {spec.sha256} {spec.version}".encode())
    path = cache_folder() / "graphs" / f"{identity}-{_code_version()}.zip"
    try:
        blueprint = _read(path)
    except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile):  # absent or damaged
        blueprint = _build(spec)
        with suppress(OSError, EarmarkError):  # a read-only cache costs only time
            for outdated in path.parent.glob(f"{identity}-*.zip"):
                outdated.unlink()
            _write(path, blueprint)
    return Embedder(spec, blueprint, threads=threads, device=device)


def _build(spec: EmbedderSpec) -> Blueprint:
    from earmark.embedders.calibration import calibrate

    model, options = look_up(spec.name)
    module, _, function = model.builder.partition(".")
    build = getattr(importlib.import_module(f"earmark.embedders.models.{module}"), function)
    files = [_weights(spec, model)] if model.needs_weights else []
    versions = {"version": spec.version} if model.newest_version > 1 else {}
    try:
        with np.errstate(all="ignore"):
            blueprint: Blueprint = build(*files, **options, **versions)
        centre, spread = calibrate(Embedder(spec, blueprint))
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, UsageError) or not files:
            raise
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(". ")
        raise EarmarkError(
            f"{files[0]} does not fit the embedder {spec.name}: {cause}. "
            "Name the embedder that it belongs to with --embedder."
        ) from error
    return replace(blueprint, centre=tuple(centre.tolist()), spread=tuple(spread.tolist()))


def _weights(spec: EmbedderSpec, model: Preset) -> Path:
    if spec.weights and (path := Path(spec.weights)).is_file() and checksum(path) == spec.sha256:
        return path
    if model.published and model.published.sha256 == spec.sha256:
        return model.published.fetch()
    raise EarmarkError(
        f"The weights of {spec.name}, {spec.weights or 'as first used'}, are missing or have changed. "
        "Put the file back, or give its new place with --weights."
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@cache
def _code_version() -> str:
    """Graphs built by other code are never reused."""
    return _digest(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def _read(path: Path) -> Blueprint:
    with zipfile.ZipFile(path) as archive:
        graphs = {name: archive.read(name) for name in GRAPHS}
        return Blueprint.from_figures(json.loads(archive.read("figures")), **graphs)


def _write(path: Path, blueprint: Blueprint) -> None:
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("figures", json.dumps(blueprint.figures()))
        for name in GRAPHS:
            archive.writestr(name, getattr(blueprint, name))
