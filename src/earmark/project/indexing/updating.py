"""Bring a project's vectors up to date with its recordings. A run can be stopped anywhere, and resumed."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from earmark.files import StrPath
from earmark.project.core.workspace import Workspace
from earmark.project.indexing import roots, site_table
from earmark.project.indexing.bands import BandKeeper, BandWidened
from earmark.project.indexing.run import IndexProgress, IndexRun, IndexSummary
from earmark.store import Store
from earmark.workers import open_workers

__all__ = ["IndexProgress", "IndexSummary", "index"]


def index(
    workspace: Workspace,
    paths: StrPath | Iterable[StrPath] = (),
    *,
    sites: StrPath | None = None,
    encoding: str | None = None,
    forget_missing: bool = False,
    match_rates: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    on_progress: Callable[[IndexProgress], None] | None = None,
    stop: threading.Event | None = None,
) -> IndexSummary:
    """See `Project.index`."""
    store, table_notes = workspace.store, list[str]()
    walked = roots.roots_to_walk(store, paths)
    if sites is not None:
        from earmark.formats import read_sites

        site_rows = read_sites(sites, encoding=encoding, on_note=table_notes.append)
    with store.indexing_lock(), open_workers(workers, scheduler, low_priority=stop is not None) as pool:
        held_before = store.recordings.ids("current")
        bands = BandKeeper(workspace)
        if match_rates:
            bands.match_rates()
        roots.begin(store, walked)
        summary = None
        while summary is None:  # the band widens at most once for each sample rate
            with suppress(BandWidened), store.vectors.writer() as writer:
                run = IndexRun(
                    workspace, walked, writer, pool, bands, device=device, on_progress=on_progress, stop=stop
                )
                summary = run.carry_out(forget_missing=forget_missing)
        summary.warnings += bands.warnings()
        if sites is not None and not summary.stopped:
            summary.warnings += table_notes + site_table.apply_table(store, Path(sites), site_rows)
    _note_removed(summary, store, held_before)
    return summary


def _note_removed(summary: IndexSummary, store: Store, held_before: set[int]) -> None:
    removed = held_before & store.recordings.ids("replaced")
    summary.removed = len(removed)
    if removed:
        summary.set_aside = [each for each in store.recordings.set_aside() if each.recording_id in removed]
        summary.warnings[:0] = map(str, summary.set_aside)
