"""Output files that are complete or absent, and never take the place of an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from earmark.errors import EarmarkError

StrPath = str | os.PathLike[str]

PROJECT_DATABASE = "earmark.sqlite"
_PROJECT_PARTS = (
    *(PROJECT_DATABASE, f"{PROJECT_DATABASE}-journal", "indexing.lock", "page.json"),
    *("vectors", "examples", "audits", "cache"),
)
_OUTPUT_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".html", ".json", ".png", ".svg", ".pdf")
_EXPORTED_MODEL_MARK = b"earmark_format"
_SNIFFED_BYTES = 2**16


@contextmanager
def output_file(path: StrPath, *, model: bool = False) -> Iterator[Path]:
    """`whole_file` for a path that a user names, which `refuse_protected` checks first."""
    refuse_protected(path, model=model)
    with whole_file(path) as draft:
        yield draft


def refuse_protected(path: StrPath, *, model: bool = False) -> None:
    """Raise if writing `path` would harm any project, recording or model. Every output passes through here.

    An output may replace text, or a file with an output's suffix. With `model`, it may also replace a model
    that Earmark exported.
    """
    path = Path(path)
    if folder := project_holding(path):
        raise EarmarkError(
            f"{path} is part of the project in {folder}, so it will not be replaced. Choose another name."
        )
    if not path.is_file() or path.resolve().suffix.lower() in _OUTPUT_SUFFIXES:
        return
    with path.open("rb") as file:
        content = file.read(None if model else _SNIFFED_BYTES)
        if b"\0" not in content or (model and _EXPORTED_MODEL_MARK in content):
            return
    raise EarmarkError(
        f"{path} holds a recording, a model or other data, so it will not be replaced. Choose another name."
    )


def project_holding(path: Path) -> Path | None:
    """The folder of the project that `path` is, or would be, a part of."""
    path = path.resolve()
    for part in (path, *path.parents):
        if part.name.lower() in _PROJECT_PARTS and (part.parent / PROJECT_DATABASE).is_file():
            return part.parent
    return None


@contextmanager
def whole_file(path: StrPath) -> Iterator[Path]:
    """Give a temporary path that becomes `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise EarmarkError(f"Cannot write {path}: it is a folder. Give a file name.")
    draft = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise EarmarkError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check that the disk has room, the folder is writable and no program has the file open."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def refuse_filled_folder(path: StrPath) -> None:
    """Raise unless `path` is new or an empty folder, and no part of a project."""
    refuse_protected(path)
    if Path(path).exists() and (Path(path).is_file() or any(Path(path).iterdir())):
        raise EarmarkError(f"{path} is not an empty folder, so nothing was written. Choose a new name.")


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Give a temporary folder that becomes `path` if the block succeeds. Nothing is ever replaced."""
    target = Path(path).resolve()
    refuse_filled_folder(path)
    draft = target.with_name(f".{secrets.token_hex(4)}.part")
    try:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():  # it may be where the user's shell stands, so it stays
            for entry in list(draft.iterdir()):
                shutil.move(entry, target)
        else:
            draft.rename(target)
    except OSError as error:
        raise EarmarkError(
            f"Cannot write {path}: {error.strerror}. Check that the disk has room and the folder is writable."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def refuse_overwrite(path: StrPath, inputs: Iterable[StrPath]) -> None:
    """Raise if `path` is one of `inputs` under any name: a link, or another letter case."""
    if not Path(path).exists():
        return
    target = Path(path).stat()
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(target, Path(source).stat()):
                raise EarmarkError(f"{path} is an input, so it will not be replaced. Choose another name.")


def common_parent(roots: Iterable[Path]) -> str:
    """The folder that tables count these folders' and files' paths from; empty if they share none."""
    try:
        return os.path.commonpath([root.parent if root.is_file() else root for root in roots])
    except ValueError:
        return ""
