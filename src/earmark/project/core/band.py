"""The frequencies that a project listens to, to which recordings of every sample rate are matched."""

from earmark.audio import Band
from earmark.project.core.workspace import Workspace


def project_band(workspace: Workspace) -> Band | None:
    """The band that the project's vectors were made with. None if it has no embedder, or no audio yet.

    Vectors of format 1 were matched to no band, so there it is the widest that a recording holds.
    """
    if workspace.settings.embedder is None:
        return None
    band_hz = workspace.store.state.get("band_hz") or widest_hz(workspace)
    return Band(band_hz, workspace.embedder.top_hz) if band_hz else None


def widest_hz(workspace: Workspace) -> float:
    """The highest frequency that any indexed recording holds, after the change of speed. 0 with none."""
    windowing, rates = workspace.windowing, workspace.store.recordings.rates()
    return max((rate_hz * windowing.for_file(expansion).speed / 2 for rate_hz, expansion in rates), default=0)
