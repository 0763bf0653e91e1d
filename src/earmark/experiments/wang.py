"""Wang et al. (2019): certainty-based strategies for a rare sensor noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import UsageError
from earmark.experiments import wang_map, wang_results
from earmark.experiments.findings import Findings
from earmark.experiments.simulating import read_dataset
from earmark.experiments.wang_protocol import (
    FOLDS,
    SENSORS,
    Clips,
    Outcome,
    WangRun,
    folds_by_sensor,
    labelled_set,
    reference,
)
from earmark.experiments.wang_results import BEST, ROBUSTNESS, STRATEGIES
from earmark.learning.simulation.jobs import OnProgress, run_jobs
from earmark.learning.simulation.plan import MOST_REPEATS, Plan
from earmark.project.project import Project


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The defaults are the paper's, but for the error rates, which it does not state."""

    rounds: int = 100
    repeats: int = 1  # runs of each fold for each strategy
    annotators: int = 3  # runs of each fold at each error rate
    pool_size: int = 100_000
    map_size: int = 20_000
    error_rates: Sequence[float] = (0.1, 0.2, 0.3)  # the first is the non-experts'
    seed: int = 0

    def __post_init__(self) -> None:
        for rate in self.error_rates:
            Plan(methods=(BEST,), budget=self.rounds, repeats=self.repeats, error_rate=rate, seed=self.seed)
        if not self.error_rates or not 1 <= self.annotators <= MOST_REPEATS:
            raise UsageError(f"Give at least one error rate, and from 1 to {MOST_REPEATS:,} annotators.")
        if min(self.pool_size, self.map_size) < 100:
            raise UsageError("The pool and the map need at least 100 windows each.")

    def runs(self) -> dict[tuple[str, float], int]:
        """How many runs each method needs at each error rate."""
        needed = {(method, 0.0): FOLDS * self.repeats for method in (*STRATEGIES.values(), "random")}
        for condition in product(ROBUSTNESS.values(), (0.0, *self.error_rates)):
            needed[condition] = max(needed.get(condition, 0), FOLDS * self.annotators)
        return needed


def reproduce(
    sources: Sequence[tuple[Project, Path]],
    label: str,
    folder: Path,
    protocol: Protocol,
    *,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Findings:
    """`sources` are projects with their tables of truth: the pool's, then the labelled sensors'.

    Given one, up to half of its sites become the labelled sensors, and the pool is drawn from the others.
    """
    rng = np.random.default_rng(protocol.seed)
    findings = Findings.begin(folder, [table for _, table in sources])
    datasets = [read_dataset(project, table, classes=[label], complete=True) for project, table in sources]
    project, pool, labelled = sources[0][0], datasets[0].whole, datasets[-1].whole
    sites = sources[-1][0].pool.places(labelled.rows).site
    most = SENSORS if len(sources) > 1 else min(SENSORS, len(np.unique(sites)) // 2)
    sensors = labelled_set(labelled, sites, most, rng)
    if len(sources) == 1:
        pool = pool.at(~np.isin(sites, sites[np.concatenate(sensors)]))
    pool = pool.at(np.sort(rng.permutation(len(pool.rows))[: protocol.pool_size]))
    if len(pool.rows) < max(100, protocol.rounds):
        raise UsageError(f"The pool has only {len(pool.rows):,} windows, too few for the experiment.")
    vectors = sources[-1][0].pool
    folds = folds_by_sensor([Clips(vectors.take(labelled.rows[at]), labelled.truth[at, 0]) for at in sensors])

    # Every method and error rate meets the same starting clips, so that they can be compared in pairs.
    runs = protocol.runs()
    starts = [(folds[at % FOLDS], int(rng.integers(2**31))) for at in range(max(runs.values()))]
    mapped = np.sort(rng.permutation(len(pool.rows))[: protocol.map_size])
    watch = mapped, sorted({1, min(20, protocol.rounds), protocol.rounds})
    session = partial(WangRun, datasets[0].source, pool)
    jobs: list[Callable[[], Any]] = [
        partial(wang_map.lay_out, datasets[0].source, pool.rows[mapped], protocol.seed)
    ]
    jobs += [
        session(fold, method, rate, protocol.rounds, seed, watch if (method, rate) == (BEST, 0) else None)
        for (method, rate), n in runs.items()
        for fold, seed in starts[:n]
    ]
    points, *records = run_jobs(jobs, (len(pool.rows), vectors.width), workers, on_progress)

    in_order, few, many = iter(records), FOLDS * protocol.repeats, FOLDS * protocol.annotators
    found = {condition: list(islice(in_order, n)) for condition, n in runs.items()}
    experts = {method: Outcome(found[method, 0][:few]) for method, rate in runs if not rate}
    erring = {key: Outcome(found[key][:many]) for key in runs if key[0] in ROBUSTNESS.values()}
    findings.setting += [
        f"The sound {label!r}, in {pool.truth.mean():.1%} of a pool of {len(pool.rows):,} windows of "
        f"{project.windowing.window_s:g} s, embedded by {project.embedder.spec.name}.",
        f"{sum(map(len, sensors))} labelled windows from {len(sensors)} other sites, half of them positive.",
        f"Test F-measure over {protocol.rounds} rounds: the mean of {few} runs, with its 95% interval.",
        f"Annotators are simulated. Figures with errors, and the whole table of errors, have {many} runs.",
    ]
    findings.setting += [note for dataset in datasets for note in dataset.notes]
    if any(record.bounded for record in records):
        findings.setting.append("The pool was too large to see whole, so bounded candidates stood in for it.")
    ideal = Outcome([reference(fold, seed) for fold, seed in starts[:few]])
    details = wang_results.present(findings, experts, erring, ideal, protocol.error_rates)
    wang_map.present(findings, project, pool.at(mapped), points, experts[BEST], rng)
    return findings.finish(details)
