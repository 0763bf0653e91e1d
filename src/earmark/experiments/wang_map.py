"""Wang et al.'s t-SNE maps of what a model predicts as it learns, with a spectrogram from three regions."""

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import KDTree
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from earmark.experiments.findings import Findings
from earmark.experiments.wang_protocol import Outcome
from earmark.learning.method import Candidates
from earmark.learning.methods.views import unit_vectors
from earmark.learning.metrics import f_measure
from earmark.learning.pool import Flags, Floats, Rows
from earmark.learning.simulation.charts import figure
from earmark.learning.simulation.dataset import Part, Source
from earmark.project.core.clip import Clip
from earmark.project.project import Project

PERPLEXITY, COMPONENTS, EXCERPTS = 30, 128, 10
ORANGE, GREEN = "#e66100", "#8fcbb4"
REGIONS = {
    "A": "Predicted positive, most surely",
    "B": "Predicted positive, elsewhere",
    "C": "Positive at first, negative at last",
}


def lay_out(source: Source, rows: Rows, seed: int) -> Floats:
    unit = unit_vectors(Candidates(source(), rows, np.ones(len(rows), bool)))
    reduced = PCA(min(COMPONENTS, *unit.shape), random_state=seed).fit_transform(unit)
    return np.asarray(TSNE(perplexity=PERPLEXITY, angle=0.8, random_state=seed).fit_transform(reduced))


def present(
    findings: Findings,
    project: Project,
    windows: Part,
    points: Floats,
    outcome: Outcome,
    rng: np.random.Generator,
) -> None:
    """The paper maps its best model: here, the one that ends with the best validation F-measure."""
    last = outcome.thresholds[-1]
    best = max(
        outcome.records, key=lambda run: float(f_measure(run.validation[-1] >= last, run.validation_truth))
    )
    rounds = sorted(best.watched)
    positive = {round_: best.watched[round_] >= outcome.thresholds[round_ - 1] for round_ in rounds}
    final = positive[rounds[-1]]
    interest = [best.watched[rounds[-1]] * final, final, positive[rounds[0]] & ~final]
    regions = dict(zip(REGIONS, find_regions(points, interest), strict=True))
    excerpts = {name: rng.permutation(region)[:EXCERPTS] for name, region in regions.items() if len(region)}
    findings.table(
        "regions",
        "Random excerpts from three regions of the map",
        [["", "Hold the sound"]]
        + [
            [f"{name}: {REGIONS[name]}", f"{windows.truth[at].sum()} of {len(at)}"]
            for name, at in excerpts.items()
        ],
    )
    with figure(findings.file("figure-2.png"), rows=2, columns=3, panel=(3.9, 3.4)) as (maps, sounds):
        for panel in (*maps, *sounds):
            panel.set_axis_off()
        for panel, round_ in zip(maps, rounds, strict=False):
            _draw_map(panel, points, positive[round_], f"Round {round_}")
        for panel, (name, at) in zip(sounds, excerpts.items(), strict=False):
            _mark(maps[len(rounds) - 1], name, np.median(points[regions[name]], axis=0))
            _draw_sound(panel, project, project.pool.clips(windows.rows[at[:1]])[0], f"Region {name}")


def find_regions(points: Floats, interest: list[Floats | Flags]) -> list[Rows]:
    """For each weighting, the windows of weight where it is densest, away from the regions before."""
    size = max(EXCERPTS, len(points) // 200)
    neighbours = KDTree(points).query(points, size)[1]
    apart = np.ones(len(points), bool)
    regions = []
    for weights in interest:
        centre = (weights[neighbours].mean(axis=1) * apart).argmax()
        regions.append(neighbours[centre][(weights[neighbours[centre]] > 0) & apart[neighbours[centre]]])
        apart &= np.linalg.norm(points - points[centre], axis=1) > 0.12 * np.ptp(points)
    return regions


def _draw_map(panel: Axes, points: Floats, positive: Flags, title: str) -> None:
    area = np.clip(20_000 / len(points), 1, 12)
    for chosen, colour in ((~positive, GREEN), (positive, ORANGE)):
        panel.scatter(points[chosen, 0], points[chosen, 1], s=area, color=colour, linewidths=0)
    panel.set_title(f"{title}: {positive.mean():.0%} predicted positive (orange)", fontsize=10)


def _mark(panel: Axes, name: str, centre: Floats) -> None:
    panel.scatter(centre[0], centre[1], s=330, facecolors="none", edgecolors="black")
    panel.annotate(name, tuple(centre), (10, 8), textcoords="offset points", fontsize=12, fontweight="bold")


def _draw_sound(panel: Axes, project: Project, clip: Clip, title: str) -> None:
    picture = project.spectrogram(clip, columns=300)
    extent = 0, clip.end_s - clip.start_s, 0, 1
    panel.set_axis_on()
    panel.imshow(picture.levels, cmap="magma", aspect="auto", extent=extent, vmin=0, vmax=255)
    panel.set_yticks([height for _, height in picture.ticks], [f"{hz / 1000:g}" for hz, _ in picture.ticks])
    panel.set(xlabel="Seconds", ylabel="kHz")
    panel.set_title(title, fontsize=10)
