"""What was worked out from audio, kept on disk so that it is not read again."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.files import whole_file

_METHOD = f"{version('earmark')} 4"  # count up when edges or measurements are worked out differently


@contextmanager
def remembered(path: Path, about: object, prefixes: Collection[str] = ("",)) -> Iterator[dict[str, Any]]:
    """Give the values saved at `path` for the same `about`, and save any that the block adds.

    Values whose keys start with none of the `prefixes` are forgotten. A lost or damaged file is an empty one.
    """
    identity = hashlib.sha256(repr((_METHOD, about)).encode()).hexdigest()
    known: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(path.read_bytes())[identity]
        known = {key: value for key, value in saved.items() if key.startswith(tuple(prefixes))}
    count = len(known)
    try:
        yield known
    finally:
        if len(known) > count:
            with suppress(EarmarkError), whole_file(path) as draft:  # a full disk only costs time
                draft.write_text(json.dumps({identity: known}), encoding="utf-8")
