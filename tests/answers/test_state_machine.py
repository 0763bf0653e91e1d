"""Random histories of a project: the answers match a slow model of the rule, live and reopened alike."""

import csv
import shutil
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import earmark
from earmark.errors import EarmarkError

RATE, SECONDS = 16_000, 8
NAMES = ("owl", "fox", "frog", "bat")
WHOLE = (0, SECONDS)

picks = st.integers(0, 11)
people = st.sampled_from(["ana", "ben"])
verdicts = st.sampled_from(["yes", "no", "unsure", None])
spans = st.sampled_from([(0, 2), (2, 4), (0, 4), (1, 3), (2, 3), (2, 8), (6, 8), WHOLE])


def pick(items, number):
    return list(items)[number % len(items)]


@dataclass(eq=False)
class Said:
    """One answer. A class is known by its first name, and a merged class by those of all its parts."""

    file: str
    span: tuple
    person: str
    verdicts: dict
    counted: set  # the parts that it counts for: for a correction, only those that it changes
    is_correction: bool = False
    id: int | None = None
    table: Path | None = None


@dataclass
class SlowModel:
    """The rule of `docs/answers.md`, asked about one second and one class at a time."""

    classes: dict  # today's name, and the parts
    log: list = field(default_factory=list)
    exclusive: bool = False

    def implied(self, stated):
        """With exclusive classes, a yes is a no for the others."""
        present = [name for name, parts in self.classes.items() if "yes" in map(stated.get, parts)]
        if not (self.exclusive and present):
            return stated
        absent = [part for name, parts in self.classes.items() if name not in present for part in parts]
        return stated | dict.fromkeys(absent, "no")

    def says(self, said, part):
        return self.implied({each: said.verdicts[each] for each in said.counted}).get(part)

    def of_part(self, file, second, part):
        here = [said for said in self.log if said.file == file and said.span[0] <= second < said.span[1]]
        speaking = [said for said in here if self.says(said, part)]
        speaking = [said for said in speaking if said.span != WHOLE] or speaking
        corrections = [at for at, said in enumerate(speaking) if said.is_correction]
        speaking = speaking[max(corrections, default=0) :]

        votes = {}  # each person's last verdict, and the spans of which they have said it since
        for said in speaking:
            verdict, its_spans = votes.get(said.person, (None, []))
            kept = its_spans if verdict == self.says(said, part) else []
            votes[said.person] = self.says(said, part), [*kept, said.span]
        noes = [its_spans[-1] for verdict, its_spans in votes.values() if verdict == "no"]

        def is_narrowed(span):
            return any(no != span and span[0] <= no[0] and no[1] <= span[1] for no in noes)

        cast = [
            verdict
            for verdict, its_spans in votes.values()
            if verdict != "yes" or not all(map(is_narrowed, its_spans))
        ]
        if not cast:
            return None
        if cast.count("yes") == cast.count("no"):
            return "unsure"
        return "yes" if cast.count("yes") > cast.count("no") else "no"

    def verdict(self, file, second, name):
        return merged([self.of_part(file, second, part) for part in self.classes[name]])


def merged(of_parts):
    for verdict in ("yes", "unsure"):
        if verdict in of_parts:
            return verdict
    return "no" if set(of_parts) == {"no"} else None


def record(path, seed):
    """Noise with a whistle in its second window."""
    samples = np.random.default_rng(seed).normal(0, 0.02, SECONDS * RATE)
    samples[2 * RATE : 3 * RATE] += 0.2 * np.sin(2 * np.pi * (1500 + 200 * seed) * np.arange(RATE) / RATE)
    soundfile.write(path, samples, RATE)


def results(project, export):
    """All that a user gets out of a project."""
    project.export_labels(export)
    try:
        events = list(project.detect())
    except EarmarkError as error:  # nothing has been taught
        events = str(error)
    audits = [asdict(project.audit(name).standing()) for name in project.classes]
    return repr(events), export.read_text(encoding="utf-8-sig"), repr(audits), project.status().classes


class History(RuleBasedStateMachine):
    def __init__(self, template, folder):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.project = earmark.Project.open(shutil.copytree(template, self.folder / "project"))
        self.files = ["0.wav", "1.wav"]
        self.model = SlowModel({name: [name] for name in NAMES[:2]})
        self.unused_names, self.removed = list(NAMES[2:]), {}
        self.audio = template.parent / "audio"

    def teardown(self):
        self.reopen()
        self.project.close()

    def given(self):
        return [said for said in self.model.log if said.id is not None]

    def say(self, clip, by_name, person, **options):
        """Save an answer, and give it in the model's terms."""
        present = [name for name, verdict in by_name.items() if verdict == "yes"]
        unsure = [name for name, verdict in by_name.items() if verdict == "unsure"]
        saved = self.project.answer(
            clip, present, unsure=unsure, asked=list(by_name), person=person, **options
        )
        by_part = {part: verdict for name, verdict in by_name.items() for part in self.model.classes[name]}
        return Said(clip.file, (clip.start_s, clip.end_s), person, by_part, set(by_part), id=saved.id)

    def by_name(self, drawn):
        by_name = {name: verdict for name, verdict in zip(self.model.classes, drawn, strict=False) if verdict}
        present = [name for name, verdict in by_name.items() if verdict == "yes"]
        if self.model.exclusive and present:
            return {present[0]: "yes"}
        return by_name or {next(iter(self.model.classes)): "yes"}

    @rule(
        answers=st.lists(
            st.tuples(picks, spans, people, st.lists(verdicts, max_size=3)), min_size=1, max_size=5
        )
    )
    def answer(self, answers):
        for file, span, person, drawn in answers:
            clip = self.project.clip(self.audio / pick([*self.files, *["0.wav"] * 4], file), *span)
            self.model.log.append(self.say(clip, self.by_name(drawn), person))

    @precondition(lambda self: self.given())
    @rule(number=picks, person=people, drawn=st.lists(verdicts, max_size=3))
    def correct(self, number, person, drawn):
        wrong, by_name = pick(self.given(), number), self.by_name(drawn)
        clip = self.project.clip(self.audio / wrong.file, *wrong.span)
        said = self.say(clip, by_name, person, corrects=wrong.id)
        before, classes = self.model.implied(wrong.verdicts), self.model.classes
        changed = [name for name in by_name if merged(list(map(before.get, classes[name]))) != by_name[name]]
        said.counted = {part for name in changed or by_name for part in classes[name]}
        said.is_correction = True
        self.model.log.append(said)

    @rule(person=people)
    def undo(self, person):
        own = [said for said in self.given() if said.person == person]
        assert (self.project.undo(person=person) is None) == (not own)
        if own:
            self.model.log.remove(own[-1])

    @rule(rows=st.lists(st.tuples(spans, picks), min_size=1, max_size=3, unique_by=lambda row: row[0]))
    def import_table(self, rows):
        table = Path(tempfile.mkstemp(".csv", dir=self.folder)[1]).resolve()
        rows = [(span, pick(self.model.classes, name)) for span, name in rows]
        with table.open("w", newline="") as file:
            lines = [("0.wav", *span, name) for span, name in rows]
            csv.writer(file).writerows([("file", "start", "end", "label"), *lines])
        self.project.import_tables(table)
        for span, name in sorted(rows, key=lambda row: (row[0][0] - row[0][1], row[0])):  # the longest first
            parts = self.model.classes[name]
            self.model.log.append(
                Said("0.wav", span, "a table", dict.fromkeys(parts, "yes"), set(parts), table=table)
            )

    @precondition(lambda self: any(said.table for said in self.model.log))
    @rule(number=picks)
    def undo_import(self, number):
        table = pick([said.table for said in self.model.log if said.table], number)
        self.project.undo_import([table])
        self.model.log = [said for said in self.model.log if said.table != table]

    @rule(edit=st.sampled_from(["add", "rename", "merge", "remove", "restore", "exclusive"]), number=picks)
    def edit_classes(self, edit, number):
        classes = self.model.classes
        name, other = pick(classes, number), pick(classes, number + 1)
        if edit == "add" and self.unused_names:
            new = self.unused_names.pop()
            self.project.add_class(new)
            classes[new] = [new]
        elif edit == "rename":
            self.project.rename_class(name, f"{name}s")
            self.model.classes = {f"{each}s" if each == name else each: classes[each] for each in classes}
        elif edit == "merge" and len(classes) > 1 + self.model.exclusive:
            self.project.merge_class(name, other)
            classes[other] = classes[other] + classes.pop(name)
        elif edit == "remove" and len(classes) > 1 + self.model.exclusive:
            self.project.remove_class(name)
            self.removed[name] = classes.pop(name)
        elif edit == "restore" and self.removed:
            name, parts = self.removed.popitem()
            self.project.add_class(name)
            classes[name] = parts
        elif edit == "exclusive" and len(classes) > 1:
            self.model.exclusive = not self.model.exclusive
            self.project.set_classes(list(classes), self.model.exclusive)

    @rule(number=picks, person=people, heard=st.lists(st.booleans(), min_size=1, max_size=3))
    def audit(self, number, person, heard):
        name = pick(self.model.classes, number)
        audit, parts = self.project.audit(name), self.model.classes[name]
        for present in heard:
            try:
                clip = audit.next_clip(person=person)
            except EarmarkError:  # the class has no model yet
                return
            if clip is None:
                return
            saved = audit.answer(clip, present, person=person)
            by_part = dict.fromkeys(parts, "yes" if present else "no")
            span = (clip.start_s, clip.end_s)
            self.model.log.append(Said(clip.file, span, person, by_part, set(parts), id=saved.id))

    @precondition(lambda self: len(self.files) < 3)
    @rule()
    def index_another(self):
        self.files.append("2.wav")
        self.project.index([self.audio / "2.wav"], workers=1)

    @rule()
    def reopen(self):
        live = results(self.project, self.folder / "labels.csv")
        self.project.close()
        self.project = earmark.Project.open(self.folder / "project")
        assert results(self.project, self.folder / "labels.csv") == live

    @invariant()
    def answers_match_the_slow_model(self):
        assert self.project.classes == list(self.model.classes)
        account = self.project.account()
        for file in self.files:
            recording = account.recording(self.project.clip(self.audio / file).recording.id)
            for name, class_id in self.project.class_ids().items():
                expected = [self.model.verdict(file, second, name) for second in range(SECONDS)]
                assert by_second(recording.of_class(class_id)) == expected, (file, name)


def by_second(time):
    yes = [part for answer in time.yes + time.somewhere for part in answer.parts]
    found = [None] * SECONDS
    for verdict, intervals in (("yes", yes), ("no", time.no), ("unsure", time.unsure)):
        for start_s, end_s in intervals:
            for second in range(round(start_s), round(end_s)):
                assert found[second] is None or found[second] == verdict == "yes"
                found[second] = verdict
    return found


@pytest.fixture
def template(tmp_path):
    (tmp_path / "audio").mkdir()
    for number in range(3):
        record(tmp_path / f"audio/{number}.wav", number)
    with earmark.Project.create(tmp_path / "template", embedder="spectral") as project:
        project.index([tmp_path / "audio/0.wav", tmp_path / "audio/1.wav"], workers=1)
        project.set_classes(NAMES[:2])
    return project.folder


def test_any_history_matches_the_slow_model_and_reopens_the_same(template, tmp_path):
    quick = settings(
        max_examples=15,
        stateful_step_count=20,
        derandomize=True,
        phases=[Phase.generate],  # shrinking a history takes minutes
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: History(template, tmp_path), settings=quick)
