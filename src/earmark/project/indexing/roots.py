"""The folders that a project follows, and what becomes of recordings that are no longer in them."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from earmark import audio
from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath
from earmark.store import Store

MISSING = "not found; plug its drive in, index the place that it moved to, or index with --forget-missing"


def roots_to_walk(store: Store, paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """The paths that were named, or with none, those indexed before that can be reached."""
    if roots := audio.existing_paths(paths):
        return roots
    if not (known := store.recordings.roots):
        raise UsageError("There is nothing to index yet. Name a folder of recordings.")
    if roots := [root for root in known if os.path.lexists(root)]:
        return audio.existing_paths(roots)
    raise EarmarkError(
        f"{known[0]} is not there. Plug its drive in or, if it has moved, run `earmark index NEW_PLACE`."
    )


def begin(store: Store, roots: Sequence[Path]) -> None:
    with store.transaction():
        store.recordings.set_roots(_outermost([*store.recordings.roots, *roots]))
        _set_unfinished(store, _outermost([*_unfinished(store), *roots]))


def finish(store: Store, walked: Sequence[Path], held: Iterable[Path], vacated: Iterable[Path]) -> None:
    """Stop following the roots that hold nothing, and those that have moved away."""
    holding, left = _with_ancestors(held), _with_ancestors(vacated)
    known = store.recordings.roots
    kept = [root for root in known if root in holding and (root not in left or os.path.lexists(root))]
    done, followed = set(walked), set(kept or known)
    with store.transaction():
        store.recordings.set_roots(kept or known)
        waiting = [root for root in _unfinished(store) if not is_below(root, done)]
        _set_unfinished(store, [root for root in waiting if is_below(root, followed)])


def absentees(paths: Iterable[Path], seen: Collection[Path]) -> tuple[list[Path], dict[Path, list[Path]]]:
    """Sort the files that are gone into the deleted, and those whose whole folder is out of reach.

    An unplugged drive looks like a missing or empty folder, so only a file whose neighbours are
    still there counts as deleted. The others are grouped by the highest folder that is missing.
    """

    @cache
    def highest_missing(folder: Path) -> Path | None:
        if folder == folder.parent:
            return None if os.path.lexists(folder) else folder
        return None if os.path.lexists(folder) else highest_missing(folder.parent) or folder

    peopled = {path.parent for path in seen}
    deleted: list[Path] = []
    unreachable: dict[Path, list[Path]] = {}
    for path in paths:
        if path in seen:
            continue
        if folder := highest_missing(path.parent):
            unreachable.setdefault(folder, []).append(path)
        elif not os.path.lexists(path):
            (deleted if path.parent in peopled else unreachable.setdefault(path, [])).append(path)
    return deleted, unreachable


def is_below(path: Path, roots: Collection[Path]) -> bool:
    return path in roots or any(parent in roots for parent in path.parents)


def _outermost(roots: Sequence[Path]) -> list[Path]:
    distinct = dict.fromkeys(roots)
    return [root for root in distinct if root == root.parent or not is_below(root.parent, distinct)]


def _with_ancestors(paths: Iterable[Path]) -> set[Path]:
    found = set(paths)
    folders = {path.parent for path in found}
    return found.union(folders, *(folder.parents for folder in folders))


def _unfinished(store: Store) -> list[Path]:
    return [Path(root) for root in store.state.get("unfinished_roots", [])]


def _set_unfinished(store: Store, roots: Sequence[Path]) -> None:
    store.state.set("unfinished_roots", [root.as_posix() for root in roots])
    store.state.set("indexing_complete", not roots)
