"""Run functions in worker processes, on this machine or behind a Dask scheduler.

Each worker is a fresh interpreter that never imports `__main__`, so a script needs no guard. It has
pipes of its own, so its death costs one task and no other, and it ends as soon as its parent does.
"""

from earmark.workers.cluster import open_workers
from earmark.workers.pool import Workers, usable_cores
from earmark.workers.process import WorkerLost, deadline

__all__ = ["WorkerLost", "Workers", "deadline", "open_workers", "usable_cores"]
