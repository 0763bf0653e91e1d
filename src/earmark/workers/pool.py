"""A pool of workers on this machine."""

import os
import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from earmark.errors import UsageError
from earmark.workers.process import Shared, Worker

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 1024


class Workers:
    """A pool of single-threaded processes, each started when first needed. Use it in a `with` block."""

    def __init__(self, count: int | None = None, *, low_priority: bool = False) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UsageError(f"The number of workers must be from 1 to {MAX_WORKERS}, not {count}.")
        self._workers = [Worker(low_priority=low_priority) for _ in range(count or usable_cores())]
        self._idle = self._workers.copy()
        self._threads = ThreadPoolExecutor(len(self._workers), "earmark-worker")

    @property
    def count(self) -> int:
        return len(self._workers)

    def share(self, value: object) -> Any:
        """Give a stand-in that arrives as `value` when it is an argument of a task."""
        return Shared(secrets.token_hex(8), pickle.dumps(value))

    def submit(self, function: Callable[..., Result], *args: Any) -> Future[Result]:
        """Start `function(*args)`. The function must be importable, so not in `__main__`."""
        return self._threads.submit(self._call, function, *args)

    def submit_ahead(
        self, function: Callable[..., Result], items: Iterable[Item], *args: Any
    ) -> Iterator[tuple[Item, Future[Result]]]:
        """Start `function(item, *args)` for each item, only as far ahead as keeps the workers busy."""
        running: deque[tuple[Item, Future[Result]]] = deque()
        for item in items:
            running.append((item, self.submit(function, item, *args)))
            while running and (len(running) > 3 * self.count or running[0][1].done()):
                yield running.popleft()
        yield from running

    def map(self, function: Callable[..., Result], items: Iterable[Any], *args: Any) -> Iterator[Result]:
        """Give `function(item, *args)` for each item, in order."""
        return (future.result() for _, future in self.submit_ahead(function, items, *args))

    def close(self) -> None:
        """End the workers at once, dropping unfinished tasks."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, function: Callable[..., Result], *args: Any) -> Result:
        worker = self._idle.pop()
        try:
            return worker.call(function, *args)
        finally:
            self._idle.append(worker)


def usable_cores() -> int:
    """The cores that this process may run on, which under SLURM are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
