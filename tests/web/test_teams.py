"""Two browsers never get the same clip, and the project stores what each showed as given."""

import random
from collections import Counter

import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.browser import on_stage, press_answer, running, wait_until_saved


@pytest.fixture
def pair(site, visit):
    """Two people with no names, in Label."""
    people = visit(site), visit(site)
    for person in people:
        person.open("label")
        person.clip()
    return people


def test_two_people_with_no_names_get_different_clips(pair):
    heard = [clip for _ in range(4) for person in pair for clip in person.answer(1)]
    assert len(set(heard)) == len(heard)


@pytest.mark.parametrize("restart", [False, True])
def test_a_clip_stays_with_its_person_through_an_undo_and_a_restart(taught, visit, restart):
    site = taught.site
    taught.open("verify")
    undone = taught.clip()
    taught.press("y")
    waiting = taught.clip()
    taught.press("z")
    taught.saved()
    if restart:
        taught.page.route("**/api/**", lambda route: route.abort())  # the other browser is back first
        site.restart()
    other = visit(site)
    other.open("verify")
    assert {undone, waiting}.isdisjoint(other.answer(3, ["whistle"]))


def test_a_page_shared_with_host_serves_two_people(project, survey, site, visit):
    site.stop()
    with running("label", "-p", project.folder, "--host", "0.0.0.0", "--port", 0) as (address, _):
        people = {"Ana": visit(site), "Ben": visit(site)}
        for (name, person), host in zip(people.items(), ("127.0.0.1", "localhost"), strict=True):
            person.expected_errors.append("503")
            person.page.goto(address.replace("127.0.0.1", host))
            person.page.get_by_role("textbox", name="Your name").fill(name)
            person.press("Enter")
        heard = []
        for name in [*people] * 3:
            heard.append((name, on_stage(people[name].page, project)))
            press_answer(people[name].page, survey.classes, survey.truth(heard[-1][1]))
            wait_until_saved(people[name].page)
    assert [(given.person, given.clip) for given in project.answers()] == heard
    assert len({clip for _, clip in heard}) == 6


class Walker:
    """Acts at random, and notes what the page shows as given. It reads the page, and never the project."""

    ANSWERS = (("1", "whistle"), ("2", "knock"), ("0", "none"), ("u", "unsure"), ("s", "skipped"))

    def __init__(self, visitor, rng):
        self.visitor, self.page, self.rng = visitor, visitor.page, rng
        self.given = []  # each clip as the stage names it, with the answer
        self.stage = self.page.locator('.stage[aria-busy="false"]')

    def shown(self):
        """The clip on the stage, if there is one now."""
        return next(
            iter(self.stage.evaluate_all("(stages) => stages.map((stage) => stage.dataset.clip)")), None
        )

    def answer(self):
        key, said = self.rng.choice(self.ANSWERS)
        self.given.append((self.shown(), said))
        if self.rng.random() < 0.6:
            self.visitor.press(key)
        else:
            button = self.page.locator(f".pad [aria-keyshortcuts='{key.upper()}']")
            button.click(click_count=self.rng.choice([1, 2]))
        expect(self.page.locator(".trail li").first).to_have_text(said)

    def undo(self):
        self.visitor.press("z")
        del self.given[-1:]

    def reload(self):
        self.page.reload()

    def wander(self):
        self.visitor.open(self.rng.choice(["start", "progress", "grid", "recordings"]))
        if self.rng.random() < 0.5:
            self.undo()
        self.visitor.open(self.rng.choice(["label", "label?focus=2"]))


def test_a_random_walk_stores_what_the_pages_showed(pair, site):
    rng = random.Random(0)
    walkers = [Walker(person, rng) for person in pair]
    for step in range(70):
        walker = rng.choice(walkers)
        walker.stage.wait_for()
        if step % 18 == 17:
            site.stop()
            rng.choice([walker.answer, walker.undo])()
            site.start()
        else:
            rng.choices([walker.answer, walker.undo, walker.reload, walker.wander], [12, 4, 1, 1])[0]()
        shown = [each.shown() for each in walkers]
        assert shown[0] is None or shown[0] != shown[1]
    for person in pair:
        person.saved()

    def spelled(given):
        clip, verdicts = given.clip, set(given.verdicts.values())
        said = "+".join(given.present) or ("none" if verdicts == {"no"} else "+".join(verdicts))
        return f"{clip.recording.id} {clip.start_s:g} {clip.end_s:g}", said

    with earmark.Project.open(site.folder) as reopened:
        stored = Counter(map(spelled, reopened.answers()))
    assert stored == Counter(each for walker in walkers for each in walker.given if each[1] != "skipped")
    assert stored.total() > 15
