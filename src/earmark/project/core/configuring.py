"""Starting a project with an embedder and a windowing, and changing them."""

from earmark import embedders
from earmark.audio import Windowing
from earmark.files import StrPath
from earmark.project.core.settings import Options, Settings, changed_windowing
from earmark.project.core.workspace import Workspace, load_embedder


def create(folder: StrPath, options: Options) -> Workspace:
    """Nothing is written unless the embedder can be loaded."""
    windowing = changed_windowing(None, options)
    Workspace.refuse_existing(folder)
    spec, note = embedders.choose(options.get("embedder"), options.get("weights"))
    load_embedder(spec)
    workspace = Workspace(folder)
    _adopt(workspace, spec, windowing, note)
    return workspace


def configure(workspace: Workspace, options: Options) -> bool:
    """Apply the options, and say whether that dropped the vectors."""
    store, present = workspace.store, workspace.settings
    old = spec = present.embedder
    note = None
    name, weights = options.get("embedder"), options.get("weights")
    if name is not None or weights is not None:
        spec, note = embedders.choose(name, weights, present=old)
    windowing = changed_windowing(present.windowing, options)
    if spec is None:
        return False
    if (spec, windowing) == (old, present.windowing):  # though the weights may now be kept elsewhere
        store.state.set("settings", Settings(spec, windowing, present.depths).to_json())
        return False
    with store.indexing_lock():
        _adopt(workspace, spec, windowing, store.state.get("embedder_note") if spec == old else note)
    return True


def _adopt(
    workspace: Workspace, spec: embedders.EmbedderSpec, windowing: Windowing, note: str | None
) -> None:
    store, embedder = workspace.store, load_embedder(spec)
    calibration = embedder.calibration()
    with store.transaction():
        store.vectors.reset(*calibration)
        store.state.set("settings", Settings(spec, windowing, tuple(embedder.parts)).to_json())
        store.state.set("embedder_note", note)
