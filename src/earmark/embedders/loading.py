"""Build an embedder's graphs once, and keep them in the cache for later runs and other processes."""

import hashlib
import importlib
import json
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from earmark.embedders.blueprint import GRAPHS, Blueprint
from earmark.embedders.catalogue import Preset, look_up
from earmark.embedders.downloads import cache_folder, checksum
from earmark.embedders.embedder import Embedder
from earmark.embedders.runner import NetworkRunner
from earmark.embedders.spec import EmbedderSpec
from earmark.errors import EarmarkError, UsageError
from earmark.files import whole_file

KEEP_OUTDATED_S = 7 * 86_400  # another version of Earmark may share the cache


def load(spec: EmbedderSpec, *, threads: int = 1, device: str | None = None) -> Embedder:
    """The embedder that `spec` stands for, downloaded and built if the cache lacks it."""
    return Embedder(spec, [_blueprint(member) for member in spec.members], threads=threads, device=device)


def announce(text: str) -> None:
    """Tell the user something before a wait, on the stream where its progress will show."""
    print(text, file=sys.stderr, flush=True)


def _blueprint(spec: EmbedderSpec) -> Blueprint:
    identity = _digest(f"{spec.name} {spec.sha256} {spec.version}".encode())
    path = cache_folder() / "graphs" / f"{identity}-{_code_version()}.zip"
    with suppress(OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile):  # absent or damaged
        return _read(path)
    blueprint = _build(spec)
    with suppress(OSError, EarmarkError):  # a read-only cache costs only time
        _write(path, blueprint)
        for other in path.parent.glob(f"{identity}-*.zip"):
            if time.time() - other.stat().st_mtime > KEEP_OUTDATED_S:
                other.unlink()
    return blueprint


def _build(spec: EmbedderSpec) -> Blueprint:
    from earmark.embedders.calibration import calibrate

    preset, options = look_up(spec.name)
    if spec.version > preset.newest_version:
        raise EarmarkError(f"These vectors of {spec.name} come from a newer Earmark. Upgrade to use them.")
    if preset.licence:
        announce(preset.licence)
    module, _, function = preset.builder.partition(".")
    build = getattr(importlib.import_module(f"earmark.embedders.models.{module}"), function)
    files = [_weights(spec, preset)] if preset.needs_weights else []
    version = {"version": spec.version} if preset.newest_version > 1 else {}
    try:
        with np.errstate(all="ignore"):
            blueprint: Blueprint = build(*files, **options, **version)
        centre, spread = calibrate(NetworkRunner(blueprint))
    except (AttributeError, KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, UsageError) or not files:
            raise
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(". ")
        raise EarmarkError(
            f"{files[0]} does not fit the embedder {spec.name}: {cause}. Name the embedder that it belongs "
            "to with --embedder, and give several --weights in the order of their embedders."
        ) from error
    return replace(
        blueprint, centre=tuple(centre.tolist()), spread=tuple(spread.tolist()), licence=preset.licence
    )


def _weights(spec: EmbedderSpec, preset: Preset) -> Path:
    own = Path(spec.weights) if spec.weights else None
    if own and own.is_file() and checksum(own, preset.member) == spec.sha256:
        return own
    if preset.published and preset.published.sha256 == spec.sha256:
        return preset.published.fetch()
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
