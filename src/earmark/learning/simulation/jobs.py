"""Spreads runs over the cores, as far as memory allows."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import as_completed
from typing import TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

from earmark.learning.simulation.subset import forget_subset
from earmark.workers import Workers, usable_cores

OnProgress: TypeAlias = Callable[[int, int], None]  # runs done, of how many
Result = TypeVar("Result")

MEMORY_BYTES = 8 * 2**30  # for all the workers, unless the user says how many


def run_jobs(
    jobs: Sequence[Callable[[], Result]],
    pool_shape: tuple[int, int],
    workers: int | None,
    on_progress: OnProgress | None,
) -> list[Result]:
    """The jobs' results, in order. One worker means this process."""

    def watched(results: Iterable[Result]) -> list[Result]:
        done: list[Result] = []
        report = on_progress or (lambda done, total: None)
        report(0, len(jobs))
        for result in results:
            done.append(result)
            report(len(done), len(jobs))
        return done

    if workers == 1:
        try:
            with threadpool_limits(1):  # as in a worker, so that sums are rounded alike
                return watched(job() for job in jobs)
        finally:
            forget_subset()
    with Workers(_affordable_workers(*pool_shape) if workers is None else workers) as pool:
        futures = [pool.submit(job) for job in jobs]
        watched(future.result() for future in as_completed(futures))
        return [future.result() for future in futures]


def _affordable_workers(rows: int, width: int) -> int:
    """A method may hold its candidates' vectors, and a number for each pair of fewer of them."""
    each = 4 * (min(rows, 120_000) * width + min(rows, 15_000) ** 2) + 2**27
    return max(1, min(usable_cores(), MEMORY_BYTES // each))
