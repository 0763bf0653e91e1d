from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.browser import CHROMIUM, chromium, on_stage, press_answer, wait_until_saved
from earmark.web.server import Server

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PATIENCE_MS = 60_000  # a limit for a busy machine, not a measure of speed
expect.set_options(timeout=PATIENCE_MS)


class Site:
    """A server for a project, which can be stopped and started again."""

    def __init__(self, folder):
        self.folder, self.port, self.running = folder, 0, ExitStack()

    def start(self):
        self.project = self.running.enter_context(earmark.Project.open(self.folder))
        self.server = Server(self.folder, port=self.port)
        self.server.present(self.project)  # first, or a page that is retrying may get a 503
        self.running.enter_context(self.server)
        self.port = None  # the next start takes the one that the project remembers
        self.address = self.server.addresses[0]
        self.api = self.running.enter_context(self.client())

    def stop(self):
        self.running.close()

    def restart(self):
        self.stop()
        self.start()

    def client(self):
        def with_token(request):
            request.url = request.url.copy_add_param("token", self.server.token)
            return request

        base = f"http://127.0.0.1:{self.server.port}/api/"
        return httpx.Client(base_url=base, auth=with_token, timeout=120, trust_env=False)


@pytest.fixture
def serve():
    with ExitStack() as sites:

        def serve(folder):
            site = Site(folder)
            sites.callback(site.stop)
            site.start()
            return site

        yield serve


@pytest.fixture
def site(serve, project, survey):
    """The survey's project on a server, with its two classes."""
    project.set_classes(survey.classes)
    return serve(project.folder)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium on PATH")
    with chromium() as launched:
        yield launched


class Visitor:
    """A person at the page."""

    def __init__(self, page, site, survey):
        self.page, self.site, self.survey = page, site, survey
        self.errors = []
        self.expected_errors = ["net::ERR"]  # a request that was cut off by a reload or a stopped server
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def open(self, view=""):
        self.page.goto(f"{self.site.address}#{view}")
        self.page.locator(f"[data-view={view.split('?')[0]}] h1" if view else "[data-view] h1").wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def drag(self, start, end):
        """Drag on the spectrogram, between points given as shares of it from its top left."""
        frame = self.page.locator(".plot .picture").bounding_box()
        points = [
            (frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]) for x, y in (start, end)
        ]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        self.page.mouse.move(*points[1], steps=3)
        self.page.mouse.up()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def clip(self):
        return on_stage(self.page, self.site.project)

    def answer(self, n, classes=None):
        """Answer `n` clips from the truth, and give them."""
        clips = []
        for _ in range(n):
            clips.append(self.clip())
            press_answer(self.page, classes or self.site.project.classes, self.survey.truth(clips[-1]))
        return clips

    def press_each(self, keys):
        """Press one of these keys for each clip, and give the clips."""
        clips = []
        for key in keys:
            clips.append(self.clip())
            self.press(key)
        return clips

    def saved(self):
        wait_until_saved(self.page)
        return self.site.project.answers()

    def new_answers(self):
        """Those given since the fixture taught the project."""
        return [given for given in self.saved() if given.id > self.before]

    def violations(self):
        """What axe-core finds that is serious or worse, in both themes."""
        if not AXE.exists():
            pytest.skip("needs axe-core: run `npm install`")
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text('utf-8')} }} }}")
        found = self.page.evaluate("axe.run({iframes: false, resultTypes: ['violations']})")["violations"]
        self.page.emulate_media(color_scheme="dark")
        found += self.page.evaluate("axe.run({iframes: false, runOnly: ['color-contrast']})")["violations"]
        self.page.emulate_media(color_scheme="light")
        return [
            (each["id"], [node["html"] for node in each["nodes"]])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]


@pytest.fixture
def visit(browser, survey):
    """Makes visitors, each in a browser of their own. Fails the test if a console showed an error."""
    visitors = []
    with ExitStack() as contexts:

        def visit(site, width=1280):
            viewport = {"width": width, "height": 800}
            context = contexts.enter_context(browser.new_context(viewport=viewport, reduced_motion="reduce"))
            context.set_default_timeout(PATIENCE_MS)
            visitors.append(Visitor(context.new_page(), site, survey))
            return visitors[-1]

        yield visit
    for visitor in visitors:
        assert [error for error in visitor.errors if not any(map(error.count, visitor.expected_errors))] == []


@pytest.fixture
def visitor(site, visit):
    return visit(site)


@pytest.fixture(scope="session")
def lessons(indexed_survey, survey):
    """Clips from the first site alone, with what they hold."""
    with earmark.Project.open(indexed_survey) as project:
        clips = project.pool.clips(range(len(project.pool)))
    marsh = [clip for clip in clips if clip.file.startswith("marsh")]
    return [(clip, survey.truth(clip)) for clip in marsh if survey.truth(clip) or clip.start_s % 10 == 0]


@pytest.fixture
def taught(visitor, lessons):
    """A visitor to a project that knows both sounds."""
    for clip, present in lessons:
        visitor.before = visitor.site.project.answer(clip, present, person="Ana").id
    return visitor
