"""Write the archive of a released project format. Run it once, with that release installed.

    python tests/saved/make_project.py tests/saved/project-N.zip

The audio is synthetic and the answers are simulated. The archive holds no recording, as for a user whose
drive is not plugged in.
"""

import hashlib
import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile

import earmark

RATE = 16_000
SOUNDS = {"whistle": (2000, 1), "knock": (300, 4), "hum": (700, 7), "drone": (900, 9)}  # pitch in Hz, window


def contents(project):
    """What must survive any upgrade. Scores are left out, as the learner may improve."""
    audits = {label: project.audit(label).standing().audit for label in ("whistle", "knock")}
    vectors = project.pool.take(np.arange(len(project.pool)))
    recordings = project.store.recordings.all()
    return {
        "classes": project.classes,
        "method": project.method,
        "windowing": {name: asdict(project.windowing)[name] for name in ("window_s", "hop_s", "speed")},
        "recordings": [(each.file, each.site, each.clock, each.duration_s) for each in recordings],
        "answers": [
            (
                given.clip.file,
                given.clip.start_s,
                given.clip.end_s,
                given.present,
                given.person,
                given.purpose,
            )
            for given in project.answers()
        ],
        "suggestions": len(project.store.answers.suggestions()),
        "audit answers": {label: audit.answers for label, audit in audits.items()},
        "vectors": hashlib.sha256(vectors.astype(np.float16).tobytes()).hexdigest(),
    }


def record(path, seed):
    rng, time = np.random.default_rng(seed), np.arange(RATE) / RATE
    samples = rng.normal(0, 0.02, 24 * RATE)
    for pitch_hz, window in SOUNDS.values():
        tone = np.sin(2 * np.pi * pitch_hz * rng.uniform(0.97, 1.03) * time) * np.hanning(RATE)
        samples[int((2 * window + 0.5) * RATE) :][:RATE] += 0.2 * tone
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)


def heard(clip):
    return [label for label, (_, window) in SOUNDS.items() if clip.start_s <= 2 * window + 1 < clip.end_s]


def use(project, folder):
    """Use everything that a project stores."""
    files = [f"{site}/20260501_{hour}0000.wav" for site in ("marsh", "ridge") for hour in ("06", "18")]
    for seed, file in enumerate(files):
        record(folder / "audio" / file, seed)
    record(folder / "outside.wav", 9)
    project.index([folder / "audio"], workers=1)
    project.set_classes([*SOUNDS, "spare"])
    project.method = "margin"

    for start_s in range(0, 24, 2):
        clip = project.clip(files[0], start_s, start_s + 2)
        project.answer(clip, heard(clip), person="ana")
    project.answer(project.clip(files[0], 0, 2), ["knock"], person="ben")
    project.answer(project.clip(files[0], 0, 2), [], person="ben", purpose="review")
    project.answer(project.clip(files[1], 0, 2), [], unsure=["whistle"], person="ben")
    project.answer(project.clip(files[1], 4, 6), ["whistle"], person="ben")
    project.undo(person="ben")
    project.skip(project.clip(files[1], 6, 8), person="ben")
    project.add_example(folder / "outside.wav", ["whistle"], start_s=2)

    (folder / "labels.csv").write_text(f"file,start,end,label\n{files[2]},8.5,9.5,knock\n")
    (folder / "undone.csv").write_text(f"file,start,end,label\n{files[2]},0,1,knock\n")
    (folder / "guesses.csv").write_text(
        f"Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3,Sibilus,whistle,0.6,{files[3]}\n"
    )
    for table in ("labels.csv", "guesses.csv", "undone.csv"):
        project.import_tables(folder / table)
    project.undo_import()

    project.merge_class("drone", "hum")
    project.rename_class("hum", "motor")
    project.remove_class("spare")

    for label, answers in (("whistle", 30), ("knock", 6)):
        audit = project.audit(label)
        for clip in islice(audit, answers):
            audit.answer(clip, label in heard(clip))
    project.audit("whistle").choose_threshold(precision=0.5)
    verification = project.verify("motor")
    clip = verification.next_clip()
    verification.answer(clip, bool({"hum", "drone"} & set(heard(clip))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with earmark.Project.create(folder / "project", embedder="spectral") as project:
            use(project, folder)
            saved = contents(project) | {"threshold": project.audit("whistle").standing().audit.threshold}
        (project.folder / "contents.json").write_text(json.dumps(saved))
        shutil.rmtree(project.folder / "cache", ignore_errors=True)
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", project.folder)
