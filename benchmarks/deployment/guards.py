"""What the guard costs and gains with overlapping classes: each model is run with it, and without it.

The annotator is simulated, and answers from the truth.
"""

import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

import earmark
from benchmarks import data
from benchmarks.deployment import backgrounds
from earmark.audio.excerpts import RecordingAudio
from earmark.formats import read_table
from earmark.project.portable.file import read_model
from earmark.project.portable.predictions import Predictions
from earmark.project.portable.scoring import EmbeddedWindows, WindowScorer
from earmark.project.portable.searching import RecordingSearch
from earmark.project.results.options import EventOptions
from earmark.project.tables.truth import overlap_labels


def with_and_without(path: Path):
    """The model, and the same with no window counted as strange."""
    unguarded, head = earmark.load(path), read_model(path).head
    unguarded.scorer = WindowScorer(
        head._replace(guards=[replace(each, novelty=None) for each in head.guards])
    )
    return earmark.load(path), unguarded


def spans_of(events) -> dict:
    spans = defaultdict(list)
    for event in events:
        spans[event.file, event.label].append((event.start_s, event.end_s))
    return spans


def teach(name: str, classes: list[str], answers: int, folder: Path) -> Path:
    """Export a model of some soundscapes' classes. A lone class starts from its longest event."""
    truth = spans_of(read_table(data.soundscapes(name) / "events.csv").events)
    with earmark.Project.open(shutil.copytree(data.indexed(name), folder / "project")) as project:
        project.set_classes(classes)
        if len(classes) == 1:
            own = (
                (b - a, file, a)
                for (file, label), spans in truth.items()
                if label in classes
                for a, b in spans
            )
            _, file, start_s = max(own)
            project.answer(project.clip(file, start_s, start_s + 2), classes)
        for _ in range(answers):
            clip = project.next_clip()
            holds = (overlap_labels([clip.start_s], [clip.end_s], truth[clip.file, c])[0][0] for c in classes)
            project.answer(clip, np.compress(list(holds), classes).tolist())
        project.export_model(folder / "model.onnx")
    shutil.rmtree(folder / "project")
    return folder / "model.onnx"


def predicted(model, project: earmark.Project) -> Predictions:
    """What `predict` gives on a project's recordings, from the vectors that it has already."""
    searched, options = [], EventOptions()
    for recording in project.store.recordings.indexed():
        rows = np.array(project.pool.rows_of(recording.id))
        places = project.pool.places(rows)
        windows = EmbeddedWindows(
            places.start_s, places.end_s, project.pool.take(rows), project.pool.is_dead(rows)
        )
        with RecordingAudio(recording.path) as read:
            search = RecordingSearch(model, options, model.windowing, read)
            searched.append(search.result(recording, search.push(windows, last=True)))
    return Predictions.of(model.settings(options), searched)


def event_f1(truth: dict, found: dict, label: str) -> float:
    """An event is right if its overlap with a true one is at least half their union."""
    right = 0
    for key in (key for key in found if key[1] == label and truth.get(key)):
        own, true = np.array(found[key])[:, None], np.array(truth[key])[None]
        overlap = np.minimum(own[..., 1], true[..., 1]) - np.maximum(own[..., 0], true[..., 0])
        union = np.maximum(own[..., 1], true[..., 1]) - np.minimum(own[..., 0], true[..., 0])
        right += (2 * overlap >= union).any(axis=0).sum()
    return (
        2
        * right
        / sum(len(spans) for each in (truth, found) for key, spans in each.items() if key[1] == label)
    )


def other_sites(folder: Path, prefix: str = "") -> None:
    truth = spans_of(read_table(data.soundscapes(f"{prefix}test") / "events.csv").events)
    classes = sorted({label for _, label in truth})
    print(f"{'Event F1 on other sites':34}{'guarded':>9}{'unguarded':>11}")
    tasks = {
        "ten classes, 400 answers": ([classes], 400),
        "one class, 60 answers": ([[c] for c in classes], 60),
    }
    with earmark.Project.open(data.indexed(f"{prefix}test")) as project:
        for task, (models, answers) in tasks.items():
            scores = []
            for taught in models:
                pair = with_and_without(teach(f"{prefix}pool", taught, answers, folder))
                found = [spans_of(predicted(model, project)) for model in pair]
                scores += [[event_f1(truth, each, label) for each in found] for label in taught]
            guarded, unguarded = np.mean(scores, axis=0)
            print(f"{task:34}{guarded:9.3f}{unguarded:11.3f}", flush=True)


def whistle_model(folder: Path, embedder: str = "mn04") -> Path:
    """Export a model that has heard a whistle over one background."""
    rng = np.random.default_rng(0)
    files = [folder / f"taught-{number}.wav" for number in range(3)]
    for file in files:
        samples = backgrounds.background("usual", rng) + backgrounds.whistles(rng)
        soundfile.write(file, samples, backgrounds.RATE_HZ)
    with earmark.Project.create(
        folder / embedder, embedder=embedder, weights=data.weights(embedder)
    ) as project:
        project.index(files, workers=1)
        project.set_classes(["whistle"])
        for start_s in range(0, backgrounds.DURATION_S, 2):
            project.answer(
                project.clip(files[0], start_s, start_s + 2),
                ["whistle"] * (start_s in backgrounds.WHISTLES_S),
            )
        project.export_model(folder / f"{embedder}.onnx")
    return folder / f"{embedder}.onnx"


def new_backgrounds(folder: Path) -> None:
    rng, rate_hz = np.random.default_rng(1), backgrounds.RATE_HZ
    (new := folder / "new").mkdir()
    for kind in backgrounds.KINDS:
        soundfile.write(
            new / f"{kind}.wav", backgrounds.background(kind, rng) + backgrounds.whistles(rng), rate_hz
        )
    (dead := folder / "dead").mkdir()
    for kind, level in {"silence": 0.0, "flat line": 0.3}.items():
        soundfile.write(dead / f"{kind}.wav", np.full(backgrounds.DURATION_S * rate_hz, level), rate_hz)
    print(f"\nA whistle over {len(backgrounds.KINDS)} new backgrounds, {3 * len(backgrounds.KINDS)} times")
    print(f"{'':22}{'found':>7}{'false seconds':>15}{'events in silence':>19}")
    for embedder in ("mn04", "spectral"):
        for name, model in zip(
            ("guarded", "unguarded"), with_and_without(whistle_model(folder, embedder)), strict=True
        ):
            events = model.predict(new, edges="windows", workers=1)
            right = [e for e in events if e.start_s in backgrounds.WHISTLES_S and e.end_s == e.start_s + 2]
            false_s = sum(each.end_s - each.start_s for each in events) - 2 * len(right)
            in_silence = len(model.predict(dead, workers=1)) if name == "guarded" else ""
            print(f"{embedder:10}{name:12}{len(right):7}{false_s:15.0f}{in_silence:19}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        other_sites(Path(folder))
        new_backgrounds(Path(folder))
