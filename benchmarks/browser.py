"""Headless Chromium on Earmark's page, for the tests, the benchmark and the docs' screenshots."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from earmark.project.core.clip import Clip
from earmark.project.project import Project

# The headless shell draws no window of its own, and so takes a fraction of the time.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser"
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*_QUIET, "--disable-gpu"])


def environment(source: Path | None) -> dict[str, str]:
    return os.environ | ({"PYTHONPATH": str(source)} if source else {})


@contextmanager
def running(*arguments: object, source: Path | None = None) -> Iterator[tuple[str, "subprocess.Popen[str]"]]:
    """Run `earmark label` or `earmark demo` in a process of its own, and give the address that it prints.

    `source` is the folder of another release's code, to run in place of this one.
    """
    command = [sys.executable, "-m", "earmark", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment(source)) as process:
        try:
            assert process.stdout
            yield next(line.strip() for line in process.stdout if re.match(r"http://", line)), process
        finally:
            process.kill()


def on_stage(page: Page, project: Project) -> Clip:
    """The clip that the page is showing, once it shows one."""
    shown = page.locator('.stage[aria-busy="false"]').get_attribute("data-clip")
    recording, start_s, end_s = str(shown).split()
    return project.clip(int(recording), float(start_s), float(end_s))


def press_answer(page: Page, classes: Sequence[str], present: Sequence[str]) -> None:
    """Press the keys that say which of the classes are present."""
    *others, last = [str(classes.index(name) + 1) for name in classes if name in present] or ["0"]
    for key in others:
        page.keyboard.press(f"Shift+{key}")
    page.keyboard.press(last)


def wait_until_saved(page: Page) -> None:
    while page.evaluate("Object.keys(localStorage).some((name) => name.includes(':outbox:'))"):
        page.wait_for_timeout(20)
