"""Plant one kind of sound in 1 window in 5,000 of the soundscapes, and look for it among the 20 strangest."""

import numpy as np
import soxr

import earmark
from benchmarks import data
from benchmarks.deployment import planting
from earmark import audio
from earmark.learning.pool import ArrayPool
from earmark.learning.unusual import unusual_windows

RARITY, LISTED, SEEDS = 5000, 20, (1, 2, 3)


def planted(project: earmark.Project, kind: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of the pool, and their vectors once that kind has been added to their audio."""
    rng, embedder = np.random.default_rng([seed, *kind.encode()]), project.embedder
    rows = rng.choice(len(project.pool), round(len(project.pool) / RARITY), replace=False)
    windows = [audio.read(clip.path, clip.start_s, clip.end_s)[0] for clip in project.pool.clips(rows)]
    samples = np.concatenate([planting.mixed(window, kind, rng) for window in windows], dtype=np.float32)
    sounds = {}
    for rate_hz in embedder.rates_for(planting.RATE_HZ):
        heard = soxr.resample(samples, planting.RATE_HZ, rate_hz)
        sounds[rate_hz] = heard, len(heard) // len(rows) * np.arange(len(rows)), len(heard) // len(rows)
    return rows, embedder.embed_stretches([sounds])[0]


def main(name: str = "pool", seeds=SEEDS) -> None:
    with earmark.Project.open(data.indexed(name)) as project:
        every_row = np.arange(len(project.pool))
        pool = ArrayPool(project.pool.take(every_row), project.pool.places(every_row), project.pool.parts)
        found = []
        for kind in (*planting.SYNTHETIC, *planting.RECORDED):
            for seed in seeds:
                rows, vectors = planted(project, kind, seed)
                original = pool.take(rows)
                pool.vectors[rows] = vectors
                found.append(np.isin(unusual_windows(pool, LISTED)[0], rows).any())
                pool.vectors[rows] = original
            print(f"{kind:18}found in {sum(found[-len(seeds) :])} of {len(seeds)} plantings", flush=True)
    print(f"Among the first {LISTED}: {np.mean(found):.0%} of plantings")
