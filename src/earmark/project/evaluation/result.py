"""The result of an evaluation, and the folder that it is written to."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from earmark.audio import AudioError
from earmark.files import StrPath, whole_folder
from earmark.formats import Problem, write_rows, write_workbook
from earmark.learning.detection_scores import DetectionScores, Proportion
from earmark.project.core.clip import Clip
from earmark.project.tables.clip_files import safe_name, write_clip

FIGURES = ("precision", "recall", "f1", "average_precision")

_PAD_S, _LONGEST_CLIP_S = 1.0, 30.0  # of a mistake's clip, as the embedder hears it


class Mistake(NamedTuple):
    """A true event that was missed, or a false alarm. Without times in the truth, it is a whole recording."""

    kind: str  # "miss" or "false alarm"
    label: str
    clip: Clip
    score: float  # the model's highest there


class Confusion(NamedTuple):
    """How often a stretch with each true label was given each of the model's labels."""

    true_labels: list[str]
    given_labels: list[str]
    counts: list[list[int]]  # a row for each true label
    accuracy: Proportion | None  # for a label that the model was not taught, `unknown` is right


class LeftOut(NamedTuple):
    """What was not scored, because the model was taught on it."""

    seconds: float = 0.0
    events: int = 0  # true ones
    recordings: int = 0  # from the scores by recording


@dataclass(frozen=True)
class Evaluation:
    """How a model's results compare with the truth.

    `scores["event"]["owl"].f1` is a value with its 95% interval. The other units are "segment" and
    "recording"; truth with no times is scored by recording alone. `overall` pools the classes' counts.
    """

    scores: dict[str, dict[str, DetectionScores]]
    overall: dict[str, DetectionScores]
    recordings: int
    hours: float
    left_out: LeftOut
    onset_error_s: float | None = None  # the median, over the right events
    confusion: Confusion | None = None  # for exclusive classes
    mistakes: list[Mistake] = field(default_factory=list)  # each class's worst, the worst first
    problems: list[Problem] = field(default_factory=list)  # the rows that could not be used
    notes: list[str] = field(default_factory=list)
    channel: int | None = field(default=None, repr=False)
    speed: float = field(default=1.0, repr=False)

    def to_json(self) -> dict[str, Any]:
        """Plain values, for `json.dumps`."""
        plain = {
            name: _plain(value) for name, value in vars(self).items() if name not in ("channel", "speed")
        }
        plain["mistakes"] = [
            dict(zip(_MISTAKE_COLUMNS, _mistake_row(each), strict=True)) for each in self.mistakes
        ]
        return plain | {"problems": list(map(str, self.problems))}

    def write(self, folder: StrPath) -> None:
        """Fill a new folder with the tables, as CSV and as one workbook, and a clip of each mistake."""
        bounds = [f"{name}{end}" for name in FIGURES for end in ("", "_low", "_high")]
        tables = {"scores": (["by", "label", "true", "found", "right", *bounds], list(self._score_rows()))}
        if matrix := self.confusion:
            counts = zip(matrix.true_labels, matrix.counts, strict=True)
            tables["confusion"] = ["true label", *matrix.given_labels], [[name, *row] for name, row in counts]
        with whole_folder(folder) as draft:
            tables["mistakes"] = (
                [*_MISTAKE_COLUMNS, "clip"],
                [
                    [*_mistake_row(each), self._write_clip(draft, number, each)]
                    for number, each in enumerate(self.mistakes, 1)
                ],
            )
            for name, (header, rows) in tables.items():
                write_rows(draft / f"{name}.csv", header, rows)
            write_workbook(draft / "tables.xlsx", tables)

    def _score_rows(self) -> Iterator[Sequence[object]]:
        for unit, by_class in self.scores.items():
            for label, scores in [*by_class.items(), (None, self.overall[unit])]:
                figures = (getattr(scores, name) or [None] * 3 for name in FIGURES)
                yield unit, label, *scores[:3], *(each for figure in figures for each in figure)

    def _write_clip(self, folder: Path, number: int, mistake: Mistake) -> str | None:
        """Gives the clip's name in the folder, or None if its audio is away."""
        recording, pad_s = mistake.clip.recording, _PAD_S * self.speed
        start_s = max(0.0, mistake.clip.start_s - pad_s)
        end_s = min(mistake.clip.end_s + pad_s, start_s + _LONGEST_CLIP_S * self.speed, recording.duration_s)
        name = f"clips/{number:03} {mistake.kind} {safe_name(mistake.label)}.wav"
        (folder / "clips").mkdir(exist_ok=True)
        with suppress(AudioError):
            write_clip(Clip(recording, start_s, end_s), folder / name, channel=self.channel)
            return name
        return None


_MISTAKE_COLUMNS = ("file", "start", "end", "label", "mistake", "score", "path")


def _mistake_row(mistake: Mistake) -> list[object]:
    clip = mistake.clip
    return [clip.file, clip.start_s, clip.end_s, mistake.label, mistake.kind, mistake.score, str(clip.path)]


def _plain(value: Any) -> Any:
    """Named tuples become dictionaries, at any depth."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    return {key: _plain(each) for key, each in value.items()} if isinstance(value, dict) else value
