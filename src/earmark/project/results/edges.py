"""Learn each class's edges from the audio of some of its answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from earmark.audio import AudioError, Windowing, began_as, whole_fingerprint
from earmark.audio.excerpts import RecordingAudio
from earmark.learning.edges import CallProfile, EdgeExample, EdgeModel, Foreground, learn_profile
from earmark.learning.spans import TICKS_PER_S, union
from earmark.project.answers.account import Account
from earmark.project.answers.rule import Interval
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.results.call_cache import remembered
from earmark.project.results.listening import CallReader
from earmark.project.results.marks import as_spans, corrections_of
from earmark.store import Recording

_MOST_EXAMPLES, _MOST_OTHERS = 48, 64  # of a class
_EXAMPLE_S = 2.0  # around a mark, as the embedder hears it
_LONGEST_EXAMPLE_S = 10.0
_LONG_RUN_S = 5.5
_RUN_WINDOWS = 64  # on either side of an example, in which the ends of its run are looked for

Item = TypeVar("Item")


class _Yes(NamedTuple):
    """A stretch that holds a class, with the calls and the band that a person marked in it."""

    stretch: Stretch
    calls: tuple[Interval, ...] = ()
    band: Interval | None = None
    in_long_run: bool = False
    outside: Stretch | None = None  # beside that run


def edge_model(workspace: Workspace, snapshot: Snapshot) -> EdgeModel:
    """The edges of every class that has had an example. Only a class whose answers changed is read again."""
    teacher = EdgeTeacher(workspace, snapshot)
    return EdgeModel([teacher.profile(column) for column in range(len(snapshot.classes))])


def file_windowing(workspace: Workspace, recording: Recording) -> Windowing:
    """The project's windowing in one recording's own seconds."""
    return workspace.windowing.for_file(recording.expansion)


class EdgeTeacher:
    """Learns the profiles of one snapshot's classes, and reads each answered window once."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._foregrounds: dict[Stretch, tuple[CallReader, Foreground]] = {}

    def profile(self, column: int) -> CallProfile:
        """One class's profile. With no example whose audio is there, it is of any sound that stands out."""
        snapshot, recordings = self._snapshot, self._workspace.store.recordings
        class_id, _ = snapshot.classes[column]
        account = snapshot.answers.teaching
        if class_id in snapshot.audited:  # its events stay as they were audited
            account = account.until(snapshot.audited[class_id].last_answer)
        examples, others = self._examples(account, column), self._others(account, class_id)
        if not examples:
            return CallProfile()
        stretches = [*(each.stretch for each in examples), *others]
        stretches += [each.outside for each in examples if each.outside]
        sources = [recordings.get(each.recording_id) for each in stretches]
        about = examples, others, [(each.fingerprint, each.expansion) for each in sources]
        path = self._workspace.cache / "edges" / f"{class_id}.json"
        with remembered(path, (about, self._workspace.windowing)) as known:
            with suppress(KeyError, ValueError):
                return CallProfile.model_validate(known["profile"])
            self._read(stretches)
            profile = learn_profile(
                [self._example(each) for each in examples if each.stretch in self._foregrounds],
                [self._foregrounds[each][1] for each in others if each in self._foregrounds],
            )
            if all(each in self._foregrounds for each in stretches):
                known["profile"] = profile.model_dump(mode="json")
            return profile

    def _examples(self, account: Account, column: int) -> list[_Yes]:
        class_id, _ = self._snapshot.classes[column]
        holding = sorted(key for key, each in account.recordings.items() if class_id in each.present)
        found: list[_Yes] = []
        for recording_id in _spread(holding, _MOST_EXAMPLES):
            said = corrections_of(account.recording(recording_id), class_id, column, self._snapshot.pool)
            marks = said.marks[["start_s", "end_s", "low_hz", "high_hz"]].tolist()
            calls = (union(as_spans([mark[:2] for mark in marks])) / TICKS_PER_S).tolist()
            own = [self._around(recording_id, mark, calls) for mark in _spread(marks, _MOST_EXAMPLES)]
            for start_s, end_s in (said.windows / TICKS_PER_S).tolist():
                if not any(start_s < to_s and from_s < end_s for from_s, to_s in calls):
                    own.append(_Yes(self._stretch(recording_id, start_s, end_s)))
            if not own and len(said.somewhere):
                own.append(_Yes(self._likeliest_window(recording_id, column)))
            found += own
        return [self._with_run(each, column) for each in _spread(found, _MOST_EXAMPLES)]

    def _with_run(self, yes: _Yes, column: int) -> _Yes:
        """The example, with whether its sound goes on for long: by the marks, or else by the classifier."""
        recording_id = yes.stretch.recording_id
        duration_s = self._workspace.store.recordings.get(recording_id).duration_s
        if yes.calls:
            start_s, end_s = max(yes.calls, key=lambda call: call[1] - call[0])
        else:
            start_s, end_s = self._run_around(yes.stretch, column)
        speed = self._speed(recording_id)
        example_s = _EXAMPLE_S * speed
        is_all = end_s - start_s > max(0.95 * duration_s, example_s)
        if end_s - start_s < _LONG_RUN_S * speed and not is_all:
            return yes
        outside = None
        if start_s >= example_s:
            outside = Stretch.of(recording_id, start_s - example_s, start_s)
        elif end_s + example_s <= duration_s:
            outside = Stretch.of(recording_id, end_s, end_s + example_s)
        return yes._replace(in_long_run=True, outside=outside)

    def _run_around(self, stretch: Stretch, column: int) -> Interval:
        """The start and end of the flagged windows that go on from a stretch, on both sides."""
        pool, classifier = self._snapshot.pool, self._snapshot.classifier
        own, every = pool.overlapping(stretch)[0], pool.rows_of(stretch.recording_id)
        if not len(own):
            return stretch[1:]
        rows = np.arange(max(every.start, own[0] - _RUN_WINDOWS), min(every.stop, own[-1] + _RUN_WINDOWS + 1))
        unflagged = rows[~classifier.decide(classifier.at(pool, rows))[:, column]]
        first = unflagged[unflagged < own[0]].max(initial=rows[0] - 1) + 1
        last = unflagged[unflagged > own[-1]].min(initial=rows[-1] + 1) - 1
        ends = pool.places(np.array([first, last]))
        return float(ends.start_s[0]), float(ends.end_s[1])

    def _others(self, account: Account, class_id: int) -> list[Stretch]:
        """Stretches that lack the class, as long as an example or as their no."""
        lacking = sorted(key for key, each in account.recordings.items() if each.counts[class_id, "no"])
        found = []
        for recording_id in _spread(lacking, _MOST_OTHERS):
            example_s = _EXAMPLE_S * self._speed(recording_id)
            noes = account.recording(recording_id).of_class(class_id).no
            for start_s, end_s in noes:
                if end_s - start_s >= example_s / 8:
                    from_s = max(start_s, (start_s + end_s - example_s) / 2)
                    found.append(Stretch.of(recording_id, from_s, min(end_s, from_s + example_s)))
        return _spread(found, _MOST_OTHERS)

    def _around(self, recording_id: int, mark: tuple[float, ...], calls: Sequence[Interval]) -> _Yes:
        """The example that a mark gives. Whole seconds, with no band, are a segment, not a call."""
        start_s, end_s, low_hz, high_hz = mark
        example_s = _EXAMPLE_S * self._speed(recording_id)
        band = None if np.isnan(low_hz) else (low_hz, high_hz)
        if band is None and end_s - start_s >= example_s and round(end_s - start_s, 3).is_integer():
            return _Yes(self._stretch(recording_id, start_s, end_s))
        margin_s = max(0.0, example_s - (end_s - start_s)) / 2
        stretch = self._stretch(recording_id, max(0.0, start_s - margin_s), end_s + margin_s)
        inside = tuple((a, b) for a, b in calls if stretch.start_s < b and a < stretch.end_s)
        return _Yes(stretch, inside, band)

    def _likeliest_window(self, recording_id: int, column: int) -> Stretch:
        pool = self._snapshot.pool
        if not (rows := pool.rows_of(recording_id)):  # an example from outside the pool
            return self._stretch(
                recording_id, 0, self._workspace.store.recordings.get(recording_id).duration_s
            )
        best = self._snapshot.classifier.scan(pool, rows.start, rows.stop)[:, column].argmax()
        return self._stretch(
            recording_id, *(float(times[best]) for times in pool.window_bounds(recording_id))
        )

    def _stretch(self, recording_id: int, start_s: float, end_s: float) -> Stretch:
        longest_s = _LONGEST_EXAMPLE_S * self._speed(recording_id)
        return Stretch.of(recording_id, start_s, min(end_s, start_s + longest_s))

    def _speed(self, recording_id: int) -> float:
        return file_windowing(self._workspace, self._workspace.store.recordings.get(recording_id)).speed

    def _read(self, stretches: Iterable[Stretch]) -> None:
        by_recording = defaultdict(list)
        for stretch in sorted(set(stretches) - self._foregrounds.keys()):
            by_recording[stretch.recording_id].append(stretch)
        for recording_id, own in by_recording.items():
            recording = self._workspace.store.recordings.get(recording_id)
            with suppress(AudioError), recording_audio(self._workspace, recording) as read:
                reader = CallReader(read, self._speed(recording_id))
                for stretch in own:
                    self._foregrounds[stretch] = reader, reader.foreground(stretch.start_s, stretch.end_s)

    def _example(self, yes: _Yes) -> EdgeExample:
        reader, foreground = self._foregrounds[yes.stretch]
        outside = self._foregrounds[yes.outside][1] if yes.outside in self._foregrounds else None
        if not yes.calls:
            return EdgeExample(foreground, None, None, yes.in_long_run, outside)
        frames = reader.frames(foreground, yes.calls)
        frames[:, 0] = frames[:, 0].clip(max=len(foreground.ratio) - 1)
        frames[:, 1] = np.maximum(frames[:, 1], frames[:, 0] + 1)
        return EdgeExample(foreground, frames, yes.band and reader.bands(yes.band), yes.in_long_run, outside)


def recording_audio(workspace: Workspace, recording: Recording) -> RecordingAudio:
    """A recording's audio, in the channel that the project hears. Raises `AudioError` if it has changed."""
    path = recording.path
    with suppress(OSError):
        if recording.rate_hz and path.stat().st_size != recording.size and not _is_same_audio(recording):
            raise AudioError(path, "it has changed since it was indexed; run `earmark index`")
    channel = workspace.windowing.channel if recording.standing != "example" else None
    return RecordingAudio(path, channel, workspace.cache)


def _is_same_audio(recording: Recording) -> bool:
    """Whether a file has only had its tags edited, or has grown."""
    path, fingerprint = recording.path, recording.fingerprint
    return (
        began_as(path, fingerprint, recording.duration_s, recording.size)
        or whole_fingerprint(path) == fingerprint
    )


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    """All of them, or so many at even steps."""
    return [items[at * len(items) // most] for at in range(most)] if len(items) > most else list(items)
