"""Remake the docs' pictures of the page from the demo, with a simulated annotator.

    python -m benchmarks.screenshots [FOLDER]

With a folder, it saves every view there instead, at two widths and in both themes.
"""

import io
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Literal

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import chromium, on_stage, press_answer, running, wait_until_saved
from benchmarks.data import ROOT
from earmark.demo.survey import Demo, make_demo
from earmark.project.core.clip import Clip
from earmark.project.project import Project
from earmark.project.tables.truth import overlap_labels

Theme = Literal["light", "dark"]

STAGE = '.stage[aria-busy="false"]'
READY = {  # what shows that each view has been drawn
    "start": ".classes li",
    "grid": ".tile canvas",
    "explore": ".legend .tag",
    "review": STAGE,
    "recordings": "table",
    "recording?id=1": ".lane",
    "suggestions": ".empty",
    "progress": ".steps",
    "audit": ".estimates",
    "verify": f"{STAGE}, .empty",
    "results": "iframe",
}


def truth(demo: Demo, clip: Clip) -> list[str]:
    events = [event for event in demo.events if event.file == clip.file]
    window = [clip.start_s], [clip.end_s]
    return [
        str(each.label) for each in events if overlap_labels(*window, [(each.start_s, each.end_s)])[0].any()
    ]


def save(page: Page, path: Path, theme: Theme) -> None:
    page.emulate_media(color_scheme=theme)
    page.wait_for_timeout(700)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    in_readme = path.stem == "page-label"  # the others make do with 256 colours
    (picture if in_readme else picture.quantize(256, Image.Quantize.FASTOCTREE)).save(path, optimize=True)


def photograph(page: Page, view: str, survey: Path | None) -> None:
    name = view.split("?")[0]
    if survey:
        for (width, height), theme in product([(768, 1024), (1280, 800)], ("light", "dark")):
            page.set_viewport_size({"width": width, "height": height})
            save(page, survey / f"{name}-{width}-{theme}.png", theme)
    elif name in ("label", "grid", "explore", "audit"):
        save(page, ROOT / f"docs/images/page-{name}.png", "dark" if name == "explore" else "light")


def tour(page: Page, address: str, project: Project, demo: Demo, survey: Path | None) -> None:
    page.goto(address)
    for given in range(60):
        clip = on_stage(page, project)
        middle = project.clip(clip.recording.id, clip.start_s + 0.75, clip.end_s - 0.75)
        if given >= 10 and "woodpecker" in truth(demo, middle):
            break
        press_answer(page, demo.classes, truth(demo, clip))
    wait_until_saved(page)
    photograph(page, "label", survey)
    while len(project.answers()) < 25:
        project.answer(clip := project.next_clip(), truth(demo, clip))
    audit = project.audit("owl")
    for _, clip in zip(range(60), audit, strict=False):
        audit.answer(clip, "owl" in truth(demo, clip))
    for view, ready in READY.items():
        if view == "grid":
            with page.expect_response("**/sheet?*") as sheet:
                page.goto(f"{address}#grid?label=2")
            for at, shown in enumerate(sheet.value.json()["clips"]):
                clip = project.clip(shown["recording"], shown["start_s"], shown["end_s"])
                if ("woodpecker" in truth(demo, clip)) != sheet.value.json()["likely"]:
                    page.locator(".tile .mark").nth(at).click()
        else:
            page.goto(f"{address}#{view}")
        page.locator(f"[data-view={view.split('?')[0]}] :is({ready})").first.wait_for()
        if view == "explore":
            page.keyboard.press("ArrowRight")
            page.locator(STAGE).wait_for()
        photograph(page, view, survey)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch, "earmark-demo")
        with running("demo", "-p", folder, "--embedder", "spectral", "--port", 0) as (address, process):
            next(line for line in process.stdout or () if line.startswith("Indexed"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            with Project.open(folder) as project:
                tour(
                    page,
                    address,
                    project,
                    make_demo(folder / "recordings"),
                    next(map(Path, sys.argv[1:]), None),
                )
