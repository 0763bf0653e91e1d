"""What can be settled only once a run has seen every file."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from earmark import audio
from earmark.audio import AudioError
from earmark.project.indexing import places, roots
from earmark.project.indexing.copies import COPY, copy_marks
from earmark.project.indexing.pipeline import File, Pipeline
from earmark.project.indexing.relocating import Identities
from earmark.store import Store


def prefer_originals(store: Store, identities: Identities, pipeline: Pipeline) -> list[AudioError]:
    """Where a copy was met before its original, let the original count. Gives the new reasons to skip.

    A copy has often lost the name and the folder that give the time and the site.
    """
    copies_of: dict[Path, list[File]] = defaultdict(list)
    for copy, original in identities.copies.seen.items():
        copies_of[original].append(copy)
    last_settled, errors = places.last_settled(store), []
    for path, copies in copies_of.items():
        if (kept := store.recordings.at(path)) is None:
            continue
        files = [File(*kept[:3]), *copies]
        # Age decides only between files that came together, so that a later folder takes nobody's site.
        is_new = kept.id > last_settled
        original_file = min(files, key=lambda file: (copy_marks(file.path), file.mtime_ns if is_new else 0))
        if original_file.path == path:
            continue
        try:
            recording = places.describe(original_file, pipeline.look_at(original_file, audio.probe), kept)
        except AudioError:
            continue
        with store.transaction():
            store.recordings.save(recording)
            store.recordings.unskip([recording.path])
        del identities.at[path]
        identities.at[recording.path] = recording
        errors += [identities.copies.add(file, recording) for file in files if file != original_file]
    return errors


def settle_skipped_and_roots(
    store: Store, identities: Identities, walked: Sequence[Path], skipped_now: Collection[Path]
) -> None:
    """Forget the skipped files that are skipped no longer, and the roots that hold nothing."""
    stale, held, walked_set = [], list(identities.at), set(walked)
    for _, reason, path in store.recordings.skipped():
        looked_at = reason == roots.MISSING or roots.is_below(path, walked_set) or not os.path.lexists(path)
        if looked_at and path not in skipped_now:
            stale.append(path)
        elif reason != roots.MISSING and not reason.startswith(COPY):
            held.append(path)
    store.recordings.unskip(stale)
    roots.finish(store, walked, held, identities.vacated)
