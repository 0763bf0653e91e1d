"""Other tools' own files, imported against stand-in recordings and checked against a naive reading."""

import json

import numpy as np
import pytest

import earmark


def lines(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def raven(path):
    return [(path.name.split(".")[0] + ".wav", row[3], row[4], row[7]) for row in lines(path)[1:]]


def birdnet(path):
    return [("soundscape.wav", row[3], row[4], row[8]) for row in lines(path)[1:]]


def audacity(path):
    return [(path.name.split(".")[0] + ".wav", *row) for row in lines(path) if row[0] != "\\"]


def dcase(path):
    return lines(path)[1:]


def label_studio(path):
    return [
        (
            task["file_upload"][9:],
            result["value"]["start"],
            result["value"]["end"],
            *result["value"]["labels"],
        )
        for task in json.loads(path.read_text())
        for result in task["annotations"][0]["result"]
    ]


@pytest.mark.parametrize(
    ("folder", "naive", "count"),
    [
        ("raven-powdermill", raven, 50),
        ("birdnet", birdnet, 25),
        ("audacity", audacity, 95),
        ("dcase", dcase, 4230),
        ("label-studio", label_studio, 18),
    ],
)
def test_each_real_table_imports_with_the_right_events(shared, tmp_path, folder, naive, count):
    tables = sorted((shared / "data/tables" / folder).glob("*.*"))
    rows = [row for table in tables for row in naive(table)]
    files = {row[0] for row in rows} | {"Recording_1_Segment_01.wav"}
    windows = [(file, 0, 1000) for file in sorted(files)]
    with earmark.Project.from_vectors(
        tmp_path, np.ones((len(files), 2)), windows, audio_folder=tmp_path
    ) as project:
        assert project.import_tables(tables).problems == []
        store = project.store
        names, file_of = dict(store.classes.all()), {each.id: each.file for each in store.recordings.all()}
        heard = [
            (*a[:3], names[c]) for a in store.answers.standing() for c in a.verdicts if a.verdicts[c] == "yes"
        ]
        guessed = [each[:4] for each in store.answers.suggestions()]
    wanted = {(file, round(float(s), 6), round(float(e), 6), label) for file, s, e, label in rows if label}
    taken, other = (guessed, heard) if folder == "birdnet" else (heard, guessed)
    assert ({(file_of[at], *rest) for at, *rest in taken}, other) == (wanted, [])
    assert len(taken) == count
