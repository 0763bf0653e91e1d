"""Remake the docs' pictures of the page from the demo, with a simulated annotator.

    python -m benchmarks.screenshots [FOLDER]

With a folder, it saves every view there instead, with 2 and with 60 classes, at 375 and 1,280 px.
"""

import io
import sys
import tempfile
from itertools import islice, product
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
    "start": "table",
    "label": STAGE,
    "grid": ".tile canvas",
    "explore": ".legend .tag",
    "unusual": STAGE,
    "review": STAGE,
    "recordings": "table",
    "recording?id=1": ".lane",
    "suggestions": ".empty",
    "progress": ".steps",
    "audit?label=1": ".estimates",
    "verify": f"{STAGE}, .empty",
    "results": "iframe",
}
KINDS = ["warbler", "thrush", "finch", "pipit", "bunting", "flycatcher", "sandpiper", "treecreeper"]
LOOKS = ["marsh", "song", "wood", "tawny", "black-throated", "lesser spotted", "reed", "greater short-toed"]
MORE_CLASSES = [f"{look} {kind}" for kind, look in product(KINDS, LOOKS)][:58]


def truth(demo: Demo, clip: Clip) -> list[str]:
    events = [event for event in demo.events if event.file == clip.file]
    window = [clip.start_s], [clip.end_s]
    return [
        str(each.label) for each in events if overlap_labels(*window, [(each.start_s, each.end_s)])[0].any()
    ]


def save(page: Page, path: Path, theme: Theme = "light", *, whole: bool = False) -> None:
    page.emulate_media(color_scheme=theme)
    page.wait_for_timeout(700)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.open(io.BytesIO(page.screenshot(full_page=whole))).convert("RGB")
    in_readme = path.stem == "page-label"  # the others make do with 256 colours
    (picture if in_readme else picture.quantize(256, Image.Quantize.FASTOCTREE)).save(path, optimize=True)


def open_view(page: Page, address: str, view: str) -> None:
    page.goto(f"{address}#{view}")
    page.locator(f"[data-view={view.split('?')[0]}] :is({READY[view]})").first.wait_for()
    if view == "explore":
        page.keyboard.press("ArrowRight")
        page.locator(STAGE).wait_for()


def label_until_a_woodpecker(page: Page, project: Project, demo: Demo) -> None:
    """Answer at least ten clips, and stop at one with a woodpecker in its middle."""
    for given in range(60):
        clip = on_stage(page, project)
        middle = project.clip(clip.recording.id, clip.start_s + 0.75, clip.end_s - 0.75)
        if given >= 10 and "woodpecker" in truth(demo, middle):
            break
        press_answer(page, demo.classes, truth(demo, clip))
    wait_until_saved(page)


def teach(project: Project, demo: Demo) -> None:
    while len(project.answers()) < 25:
        clip = project.next_clip()
        project.answer(clip, truth(demo, clip))


def audit_owls(project: Project, demo: Demo) -> None:
    audit = project.audit("owl")
    for clip in islice(audit, 60):
        audit.answer(clip, "owl" in truth(demo, clip))


def mark_grid(page: Page, address: str, project: Project, demo: Demo) -> None:
    with page.expect_response("**/sheet?*") as response:
        page.goto(f"{address}#grid?label=2")
    sheet = response.value.json()
    for at, shown in enumerate(sheet["clips"]):
        clip = project.clip(shown["recording"], shown["start_s"], shown["end_s"])
        if ("woodpecker" in truth(demo, clip)) != sheet["likely"]:
            page.locator(".tile .mark").nth(at).click()


def for_the_docs(page: Page, address: str, project: Project, demo: Demo) -> None:
    images = ROOT / "docs/images"
    save(page, images / "page-label.png")
    teach(project, demo)
    mark_grid(page, address, project, demo)
    save(page, images / "page-grid.png")
    open_view(page, address, "explore")
    page.get_by_text("A first sketch").wait_for(state="hidden")
    save(page, images / "page-explore.png", "dark")
    project.add_classes(MORE_CLASSES)
    open_view(page, address, "label")
    page.get_by_role("button", name="Examples").click()
    page.locator(".examples canvas").first.wait_for()
    save(page, images / "page-many-classes.png")
    project.set_classes(demo.classes)
    audit_owls(project, demo)
    open_view(page, address, "audit?label=1")
    save(page, images / "page-audit.png")


def every_view(page: Page, address: str, project: Project, demo: Demo, folder: Path) -> None:
    teach(project, demo)
    audit_owls(project, demo)
    for more, (width, height) in product(([], MORE_CLASSES), ((1280, 800), (375, 667))):
        project.add_classes(more)
        page.set_viewport_size({"width": width, "height": height})
        for view in READY:
            open_view(page, address, view)
            save(page, folder / f"{view.split('?')[0]}-{len(project.classes)}-{width}.png", whole=True)


def main(output: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch, "earmark-demo")
        with running("demo", "-p", folder, "--embedder", "spectral", "--port", 0) as (address, process):
            next(line for line in process.stdout or () if line.startswith("Indexed"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            page.goto(address)
            with Project.open(folder) as project:
                demo = make_demo(folder / "recordings")
                label_until_a_woodpecker(page, project, demo)
                if output:
                    every_view(page, address, project, demo, Path(output))
                else:
                    for_the_docs(page, address, project, demo)


if __name__ == "__main__":
    main(*sys.argv[1:])
