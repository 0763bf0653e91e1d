"""Events in recordings that no project holds, from an exported model."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from earmark import audio
from earmark.audio import AudioError
from earmark.embedders import Embedder, Session
from earmark.errors import EarmarkError
from earmark.files import StrPath, common_parent
from earmark.learning.events import find_events, spans
from earmark.learning.pool import Flags, Floats
from earmark.project.indexing.embedding import stream_vectors
from earmark.project.indexing.places import with_sites
from earmark.project.indexing.updating import IndexProgress
from earmark.project.results.detections import Detections
from earmark.store import Recording, Skipped

WINDOWS_AT_ONCE = 4096
CONTEXT = 256  # more windows than a classifier looks at on either side of one


class Predictor(Protocol):
    """What `predict` needs of an exported model."""

    embedder: Embedder
    windowing: audio.Windowing
    classes: list[str]
    exclusive: bool
    classifier: Session

    def decide(self, probabilities: Floats) -> Flags: ...


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Detections):
    skipped: list[Skipped] = field(default_factory=list)  # files that could not be read


def predict(
    model: Predictor,
    paths: StrPath | Iterable[StrPath],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    on_progress: Callable[[IndexProgress], None] = lambda _: None,
) -> Predictions:
    roots, errors = audio.existing_paths(paths), list[AudioError]()
    files = list(dict.fromkeys(audio.find_recordings(roots, on_error=errors.append)))
    embedder = Embedder(model.embedder.spec, model.embedder.blueprint, device=device)
    pieces = stream_vectors(
        files, embedder, model.windowing, workers=workers, scheduler=scheduler, on_error=errors.append
    )
    recordings, peaks, events, waiting = list[Recording](), [], [], list[Floats]()
    hours, windows = 0.0, 0
    for recording, scores in _scored(pieces, model.classifier):
        recordings.append(recording)
        peaks.append(scores.max(axis=0))
        waiting.append(scores)
        if (windows := windows + len(scores)) >= WINDOWS_AT_ONCE:  # merging costs mostly by the call
            events.append(_events(model, recordings, waiting))
            waiting, windows = [], 0
        hours, done = hours + recording.duration_s / 3600, len(recordings) + len(errors)
        on_progress(IndexProgress(done, len(files), hours, hours * max(1, len(files) / done), len(errors)))
    if not recordings:
        place, cause = ", ".join(map(str, roots[:3])), errors[0] if errors else "Name a folder of recordings."
        raise EarmarkError(f"Found no audio that could be read in {place}. {cause}")
    if waiting:
        events.append(_events(model, recordings, waiting))

    name = _namer(roots)
    return Predictions(
        np.concatenate(events),
        [each._replace(file=name(each.path)) for each in with_sites(recordings)],
        model.classes,
        np.array(peaks),
        model.exclusive,
        notes=[f"{name(each.path)}: {each.note}" for each in recordings if each.note],
        skipped=[Skipped(name(error.path), error.reason, error.path) for error in errors],
    )


def _scored(
    pieces: Iterable[tuple[Recording, Floats, bool]], classifier: Callable[[Floats], Floats]
) -> Iterator[tuple[Recording, Floats]]:
    """Each whole recording's probabilities, holding only the vectors that are still needed as context."""
    current = None
    scores: list[Floats]
    for recording, vectors, is_last in pieces:
        if recording is not current:  # the one before has ended, or has failed part-way
            current, held, scores, scored = recording, [], [], 0
        held.append(vectors)
        if is_last:
            yield recording, np.concatenate([*scores, classifier(np.concatenate(held))[scored:]])
        elif sum(map(len, held)) >= WINDOWS_AT_ONCE:
            block = np.concatenate(held)
            scores.append(classifier(block)[scored:-CONTEXT])
            held, scored = [block[-2 * CONTEXT :]], CONTEXT


def _events(model: Predictor, recordings: Sequence[Recording], scores: Sequence[Floats]) -> NDArray[Any]:
    """The events of the last few `recordings`, which have these scores."""
    first, counts = len(recordings) - len(scores), [len(each) for each in scores]
    whose = np.repeat(np.arange(len(scores)), counts)
    durations_s = np.repeat([each.duration_s for each in recordings[first:]], counts)
    bounds = model.windowing.bounds(np.concatenate([np.arange(count) for count in counts]), durations_s)
    probabilities = np.concatenate(scores)
    events = find_events(spans(whose, *bounds), probabilities, model.decide(probabilities))
    events["recording"] += first
    return events


def _namer(roots: Sequence[Path]) -> Callable[[Path], str]:
    """A file's name in tables: its path below the common parent of what was named."""
    parent = common_parent(roots)
    return lambda path: os.fsencode((path.relative_to(parent) if parent else path).as_posix()).decode(
        errors="replace"
    )
