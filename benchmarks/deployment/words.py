"""Search ESC-50 for each of its class names, typed as words, and count the right clips in the top ten."""

import csv

import earmark
from benchmarks import data


def main() -> None:
    clips, folder = data.public_set("esc50"), data.CACHE / "esc50-project"
    with (clips / "labels.csv").open(newline="") as table:
        labels = {clips / row["file"]: row["label"] for row in csv.DictReader(table)}
    if not earmark.Project.exists(folder):
        earmark.Project.create(folder, embedder="mn04", weights=data.WEIGHTS, window_s="file").close()
    truth, passed = {path.name: label for path, label in labels.items()}, 0
    with earmark.Project.open(folder) as project:
        project.index(sorted({path.parent for path in labels}))
        for label in sorted(set(labels.values())):
            words = label.replace("_", " ")
            try:
                found, names = project.search(name=words, n=10), project.sound_names(words)
            except earmark.EarmarkError as refusal:
                found, names = [], refusal
            right = sum(truth[clip.path.name] == label for clip, _ in found)
            passed += right >= 5
            print(f"{words:18}{right:3}  {names}", flush=True)
    print(f"Names whose first ten are at least half right: {passed} of 50")
