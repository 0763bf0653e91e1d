"""Bring a project's vectors up to date with its recordings. A run can be stopped anywhere, and resumed."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from earmark.files import StrPath
from earmark.project.core.workspace import Workspace
from earmark.project.indexing import places, roots
from earmark.project.indexing.run import IndexProgress, IndexSummary, Run
from earmark.workers import open_workers

__all__ = ["IndexProgress", "IndexSummary", "index"]


def index(
    workspace: Workspace,
    paths: StrPath | Iterable[StrPath] = (),
    *,
    sites: StrPath | None = None,
    forget_missing: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    on_progress: Callable[[IndexProgress], None] | None = None,
    stop: threading.Event | None = None,
) -> IndexSummary:
    """See `Project.index`."""
    store = workspace.store
    walked = roots.roots_to_walk(store, paths)
    if sites is not None:
        from earmark.formats import read_sites

        site_rows = read_sites(sites)
    with store.indexing_lock(), open_workers(workers, scheduler, low_priority=stop is not None) as pool:
        embedder = workspace.embedder.on(device)
        with store.vectors.writer() as writer:
            roots.begin(store, walked)
            run = Run(workspace, walked, writer, pool, embedder, on_progress, stop)
            summary = run.carry_out()
        if not summary.stopped:
            run.tidy(forget_missing)
            if sites is not None:
                summary.warnings += places.apply_site_table(store, Path(sites), site_rows)
    rates_hz = (recording.rate_hz for recording in run.identities.at.values())
    if warning := places.band_warning(rates_hz, workspace.windowing.speed, embedder.top_hz):
        summary.warnings.append(warning)
    return summary
