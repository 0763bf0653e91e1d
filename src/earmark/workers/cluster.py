"""The same pool behind a Dask scheduler.

Each Dask thread hands its tasks to a child process, so a decoder that crashes or hangs costs the
cluster no worker.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any

from earmark.errors import EarmarkError, UsageError
from earmark.workers.pool import Result, Workers
from earmark.workers.process import Shared, Worker, WorkerLost

CONNECT_TIMEOUT_S = 10
_thread = threading.local()


def open_workers(
    count: int | None = None, scheduler: str | None = None, *, low_priority: bool = False
) -> Workers:
    """Give the workers of the Dask scheduler at an address, or else `count` local ones."""
    if scheduler is None:
        return Workers(count, low_priority=low_priority)
    if count is not None:
        raise UsageError("A scheduler brings its own workers: give --workers or --scheduler, not both.")
    return ClusterWorkers(scheduler)


class ClusterWorkers(Workers):
    def __init__(self, address: str) -> None:
        try:
            distributed = import_module("distributed")
        except ImportError:
            raise EarmarkError(
                "A scheduler needs Dask. Install Earmark with its extra: pip install '.[cluster]'"
            ) from None
        try:
            self._client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EarmarkError(
                f"Cannot reach a Dask scheduler at {address}: {error}. "
                "Start one with `dask scheduler` and give the address that it prints."
            ) from error
        self._address = address
        self._lost = distributed.KilledWorker
        self._count = 1
        self._closed = threading.Event()
        threading.Thread(target=self._count_threads, daemon=True).start()

    @property
    def count(self) -> int:
        return self._count

    def share(self, value: object) -> Any:
        # A task's result, unlike scattered data, is made again when the workers that hold it die.
        shared = super().share(value)
        return self._client.submit(Shared, shared.key, shared.pickled, pure=False)

    def submit(self, function: Callable[..., Result], *args: Any) -> Future[Result]:
        future: Future[Result] = Future()

        def deliver(task: Any) -> None:
            try:
                future.set_result(task.result())
            except self._lost:
                future.set_exception(WorkerLost())
            except BaseException as error:
                future.set_exception(error if task.status == "error" else self._gone())

        if self._client.status != "running":
            raise self._gone()
        self._client.submit(_call_in_child, function, *args, pure=False).add_done_callback(deliver)
        return future

    def close(self) -> None:
        self._closed.set()
        log = logging.getLogger("distributed.client")
        log.disabled = True  # it prints a traceback if it was trying to reach a lost scheduler
        try:
            self._client.close()
        finally:
            log.disabled = False

    def _count_threads(self) -> None:
        """Follow the cluster's size, since workers come and go with a batch queue."""
        with suppress(Exception):
            while not self._closed.is_set():
                self._count = max(1, sum(self._client.nthreads().values()))
                self._closed.wait(2)

    def _gone(self) -> EarmarkError:
        return EarmarkError(f"Lost the Dask scheduler at {self._address}. Start it, then run this again.")


def _call_in_child(function: Callable[..., Result], *args: Any) -> Result:
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    worker: Worker = _thread.worker
    return worker.call(function, *args)
