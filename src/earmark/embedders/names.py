"""The names of AudioSet's 527 sounds (Google, CC BY 4.0), in the order of a network's outputs."""

import csv
from pathlib import Path

from earmark.embedders.downloads import Download

AUDIOSET = Download(
    "class_labels_indices.csv",
    "cdd1049833c4b86127c2773ac0d14a2754b6a6d0d1798002ed5c66e699708429",
    url="https://raw.githubusercontent.com/fschmid56/EfficientAT/"
    "a425fdce92572e602a1d5634799bd9f1f2efa806/metadata/class_labels_indices.csv",
)
AUDIOSET_SOUNDS = 527


def audioset(weights: str | None, *, download: bool) -> list[str]:
    """The names, from beside the weights or from the cache; none if neither has them."""
    beside = [Path(weights).with_name(AUDIOSET.file)] if weights else []
    path = next(filter(AUDIOSET.is_at, [*beside, AUDIOSET.path]), None)
    if path is None and not download:
        return []
    with (path or AUDIOSET.fetch()).open(encoding="utf-8", newline="") as table:
        return [row["display_name"] for row in csv.DictReader(table)]
