"""The page in headless Chromium, on the soundscapes, with a simulated annotator who presses real keys.

    python -m benchmarks.page [latency] [buzz]

latency: from a key press to the first frame after the next clip is drawn and its sound is decoded, and from a
    click on Explore or Progress until it is of use, on a server just started. All beside the last release.
buzz: F1 by window on the test set after 60 answers from no labels; one seed by keys, four through `Project`.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks import data
from benchmarks.browser import chromium, environment, press_answer, running, wait_until_saved
from benchmarks.measure import EARMARK, show
from earmark.learning.metrics import f_measure
from earmark.project.project import Project
from earmark.project.tables.truth import overlap_labels

LABEL, ANSWERS, PRESSES, LISTENING_MS, MANY_CLASSES = "buzz", 60, 100, 400, 60
STAGE = '.stage[aria-busy="false"]'

STOPWATCH = """() => {
  window.waits = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  addEventListener("shown", ({ detail }) => {
    const since = pressed;
    if (!detail.picture || !detail.sound) throw new Error(detail.fault);
    if (since) requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - since)));
  });
}"""


ON_STAGE = (
    """(stage) => [stage.querySelector(".place a").textContent, ...stage.dataset.clip.split(" ").slice(1)]"""
)
TIME_TO_SHOW = """async ([view, parts]) => {
  const since = performance.now(), times = [];
  location.hash = view;
  for (const part of parts) {
    while (!document.querySelector(`[data-view=${view}] ${part}`)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - since);
  }
  return times;
}"""
PARTS_OF_VIEWS = {
    "progress": {"the counts": "table", "the chart": ".steps"},
    "explore": {"a map to click on": ".legend .tag"},
}


@cache
def events() -> dict[str, dict[str, list[tuple[float, float]]]]:
    """The true events' times, by class and by file."""
    found = defaultdict(lambda: defaultdict(list))
    with (data.soundscapes("pool") / "events.csv").open() as table:
        for row in csv.DictReader(table):
            found[row["label"]][row["file"]].append((float(row["start"]), float(row["end"])))
    return dict(found)


def truth(file: str, start_s: float, end_s: float, classes: list[str]) -> list[str]:
    heard = (name for name in classes if name in events())
    return [name for name in heard if overlap_labels([start_s], [end_s], events()[name][file])[0].any()]


@contextmanager
def visit(browser: Browser, *arguments: object, source: Path | None = None) -> Iterator[Page]:
    """The page of `earmark label ARGUMENTS`, once it shows a clip."""
    with (
        running("label", *arguments, source=source) as (address, _),
        browser.new_page(viewport={"width": 1280, "height": 800}) as page,
    ):
        page.set_default_timeout(120_000)
        page.goto(address)
        page.locator(STAGE).wait_for()
        page.evaluate(STOPWATCH)
        yield page


def answer(page: Page, classes: list[str], more: Callable[[int], bool], listening_ms: int) -> list[float]:
    """Answer while `more(answers so far)`, and give each wait in milliseconds."""
    given = 0
    while more(given):
        file, start_s, end_s = page.locator(STAGE).evaluate(ON_STAGE)
        present = truth(file, float(start_s), float(end_s), classes)
        page.wait_for_timeout(listening_ms)
        if present and len(classes) > 9:
            page.keyboard.type(f"/{present[0]}\n")
        else:
            press_answer(page, classes, present)
        given += 1
    page.locator(STAGE).wait_for()
    wait_until_saved(page)
    page.wait_for_timeout(200)
    return list(page.evaluate("waits.splice(0)"))


def indexed_by(source: Path | None) -> Path:
    """The pool's project, as this release or another one makes it."""
    if source is None:
        return data.indexed("pool")
    folder = data.CACHE / f"pool-project-{data.LAST_RELEASE}"
    command = [*EARMARK, "index", data.soundscapes("pool"), "-p", folder, *data.embedder_options()]
    subprocess.run(command, env=environment(source), check=True, capture_output=True)
    return folder


def in_words(waits: list[float]) -> str:
    median, high = np.percentile(waits, [50, 95])
    return f"{median:.0f} / {high:.0f} ms"


def with_index(
    browser: Browser, source: Path | None, folder: Path, classes: list[str], listening_ms: int
) -> Iterator[tuple[str, str]]:
    """Key presses on an indexed project and, after a restart, the views that those answers fill."""
    shutil.copytree(indexed_by(source), folder, ignore=shutil.ignore_patterns("cache"))
    with visit(browser, "-p", folder, "--classes", ",".join(classes), source=source) as page:
        waits = answer(page, classes, lambda given: given < PRESSES, listening_ms)
    pace = f"listening {listening_ms} ms" if listening_ms else "pressing at once"
    yield f"Key press, {len(classes)} class(es), {pace}: median / 95th percentile", in_words(waits)
    if not listening_ms:
        return
    for view, parts in PARTS_OF_VIEWS.items():
        with visit(browser, "-p", folder, source=source) as page:
            page.wait_for_timeout(listening_ms)
            times = page.evaluate(TIME_TO_SHOW, [view, list(parts.values())])
        for part, took_ms in zip(parts, times, strict=True):
            yield f"  {view.capitalize()}: {part}", f"{took_ms:.0f} ms"


def while_indexing(browser: Browser, source: Path | None, folder: Path, listening_ms: int) -> str:
    options = "-p", folder, "--classes", LABEL, *data.embedder_options()
    with visit(browser, data.soundscapes("pool"), *options, source=source) as page:
        sign = page.locator("#saving", has_text="Indexing")
        return in_words(
            answer(page, [LABEL], lambda given: given < PRESSES and sign.count() > 0, listening_ms)
        )


def latencies(browser: Browser, source: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    for pace_ms in (LISTENING_MS, 0):
        yield from with_index(browser, source, scratch / f"indexed-{pace_ms}", [LABEL], pace_ms)
        yield (
            "  key press while indexing runs",
            while_indexing(browser, source, scratch / f"new-{pace_ms}", pace_ms),
        )
    unheard = [f"species {n}" for n in range(MANY_CLASSES - len(events()))]
    yield from with_index(browser, source, scratch / "many", [*events(), *unheard], LISTENING_MS)


def latency(browser: Browser, scratch: Path) -> None:
    now = latencies(browser, None, scratch / "now")
    before = latencies(browser, data.last_release() / "src", scratch / "before")
    for (title, ours), (_, theirs) in zip(now, before, strict=True):
        show(title, ours, f"last release: {theirs}")


def buzz(browser: Browser, scratch: Path) -> None:
    test = Project.open(data.indexed("test"))
    known = test.read_truth(data.soundscapes("test") / "events.csv", every_recording=True)
    column = known.classes.index(LABEL)
    counted = ~known.ambiguous[:, column]
    for seed in range(5):
        folder = Path(shutil.copytree(data.indexed("pool"), scratch / f"seed-{seed}"))
        with Project.open(folder, seed=seed) as project:
            project.set_classes([LABEL])
            if seed == 0:
                with visit(browser, "-p", folder) as page:
                    answer(page, [LABEL], lambda given: given < ANSWERS, 0)
            while len(project.answers()) < ANSWERS:
                assert seed, "the page lost an answer"
                clip = project.next_clip()
                project.answer(clip, truth(clip.file, clip.start_s, clip.end_s, [LABEL]))
            classifier, heard = project.classifier(), len(project.answers(label=LABEL))
        found = classifier.decide(classifier.scan(test.pool, 0, len(test.pool)))[known.rows, 0]
        f1 = f_measure(found[counted], known.labels[counted, column])
        way = "Project" if seed else "keys"
        print(f"Seed {seed}, by {way:7}  {heard:2} of {ANSWERS} held the buzz   F1 {f1:.3f}")


if __name__ == "__main__":
    with chromium() as launched, tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or ["latency", "buzz"]:
            {"latency": latency, "buzz": buzz}[name](launched, Path(temporary))
