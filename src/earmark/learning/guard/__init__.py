"""What a classifier cannot judge: silence, and sound far from all that it was taught on.

`novelty` measures how far a window is. `contrast` recognises a call against a new background.
`rule` turns the two into corrected scores, and `fitting` learns them from a pool and its answers.
"""

from earmark.learning.guard.fitting import fit_guard
from earmark.learning.guard.rule import Guard, Judged, side_by_side, unknown_label

__all__ = ["Guard", "Judged", "fit_guard", "side_by_side", "unknown_label"]
