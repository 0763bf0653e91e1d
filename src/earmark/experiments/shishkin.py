"""Shishkin et al. (2021): dropout-based against medoid-based active learning, and DAL's two parameters."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from earmark.errors import UsageError
from earmark.experiments.findings import Findings
from earmark.experiments.simulating import read_dataset
from earmark.learning.simulation import SavedVectors
from earmark.learning.simulation.charts import draw_curves, figure
from earmark.learning.simulation.dataset import Dataset
from earmark.learning.simulation.jobs import OnProgress
from earmark.learning.simulation.plan import Plan
from earmark.learning.simulation.results import Curve, Simulation, plus_or_minus
from earmark.learning.simulation.running import compare
from earmark.project.indexing.embedding import embed
from earmark.project.project import Project

START = 3
THETA, ALPHA = 0.5, 0.01
DAL = "dal:theta={},alpha={}".format
MAL_COSINE, MAL_KL = "mal:distance=cosine", "mal:distance=kl"
SWEEPS = {
    "theta": {f"theta = {theta}": DAL(theta, ALPHA) for theta in (0, 0.25, 0.5, 0.75, 1)},
    "alpha": {f"alpha = {alpha}": DAL(THETA, alpha) for alpha in (0, 0.001, 0.01, 0.1, 1)},
}


def plan(*, budget: int, repeats: int, seed: int) -> Plan:
    settings = dict.fromkeys(method for sweep in SWEEPS.values() for method in sweep.values())
    return Plan(methods=tuple(settings), budget=budget, repeats=repeats, start=START, seed=seed)


def reproduce(
    project: Project,
    table: Path,
    folder: Path,
    plan: Plan,
    *,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Findings:
    """`project` holds one window for each clip of `table`."""
    dataset = read_dataset(project, table)
    if not dataset.exclusive:
        raise UsageError(
            f"This experiment needs exactly one class for each clip, which {table} does not give."
        )
    findings = Findings.begin(folder, [table])
    at = plan.checkpoints(START * len(dataset.classes))
    plan = replace(plan, at=tuple(at))

    # MAL has no starting set: its whole budget goes on medoids.
    on_embeddings = compare(dataset, replace(plan, methods=(MAL_COSINE,), start=0), workers=workers)
    on_mfccs = _mal_on_mfccs(project, dataset, replace(plan, methods=(MAL_KL,), start=0), workers)
    dal = compare(dataset, plan, workers=workers, on_progress=on_progress)

    embedder = project.embedder.spec.name
    benchmarks = {
        "DAL": dal.curve(DAL(THETA, ALPHA)),
        f"MAL on {embedder}": on_embeddings.curve(MAL_COSINE),
        "MAL on MFCCs": on_mfccs.curve(MAL_KL),
    }
    swept = {
        name: {key: dal.curve(method) for key, method in sweep.items()} for name, sweep in SWEEPS.items()
    }
    findings.setting += [
        f"{len(dataset.whole.rows):,} clips of {len(dataset.classes)} classes, embedded by {embedder}.",
        f"Macro recall on the held-out fold: the mean of {len(on_mfccs.runs)} runs, with its 95% interval.",
        *dict.fromkeys([*dal.notes, *on_embeddings.notes]),
    ]
    findings.table("benchmarks", "DAL and its benchmarks", _rows(benchmarks, at))
    findings.table("theta", f"DAL by theta, at alpha = {ALPHA}", _rows(swept["theta"], at))
    findings.table("alpha", f"DAL by alpha, at theta = {THETA}", _rows(swept["alpha"], at))
    with figure(findings.file("benchmarks.png")) as ((panel,),):
        draw_curves(panel, benchmarks, "Macro recall")
    with figure(findings.file("sensitivity.png"), columns=2) as (panels,):
        for panel, curves in zip(panels, swept.values(), strict=True):
            draw_curves(panel, curves, "Macro recall")
    runs = {"dal": dal, "mal_on_embeddings": on_embeddings, "mal_on_mfccs": on_mfccs}
    return findings.finish({name: simulation.to_json() for name, simulation in runs.items()})


def _mal_on_mfccs(project: Project, dataset: Dataset, plan: Plan, workers: int | None) -> Simulation:
    """The covariances are computed afresh, as a project's 8 bits would blunt the KL divergence."""
    clips = project.pool.clips(dataset.whole.rows)
    with TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True) as scratch:
        source = SavedVectors(Path(scratch) / "mfcc.npy")
        np.save(source.path, embed([clip.path for clip in clips], embedder="mfcc", workers=workers))
        whole = dataset.whole._replace(rows=np.arange(len(clips)))
        return compare(replace(dataset, source=source, whole=whole), plan, workers=workers)


def _rows(curves: dict[str, Curve], at: list[int]) -> list[list[str]]:
    shown: Iterable[int] = np.unique(np.searchsorted(at, [0, at[-1] / 4, at[-1] / 2, at[-1]])).tolist()
    return [["", *(f"{at[index]} labels" for index in shown)]] + [
        [name, *(plus_or_minus(curve.mean[index], curve.margin[index]) for index in shown)]
        for name, curve in curves.items()
    ]
