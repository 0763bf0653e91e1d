import earmark
from earmark.demo.survey import make_demo


def overlap_s(one, other):
    return (one.file == other.file) * (min(one.end_s, other.end_s) - max(one.start_s, other.start_s))


def test_thirty_answers_teach_the_demo_its_birds(tmp_path):
    demo = make_demo(tmp_path / "recordings")
    project = earmark.Project.create(tmp_path / "project", embedder="spectral")
    project.index(demo.folder, workers=1)
    project.set_classes(demo.classes)
    for _ in range(30):
        clip = project.next_clip()
        project.answer(clip, [call.label for call in demo.events if overlap_s(call, clip) >= 0.5])
    found = list(project.detect())
    for these, those in ((demo.events, found), (found, demo.events)):
        matched = [any(a.label == b.label and overlap_s(a, b) > 0 for b in those) for a in these]
        assert sum(matched) >= 0.8 * len(matched) > 0
    assert {(each.site, bool(each.clock)) for each in project.store.recordings.all()} == {
        (site, True) for site in ("brook", "meadow", "wood")
    }
    assert make_demo(demo.folder) == demo
    assert project.index().indexed == 0
