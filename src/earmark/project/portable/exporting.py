"""A project's model as one file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.files import StrPath, refuse_overwrite
from earmark.learning.spans import TICKS_PER_S, spans, union
from earmark.project.core.band import project_band
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.portable.description import Description
from earmark.project.portable.file import write_model
from earmark.project.portable.head import head_of
from earmark.project.results.edges import edge_model

_MOST_STRETCHES = 5000  # of more, only the recordings are named


def export_model(
    workspace: Workspace, snapshot: Snapshot, path: StrPath, quality: Mapping[str, dict[str, Any]]
) -> list[str]:
    """Write the embedder and a snapshot as one ONNX file. Gives what the user should know of it."""
    workspace.guard_output(path, model=True)
    embedder = workspace.embedder
    refuse_overwrite(path, embedder.spec.files)
    if not snapshot.taught.any():
        raise EarmarkError(
            f"{workspace.folder} has no example of any class, so there is no model to export. "
            "Give some answers with `earmark label` or `earmark import`."
        )
    head = head_of(snapshot, workspace.store.vectors.shards().codec)
    names, band = snapshot.class_names, project_band(workspace)
    description = Description(
        classes=names,
        thresholds=snapshot.thresholds.clip(0, 1).tolist(),
        exclusive=snapshot.classifier.exclusive,
        untaught=[name for name, taught in zip(names, snapshot.taught, strict=True) if not taught],
        rate_hz=embedder.rate_hz,
        embedder=embedder.spec.name,
        weights_sha256=embedder.spec.sha256,
        licence=embedder.licence,
        taught_hz=band.taught_hz if band else None,
        edges=edge_model(workspace, snapshot).to_json(),
        quality=dict(quality),
        taught_on=_taught_on(workspace, snapshot),
        **vars(workspace.windowing),
    )
    write_model(Path(path), description, embedder, head)
    return [*snapshot.notes, *filter(None, [embedder.licence])]


def _taught_on(workspace: Workspace, snapshot: Snapshot) -> dict[str, list[tuple[float, float]]]:
    """Which stretches were answered, but not what was said of them, nor where their files are."""
    recordings = {each.id: each for each in workspace.store.recordings.all(None)}
    stretches = {}
    for recording_id, account in snapshot.answers.teaching.recordings.items():
        times_s = [(each.stretch.start_s, each.stretch.end_s) for each in account.statements]
        joined = union(spans(0, *zip(*times_s, strict=True))) / TICKS_PER_S
        stretches[recordings[recording_id].fingerprint] = [(start, end) for start, end in joined.tolist()]
    if sum(map(len, stretches.values())) > _MOST_STRETCHES:
        return {name: [(each[0][0], each[-1][1])] for name, each in stretches.items()}
    return stretches
