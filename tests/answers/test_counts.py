import pytest

import earmark
from earmark.project.answers import counts


@pytest.mark.parametrize("worth_saving", [1, 10])
def test_saved_counts_follow_every_kind_of_change(project, survey, monkeypatch, worth_saving):
    monkeypatch.setattr(counts, "_WORTH_SAVING", worth_saving)
    monkeypatch.setattr(counts, "_ANSWERS_IN_MEMORY", 7)
    clip = project.clip(survey.events[0][0], 0, 2)
    changes = [
        lambda: project.import_tables(survey.folder / "events.csv", complete=True),
        lambda: project.answer(clip, ["knock"]),
        lambda: project.add_class("hum"),
        lambda: project.set_classes(project.classes, exclusive=True),
        lambda: project.undo(),
        lambda: project.set_classes(project.classes, exclusive=False),
        lambda: project.merge_class("knock", "whistle"),
        lambda: project.undo_import(),
    ]
    seen = []
    for change in changes:
        change()
        with earmark.Project.open(project.folder) as reopened:
            seen.append(counts.count_answers(reopened.store))
        assert seen[-1] == project.account().counts
    assert seen[0] != seen[1] and not seen[-1]
