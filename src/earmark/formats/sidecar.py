"""Tables with no file column, whose own name points at the recording."""

import re
from pathlib import Path

_ADDED_TO_NAME = re.compile(
    r"(\.Table\.\d+)?\.selections$|\.BirdNET\..*$|[._ -](audacity|raven|labels?|annotations?|scores)$",
    re.IGNORECASE,
)


def audio_name(table: Path) -> str:
    """The recording's name, less its extension.

    >>> audio_name(Path("dawn.Table.1.selections.txt"))
    'dawn'
    """
    return _ADDED_TO_NAME.sub("", table.stem) or table.stem
