"""A project as each format version saved it, from synthetic audio and simulated answers, still opens whole.

The archives never change. Each released format version has one.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import earmark

HERE = Path(__file__).parent


def contents(project):
    """What must survive any upgrade. Scores are left out, as the learner may improve."""
    audit = project.audit("whistle").standing().audit
    return {
        "classes": project.classes,
        "windowing": asdict(project.windowing),
        "recordings": [
            (each.file, each.site, each.clock, each.duration_s) for each in project.store.recordings.all()
        ],
        "answers": [
            (
                given.clip.file,
                given.clip.start_s,
                given.clip.end_s,
                given.verdicts,
                given.person,
                given.purpose,
            )
            for given in project.answers()
        ],
        "audit": (audit.answers, audit.windows, audit.flagged),
        "first vector": np.round(project.pool.take(np.array([0]))[0, :8].astype(float), 3).tolist(),
    }


@pytest.mark.parametrize("version", [1])
def test_a_saved_project_opens_whole_and_carries_on(version, tmp_path):
    shutil.unpack_archive(HERE / f"project-{version}.zip", tmp_path)
    project = earmark.Project.open(tmp_path)
    assert json.loads(json.dumps(contents(project))) == json.loads((tmp_path / "contents.json").read_text())
    assert not project.partial
    assert set(project.detect().counts()) == set(project.classes)
    project.answer(project.next_clip(), [])
