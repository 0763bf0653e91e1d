"""Learning curves, drawn without a display."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from earmark.errors import UsageError
from earmark.files import StrPath, output_file
from earmark.learning.metrics import Numbers

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
DASHES = ("-", "--", ":")
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "font.size": 10, "text.parse_math": False}


@contextmanager
def figure(
    path: StrPath, *, rows: int = 1, columns: int = 1, panel: tuple[float, float] = (5.6, 4.0)
) -> Iterator[NDArray[Any]]:
    """Give a grid of panels, and save it when they have been drawn."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError(f"Cannot tell what kind of picture {path} is. End its name in .png, .svg or .pdf.")
    with rc_context(STYLE):
        whole = Figure(figsize=(panel[0] * columns, panel[1] * rows), dpi=130, layout="constrained")
        yield whole.subplots(rows, columns, squeeze=False)
        with output_file(path) as draft:
            whole.savefig(draft)


def draw_curves(
    panel: Axes,
    curves: Mapping[str, tuple[ArrayLike, Numbers, Numbers]],
    title: str,
    *,
    across: str = "Labels",
    legend: bool = True,
) -> None:
    """Each curve is positions, means, and the half widths of their bands."""
    styles = cycle((colour, dashes) for dashes in DASHES for colour in COLOURS)
    for (name, (positions, mean, _)), (colour, dashes) in zip(curves.items(), styles, strict=False):
        marker = "o" if len(mean) < 12 else ""
        panel.plot(positions, mean, label=name, color=colour, linestyle=dashes, marker=marker, markersize=4)
    # The view is set by the means, as a band from few runs can be far wider than the whole scale.
    panel.margins(x=0.02, y=0.15)
    low, high = panel.get_ylim()
    panel.set_ylim(max(low, -0.01) if panel.dataLim.y0 >= 0 else low, min(high, 1.01))
    tint = min(0.13, 0.3 / len(curves))  # many bands together must not hide the lines
    for line, (positions, mean, margin) in zip(panel.get_lines(), curves.values(), strict=True):
        panel.fill_between(positions, mean - margin, mean + margin, color=line.get_color(), alpha=tint, lw=0)
    panel.set(xlabel=across, ylabel=title)
    panel.grid(alpha=0.25)
    if legend:
        panel.legend(frameon=False, fontsize=9)
