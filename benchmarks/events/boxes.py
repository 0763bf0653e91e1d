"""Draw the boxes of Raven exports over their spectrograms, with the true calls as bars beneath.

    python -m benchmarks.events.boxes OUT.png [BIRD]...

Each row is a class taught with 60 answers. It shows the first recordings in which the class is both marked
and found.
"""

import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import soundfile
from matplotlib.patches import Rectangle

from benchmarks.events import tasks
from earmark.formats import Event, read_table

SHOWN = ("Cetcet_song", "Turmer_call", "Pasdom_call")
RECORDINGS = 3
TOP_HZ = 18_000


def draw(axes: plt.Axes, boxes: list[Event], calls: list[tuple[float, float]]) -> None:
    samples, rate_hz = soundfile.read(boxes[0].file)
    axes.specgram(samples + 1e-9, NFFT=512, Fs=rate_hz, noverlap=384, cmap="gray_r", vmin=-105, vmax=-60)
    for box in boxes:
        size = box.end_s - box.start_s, box.high_hz - box.low_hz
        axes.add_patch(Rectangle((box.start_s, box.low_hz), *size, fill=False, color="#d55e00"))
    axes.broken_barh([(start_s, end_s - start_s) for start_s, end_s in calls], (-600, 450), color="#0072b2")
    axes.set(ylim=(-700, TOP_HZ), yticks=range(0, TOP_HZ, 4000), yticklabels=range(0, TOP_HZ // 1000, 4))


def main(picture: str, labels: list[str]) -> None:
    by_label = {task.label: task for task in tasks.birds() + tasks.birds(tuning=True)}
    size = 4 * RECORDINGS, 2 * len(labels)
    figure, rows = plt.subplots(len(labels), RECORDINGS, figsize=size, squeeze=False, layout="constrained")
    for row, task in zip(rows, map(by_label.get, labels), strict=True):
        with tempfile.TemporaryDirectory() as scratch, task.taught(reuse=True) as project:
            project.detect().write(Path(scratch, "raven.txt"), format="raven")
            boxes = read_table(Path(scratch, "raven.txt")).events
        by_file = {file: [box for box in boxes if box.file.endswith(file)] for file in sorted(task.calls)}
        for axes, file in zip(row, filter(by_file.get, by_file), strict=False):
            draw(axes, by_file[file], task.calls[file])
            axes.set_title(f"{task.label}, {Path(file).name}", fontsize=9)
    figure.supxlabel("Seconds", fontsize=10)
    figure.supylabel("kHz", fontsize=10)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or list(SHOWN))
