"""The names of BirdNET's outputs, such as `Turdus merula_Eurasian Blackbird`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from earmark.embedders.downloads import Download, opened
from earmark.errors import EarmarkError

BIRDNET = Download(
    "BirdNET_v2.4_tflite.zip",
    "55f3e4055b1a13bfa9a2452731d0d34f6a02d6b775a334362665892794165e4c",
    url="https://zenodo.org/records/15050749/files/BirdNET_v2.4_tflite.zip",
    member="audio-model.tflite",
    megabytes=77,
)
SPECIES = 6522
_LIST = "labels/en_us.txt"  # in the makers' archive
_MAX_LIST_BYTES = 2**22


def species(weights: str | None, *, download: bool) -> list[str]:
    """The names, from with the weights or from the cache; none if neither has them."""
    for path in [*_lists_with(weights), BIRDNET.path]:
        with suppress(EarmarkError):
            if len(names := _read(path)) == SPECIES:
                return names
    return _read(BIRDNET.fetch()) if download else []


def _lists_with(weights: str | None) -> Iterator[Path]:
    """The weights' own archive, that archive unpacked, or a list beside them as BirdNET-Analyzer has."""
    if weights:
        path = Path(weights)
        if path.suffix.lower() == ".zip":
            yield path
        yield path.parent / _LIST
        yield from sorted(path.parent.glob("*[Ll]abels*.txt"))


def _read(path: Path) -> list[str]:
    with opened(path, _LIST) as file:
        text = file.read(_MAX_LIST_BYTES).decode("utf-8-sig", errors="replace")
    return [line.strip() for line in text.splitlines() if line.strip()]
