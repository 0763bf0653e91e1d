import time

import numpy as np
import pytest

import earmark
from earmark.project.labelling import map_layout as atlas_layout
from earmark.project.labelling import progress
from earmark.project.results.status import ClassCount


def test_the_map_of_a_sample_keeps_like_with_like_and_is_kept_until_the_pool_changes(
    project, survey, monkeypatch
):
    for name, size in (("MOST_POINTS", 150), ("ROOM_FOR_ANSWERS", 30), ("_SKETCHED", 60)):
        monkeypatch.setattr(atlas_layout, name, size)
    sketch = atlas_layout.sketch(project.folder)
    file = project.folder / "cache/atlas.npz"
    sketch.save(file)
    first = earmark.Project.open(project.folder).sound_map
    assert first.latest().version == sketch.version
    for _ in range(3000):
        if (layout := atlas_layout.Layout.load(file)).settled:
            break
        time.sleep(0.1)
    first.close()
    assert (len(layout.rows), sketch.settled, layout.settled) == (120, False, True)

    project.set_classes(survey.classes)
    clips = project.pool.clips(range(len(project.pool)))
    whistles = [row for row, clip in enumerate(clips) if "whistle" in survey.truth(clip)]
    for row in whistles:
        project.answer(clips[row], ["whistle"])
    atlas = earmark.Project.open(project.folder).sound_map
    assert atlas.latest().version == layout.version
    rows, points = atlas.with_answers(layout)
    assert set(whistles) - set(layout.rows) == set(rows[120:]) != set()
    assert points[np.isin(rows, whistles)].std(axis=0).max() < points.std(axis=0).min() / 2

    project.configure(window_s=3)
    assert atlas.latest() is None
    atlas.close()


def test_the_curve_settles_once_answers_teach_nothing_new_and_follows_an_undo(project, survey):
    project.set_classes(["whistle"])
    clips = project.pool.clips(range(len(project.pool)))
    whistles = [clip for clip in clips if "whistle" in survey.truth(clip)]
    others = [clip for clip in clips if clip not in whistles]
    for clip in others[:5] + whistles[:10] + others[5::6][:25]:
        project.answer(clip, ["whistle"] * (clip in whistles))
    steps = project.settling()
    assert [step.answers for step in steps] == list(range(10, 41, 5))
    assert steps[0].changed > 0.5
    assert steps[-1].changed <= progress.SETTLED
    project.undo()
    assert project.settling() == steps[:-1]


@pytest.mark.parametrize(
    ("yes", "no", "changes", "action", "label"),
    [
        (0, 3, [], "label", "rare"),
        (0, 40, [None, None], "search", "rare"),
        (9, 40, [0.0, 0.4], "label", None),
        (9, 40, [0.4, 0.05, 0.0], "audit", None),
    ],
)
def test_advice_fits_the_stage_of_the_work(yes, no, changes, action, label):
    tallies = [ClassCount("common", 20, 20, 0), ClassCount("rare", yes, no, 0)]
    advice = progress.next_step(tallies, [progress.Step(0, 0, changed) for changed in changes], 1000)
    assert (advice.action, advice.label) == (action, label)
