import pytest


@pytest.fixture
def taught(project, survey):
    """The survey, with a model that has heard three of each of its sounds and some silence."""
    project.set_classes(survey.classes)
    for file, start_s, _, _ in survey.events[::8] + survey.events[1::8]:
        for at in (start_s - 0.5, (start_s + 9.5) % 30, (start_s + 19.5) % 30):
            clip = project.clip(file, at, at + 2)
            project.answer(clip, survey.truth(clip))
    return project
