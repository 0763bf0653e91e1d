"""Every command, Python call and page view on the soundscapes, and on ten times the windows and answers."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

import earmark
from benchmarks import data, large_pools
from benchmarks.browser import chromium, running
from benchmarks.measure import command, seconds, show

WINDOWS, ANSWERS = 14_400, 100
CLASSES = ["buzz", "dog", "crow"]
VIEWS = ("start", "label", "grid", "explore", "review", "progress", "audit", "results")

Jobs = dict[str, Callable[[], object]]


def answered_project(scale: int) -> earmark.Project:
    project = earmark.Project.open(large_pools.scratch_copy(large_pools.large_project(scale * WINDOWS)))
    project.set_classes(CLASSES)
    drawn = project.pool.clips(
        np.random.default_rng(0).choice(len(project.pool), 12 * scale * ANSWERS, False)
    )
    said = [(clip, [name for name in large_pools.truth(clip) if name in CLASSES]) for clip in drawn]
    with project.store.transaction():
        for present in (True, False):
            for clip, names in [pair for pair in said if bool(pair[1]) == present][: scale * ANSWERS // 2]:
                project.answer(clip, names)
    return project


def some_audio(out: Path, scale: int) -> Path:
    folder = out / "audio"
    for path in sorted(data.soundscapes("pool").rglob("*.flac"))[:: 10 // scale * 4]:
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.parent.name)
    return folder


def commands(project: earmark.Project, out: Path, audio: Path) -> Jobs:
    here, example = ("-p", project.folder), project.pool.clips([0])[0].file
    network = ("--embedder", "mn04", "--weights", data.WEIGHTS)
    arguments = {
        "index": (audio, *network, "-p", out / "new"),
        "index (nothing new)": ("-p", out / "new"),
        "status": here,
        "search (--like)": ("--like", f"{example}@0", *here),
        "search (--name)": ("--name", "dog", *here),
        "detect": ("-o", out / "events.csv", *here),
        "audit": here,
        "report": ("-o", out / "report.html", *here),
        "export (labels)": ("labels", out / "labels.csv", *here),
        "export (clips)": ("clips", out / "clips", *here),
        "export (model)": ("model", out / "model.onnx", *here),
        "predict": (out / "model.onnx", audio, "-o", out / "predicted.csv"),
        "import": (data.soundscapes("pool") / "events.csv", "--complete", "-p", out / "new"),
        "simulate": (
            "--truth",
            out / "truth.csv",
            "--method",
            "default",
            "--budget",
            20,
            "-p",
            out / "new",
            "-o",
            out / "simulated",
        ),
    }
    header, *rows = (data.soundscapes("pool") / "events.csv").read_text().splitlines()
    (out / "truth.csv").write_text(
        "\n".join([header, *(row for row in rows if (audio / row.split(",")[0]).exists())])
    )
    return {f"earmark {name}": partial(command, name.split()[0], *rest) for name, rest in arguments.items()}


def calls(project: earmark.Project, out: Path, audio: Path) -> Jobs:
    vectors = project.pool.take(np.arange(len(project.pool)))
    learner, clip = earmark.Learner(vectors, CLASSES), project.pool.clips([0])[0]
    return {
        "earmark.embed": lambda: earmark.embed(
            sorted(audio.rglob("*.flac")), weights=data.WEIGHTS, window_s=2
        ),
        "Learner, 30 answers": lambda: [
            learner.tell(learner.ask(), CLASSES[: turn % 2]) for turn in range(30)
        ],
        "Learner.predict": lambda: learner.predict(vectors),
        "Project.next_clip, the first": project.next_clip,
        "Project.answer and next_clip": lambda: project.answer(clip, []) and project.next_clip(),
        "Project.undo": project.undo,
        "Project.answers": project.answers,
        "Project.search": lambda: project.search(like=clip),
        "Project.detect": lambda: list(project.detect()),
        "Project.verify": lambda: project.verify("dog").next_clip(),
        "Project.audit": lambda: project.audit("dog").next_clip(),
        "earmark.load": lambda: earmark.load(out / "model.onnx"),
    }


def views(browser: Browser, project: earmark.Project) -> dict[str, float]:
    """Seconds until each view has had all its replies, less the half second that Playwright waits."""
    with running("label", "-p", project.folder) as (address, _), browser.new_page() as page:
        page.goto(address)
        page.locator('.stage[aria-busy="false"]').wait_for()

        def visit(view: str) -> None:
            page.goto(f"{page.url.partition('#')[0]}#{view}")
            page.reload(wait_until="networkidle", timeout=120_000)

        return {f"Page: {view}": seconds(partial(visit, view)) - 0.5 for view in VIEWS}


def times(browser: Browser, scale: int) -> dict[str, float]:
    out = data.CACHE / "scratch-growth"
    shutil.rmtree(out, ignore_errors=True)
    project, audio = answered_project(scale), some_audio(out, scale)
    took = {
        name: seconds(job) for jobs in (commands, calls) for name, job in jobs(project, out, audio).items()
    }
    return took | views(browser, project)


def main() -> None:
    with chromium() as browser:
        usual, larger = times(browser, 1), times(browser, 10)
    for name, took in usual.items():
        show(name, f"{took:.2f} s", f"{larger[name]:.2f} s at ten times the size")


if __name__ == "__main__":
    main()
