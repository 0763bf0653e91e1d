"""What an exported model found, in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from earmark.audio import Windowing
from earmark.files import StrPath
from earmark.learning.events import new_events
from earmark.project.portable.journal import Journal, JournalEntry, PredictSettings, Searched
from earmark.project.results.detections import Detections
from earmark.store import Skipped


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions(Detections):
    """The events that `Model.predict` found, with the recordings that it searched and those it skipped."""

    settings: PredictSettings
    skipped: list[Skipped] = field(default_factory=list)  # files that could not be read, and copies

    @classmethod
    def of(cls, settings: PredictSettings, entries: Iterable[JournalEntry]) -> "Predictions":
        """Gather what was found in each file."""
        entries, description = list(entries), settings.description
        searched = [entry for entry in entries if isinstance(entry, Searched)]
        records = np.concatenate([new_events(0), *(each.records for each in searched)])
        records["recording"] = np.repeat(np.arange(len(searched)), [len(each.records) for each in searched])
        recordings, shape = [each.recording for each in searched], (len(searched), len(description.classes))
        return cls(
            records,
            recordings,
            description.classes,
            np.reshape([each.peaks for each in searched], shape),
            description.exclusive,
            notes=[f"{each.file}: {each.note}" for each in recordings if each.note],
            means=np.reshape([each.means for each in searched], shape),
            unknown_share=np.array([each.unknown_share for each in searched]),
            unfamiliar_s=np.array([each.unfamiliar_s for each in searched]),
            channel=settings.description.channel,
            settings=settings,
            skipped=[entry for entry in entries if isinstance(entry, Skipped)],
        )

    @property
    def windowing(self) -> Windowing:
        """How the model cuts recordings."""
        return self.settings.description.windowing

    @property
    def quality(self) -> dict[str, dict[str, Any]]:
        """The model's precision and recall for each class that its project had audited."""
        return self.settings.description.quality

    @property
    def model(self) -> dict[str, str]:
        """The model and its options, in words for a report."""
        settings, description, options = self.settings, self.settings.description, self.settings.options
        thresholds = zip(description.classes, description.thresholds, strict=True)
        return {
            "Model": settings.model,
            "Model (SHA-256)": settings.fingerprint,
            "Embedder": description.embedder,
            "Weights (SHA-256)": description.weights_sha256 or "none",
            **({"Licence": description.licence} if description.licence else {}),
            "Thresholds": "none" if self.exclusive else ", ".join(f"{n} {p:.3g}" for n, p in thresholds),
            "Edges": f"those of {options.edges}",
            "Gap": f"{options.gap_at(description.speed):g} s",
            "Minimum length": f"{options.min_length_s:g} s",
        }

    def write(self, path: StrPath, *, format: str = "csv", by: str = "event") -> int:
        """As `Detections.write`. The record of what was searched goes beside the table, for its report."""
        rows = super().write(path, format=format, by=by)
        settings = self.settings.model_copy(update={"format": format.lower(), "by": by.lower()})
        Journal(Path(path)).rewrite(settings, self._entries())
        return rows

    def _entries(self) -> Iterator[JournalEntry]:
        assert self.means is not None and self.unknown_share is not None and self.unfamiliar_s is not None
        cuts = np.searchsorted(self.records["recording"], np.arange(1, len(self.recordings)))
        scores = self.peaks, self.means, self.unknown_share.tolist(), self.unfamiliar_s.tolist()
        yield from map(Searched, self.recordings, np.split(self.records, cuts), *scores)
        yield from self.skipped
