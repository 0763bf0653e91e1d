"""The account of a run of `predict`: its events, and the time in which little or nothing could be heard."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from earmark.audio import Fault
from earmark.project.portable.journal import JournalEntry, PredictSettings, Searched
from earmark.store import Skipped

UNFAMILIAR = "unfamiliar"
KINDS = (*(fault.words for fault in Fault if fault), UNFAMILIAR)


@dataclass
class Audibility:
    """Of a recording or a site, in seconds. Faults do not count as heard, and unfamiliar sound does."""

    recorded_s: float = 0.0
    heard_s: float = 0.0
    trouble_s: dict[str, float] = field(default_factory=dict)  # by those of `KINDS` that occur

    @classmethod
    def of(cls, searched: Searched) -> "Audibility":
        """That of one recording."""
        recording = searched.recording
        seconds = dict.fromkeys(KINDS, 0.0) | {UNFAMILIAR: searched.unfamiliar_s}
        for start_s, end_s, kind in recording.fault_spans():
            seconds[kind] += end_s - start_s
        trouble_s = {kind: round(each, 3) for kind, each in seconds.items() if each}
        return cls(recording.duration_s, recording.heard_s, trouble_s)

    def add(self, other: "Audibility") -> None:
        """Count another recording in."""
        self.recorded_s += other.recorded_s
        self.heard_s += other.heard_s
        for kind, seconds in other.trouble_s.items():
            self.trouble_s[kind] = self.trouble_s.get(kind, 0) + seconds


class PredictSummary:
    """Totals for all that an output holds, including what earlier runs wrote."""

    def __init__(self, settings: PredictSettings) -> None:
        self._by_file = settings.by == "file"
        self._labels = [*settings.description.classes, settings.description.unknown_label]
        self.counts = dict.fromkeys(settings.description.classes, 0)  # events, by label
        self.recordings = 0
        self.new_recordings = 0  # those that this run searched
        self.skipped: list[Skipped] = []
        self.notes: list[str] = []
        self.sites: dict[str, Audibility] = defaultdict(Audibility)  # "" holds the recordings with no site
        self.troubled: dict[str, Audibility] = {}  # by file, those with a fault or with unfamiliar sound

    def __repr__(self) -> str:
        return f"PredictSummary({self.counts}, recordings={self.recordings})"

    @property
    def rows(self) -> int:
        """The number of rows in the table."""
        return self.recordings if self._by_file else sum(self.counts.values())

    def count(self, labels: list[int]) -> None:
        """Count events, given their positions among the labels."""
        for label, events in Counter(labels).items():
            self.counts[self._labels[label]] = self.counts.get(self._labels[label], 0) + events

    def add(self, entry: JournalEntry) -> None:
        """Count one file."""
        if isinstance(entry, Skipped):
            self.skipped.append(entry)
            return
        recording = entry.recording
        self.recordings += 1
        self.count(entry.records["label"].tolist())
        if recording.note:
            self.notes.append(f"{recording.file}: {recording.note}")
        audibility = Audibility.of(entry)
        self.sites[recording.site or ""].add(audibility)
        if audibility.trouble_s:
            self.troubled[recording.file] = audibility
