"""A project as each released format saved it still opens whole.

Each archive was written by `make_project.py` with its release, and never changes.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import earmark
from earmark.store import schema
from tests.saved.make_project import contents

LOG = """SELECT answers.id, recording_id, start_s, end_s, verdicts, answers.person, purpose, reason, key,
    batch_id, answers.at, withdrawals.at FROM answers LEFT JOIN withdrawals ON answer_id = answers.id"""

DIES_WHILE_MIGRATING = """
import os, sys, earmark
from earmark.store.database import Database

left, run = int(sys.argv[2]), Database.run

def run_then_die(database, *arguments):
    global left
    run(database, "PRAGMA cache_size = 1")  # so that unfinished changes reach the file
    run(database, *arguments)
    left -= 1
    if not left:
        os._exit(9)

Database.run = run_then_die
earmark.Project.open(sys.argv[1])
"""


@pytest.fixture(params=[1])
def saved(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"project-{request.param}.zip"), tmp_path / "saved")
    return tmp_path / "saved"


def query(folder, text):
    with closing(sqlite3.connect(folder / "earmark.sqlite")) as database:
        return database.execute(text).fetchall()


def assert_whole(project):
    expected = json.loads((project.folder / "contents.json").read_text())
    threshold = expected.pop("threshold")
    assert json.loads(json.dumps(contents(project))) == expected
    assert not project.partial
    audit = project.audit("whistle").standing().audit
    assert audit.current
    assert audit.threshold == pytest.approx(threshold)


def test_a_saved_project_opens_whole_and_carries_on(saved):
    log = query(saved, LOG)
    with earmark.Project.open(saved) as project:
        assert_whole(project)
        assert query(saved, LOG) == log
        assert all(project.detect().counts()[label] for label in project.classes)
        project.answer(project.next_clip(), [])
        project.add_class("spare")
        assert project.status().classes[-1].no == 13


def test_a_saved_example_still_teaches(saved):
    with earmark.Project.open(saved) as project:
        (example,) = [given for given in project.answers() if given.clip.path.is_relative_to(saved)]
        before = project.snapshot().fingerprint
        project.undo(example.id)
        assert project.snapshot().fingerprint != before


@pytest.mark.parametrize("share", [0.1, 0.6, 1])
def test_a_migration_that_is_killed_midway_loses_nothing(saved, share):
    ((version,),), log = query(saved, "PRAGMA user_version"), query(saved, LOG)
    statements = sum(map(len, schema.STEPS[version:]))
    command = [sys.executable, "-c", DIES_WHILE_MIGRATING, saved, str(max(1, round(share * statements)))]
    assert subprocess.call(command) == 9
    assert (query(saved, "PRAGMA user_version"), query(saved, LOG)) == ([(version,)], log)
    with earmark.Project.open(saved) as project:
        assert_whole(project)


def test_an_archived_project_is_read_without_being_changed(saved, tmp_path, monkeypatch):
    access = os.access  # permissions do not bind an administrator, so the folder only claims to be read-only
    monkeypatch.setattr(
        os, "access", lambda path, mode: access(path, mode) and not (mode & os.W_OK and path == saved)
    )

    def files():
        return {path: path.read_bytes() for path in saved.rglob("*") if path.is_file()}

    before = files()
    with earmark.Project.open(saved) as project:
        assert_whole(project)
        project.detect().write(tmp_path / "events.csv")
        project.export_labels(tmp_path / "labels.csv")
        project.report(tmp_path / "report.html")
        with pytest.raises(earmark.EarmarkError, match="copy it to a folder that you can write to"):
            project.answer(project.next_clip(), [])
    assert files() == before
