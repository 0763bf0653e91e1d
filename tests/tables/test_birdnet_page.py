"""The commands of docs/birdnet.md, run as they are written. The survey's whistle stands in for the owl."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import earmark
from earmark.formats import read_table

PAGE = (Path(__file__).parents[2] / "docs/birdnet.md").read_text(encoding="utf-8")
OWL = "Tawny Owl"
HEADER = "Selection|Begin Time (s)|End Time (s)|Common Name|Confidence|File Offset (s)|Begin Path"


def write_results(survey):
    """A detector that ran on another machine, misses the owls at the yard, and takes knocks for owls."""
    for file, start_s, _, label in survey.events:
        table = Path("results", file).with_suffix(".BirdNET.selection.table.txt")
        table.parent.mkdir(parents=True, exist_ok=True)
        lines = table.read_text().splitlines() if table.exists() else [HEADER]
        if not file.startswith("yard"):
            score, start_s = 0.9 if label == "whistle" else 0.3, start_s - 0.5
            lines.append(f"{len(lines)}|{start_s}|{start_s + 2}|{OWL}|{score}|{start_s}|D:/owls/{file}")
        table.write_text("\n".join(lines).replace("|", "\t"))


def write_checked(survey):
    """The first owl is confirmed in a spreadsheet, and a knock is rejected in the Review tab."""
    (file, owl_s, *_), (_, knock_s, *_) = survey.events[:2]
    header = re.findall(r"```csv\n(.*)", PAGE)[0]
    Path("checked.csv").write_text(f"{header}\n{owl_s - 0.5},{owl_s + 1.5},S. aluco,{OWL},0.9,{file},yes")
    name = f"0.300_1_{Path(file).stem}_{knock_s - 0.5}s_{knock_s + 1.5}s.wav"
    clip = Path("segments/marsh", OWL, "Negative", name)
    clip.parent.mkdir(parents=True)
    clip.touch()


def answer_beside_the_page(arguments, survey):
    """A simulated ecologist checks the suggestions, then labels, then audits."""
    command = [sys.executable, "-m", "earmark", *arguments, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        started = any("http://" in line for line in server.stdout)
        server.terminate()
    assert started
    with earmark.Project.open("earmark-project") as project:
        assert project.suggestions.waiting() == {OWL: 14}
        assert [(each.yes, each.no) for each in project.status().classes] == [(1, 1)]
        for clip in list(project.suggestions.clips(OWL)):
            project.answer(clip, [OWL] * ("whistle" in survey.truth(clip)))
        for _ in range(20):
            clip = project.next_clip()
            project.answer(clip, [OWL] * ("whistle" in survey.truth(clip)))
        audit = project.audit(OWL)
        for clip in audit.next_clips(60):
            audit.answer(clip, "whistle" in survey.truth(clip))


def test_the_page_leads_from_birdnets_results_to_the_calls_that_it_missed(survey, run):
    shutil.copytree(survey.folder, "recordings")
    write_results(survey)
    write_checked(survey)
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        arguments = shlex.split(line.replace("birdnet+mn04", "spectral --workers 1"))[1:]
        if arguments[0] == "label":
            answer_beside_the_page(arguments, survey)
        else:
            outcome = run(*arguments)
            assert (outcome.status, "Not used" in outcome.out) == (0, False), outcome

    found = [Path(event.file).parent.name for event in read_table("owls.txt").events]
    assert (len(found), found.count("yard")) == pytest.approx((12, 4), abs=1)
    assert OWL in Path("report.html").read_text(encoding="utf-8")
