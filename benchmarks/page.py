"""The page in headless Chromium, on the soundscapes, with a simulated annotator who presses real keys.

    python -m benchmarks.page [latency] [buzz]

latency: from a key press to the first frame after the next clip is drawn and its sound is decoded.
buzz: F1 by window on the test set after 60 answers from no labels; one seed by keys, four through `Project`.
"""

import csv
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks import data
from benchmarks.browser import chromium, on_stage, press_answer, running, wait_until_saved
from earmark.learning.metrics import f_measure
from earmark.project.core.clip import Clip
from earmark.project.project import Project
from earmark.project.tables.truth import overlap_labels

LABEL, ANSWERS, PRESSES, LISTENING_MS = "buzz", 60, 100, 400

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


@cache
def events() -> dict[str, list[tuple[float, float]]]:
    found = defaultdict(list)
    with (data.soundscapes("pool") / "events.csv").open() as table:
        for row in csv.DictReader(table):
            if row["label"] == LABEL:
                found[row["file"]].append((float(row["start"]), float(row["end"])))
    return found


def truth(clip: Clip) -> list[str]:
    return [LABEL] if overlap_labels([clip.start_s], [clip.end_s], events()[clip.file])[0].any() else []


def visit(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.locator('.stage[aria-busy="false"]').wait_for()
    page.evaluate(STOPWATCH)
    return page


def answer(page: Page, folder: Path, more: Callable[[int], bool], listening_ms: int) -> list[float]:
    """Answer while `more(answers so far)`, and give each wait in milliseconds."""
    with Project.open(folder) as project:
        given = 0
        while more(given):
            present = truth(on_stage(page, project))
            page.wait_for_timeout(listening_ms)
            press_answer(page, [LABEL], present)
            given += 1
        on_stage(page, project)
    wait_until_saved(page)
    page.wait_for_timeout(200)
    return list(page.evaluate("waits.splice(0)"))


def latency(browser: Browser, scratch: Path) -> None:
    def show(title: str, waits: list[float]) -> None:
        median, high = np.percentile(waits, [50, 95])
        print(f"{title:52} {len(waits):4} presses   median {median:5.0f} ms   95th percentile {high:5.0f} ms")

    for listening_ms in (LISTENING_MS, 0):
        pace = f"listening {listening_ms} ms" if listening_ms else "pressing at once"
        folder = Path(shutil.copytree(data.indexed("pool"), scratch / f"indexed-{listening_ms}"))
        with (
            running("label", "-p", folder, "--classes", LABEL) as (address, _),
            visit(browser, address) as page,
        ):
            show(f"Key press to next clip, {pace}", answer(page, folder, lambda n: n < PRESSES, listening_ms))

        folder = scratch / f"new-{listening_ms}"
        options = ["-p", folder, "--classes", LABEL, *data.embedder_options()]
        with (
            running("label", data.soundscapes("pool"), *options) as (address, _),
            visit(browser, address) as page,
        ):
            indexing = page.locator("#saving", has_text="Indexing")
            waits = answer(
                page, folder, lambda n, sign=indexing: n < PRESSES and sign.count() > 0, listening_ms
            )
            show("  while indexing runs", waits)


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
                with running("label", "-p", folder) as (address, _), visit(browser, address) as page:
                    answer(page, folder, lambda n: n < ANSWERS, 0)
            while len(project.answers()) < ANSWERS:
                assert seed, "the page lost an answer"
                clip = project.next_clip()
                project.answer(clip, truth(clip))
            classifier, heard = project.classifier(), len(project.answers(label=LABEL))
        found = classifier.decide(classifier.scan(test.pool, 0, len(test.pool)))[known.rows, 0]
        f1 = f_measure(found[counted], known.labels[counted, column])
        way = "Project" if seed else "keys"
        print(f"Seed {seed}, by {way:7}  {heard:2} of {ANSWERS} held the buzz   F1 {f1:.3f}")


if __name__ == "__main__":
    with chromium() as launched, tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or ["latency", "buzz"]:
            {"latency": latency, "buzz": buzz}[name](launched, Path(temporary))
