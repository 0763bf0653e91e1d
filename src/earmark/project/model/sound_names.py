"""The sounds that the embedder's network can already name, which give a class a head start."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches

from earmark.errors import EarmarkError, UsageError
from earmark.learning.method import Scorer
from earmark.project.core.workspace import Workspace


def scorer_for(workspace: Workspace, word: str) -> Scorer:
    """Rates vectors by the sound with this name or, failing that, by those whose names hold the word."""
    names = workspace.embedder.sound_names(download=True)
    if not names:
        raise EarmarkError(
            f"The embedder {workspace.embedder.spec.name} has no sound names here. Search by example instead."
        )
    holding = [at for at, name in enumerate(names) if f" {_plain(word)} " in f" {_plain(name)} "]
    found = _spellings(names).get(_plain(word), holding)
    if not found:
        spellings = [part.strip().lower() for name in names for part in name.split(",")]
        near = ", ".join(get_close_matches(word.lower(), spellings, 5, 0.5))
        advice = f"The nearest names are: {near}." if near else "Search by example instead."
        raise UsageError(f"The network has no sound called {word!r}. {advice}")
    return _scorer(workspace, found)


def head_starts(workspace: Workspace, classes: Sequence[str]) -> Iterator[tuple[int, Scorer]]:
    """A scorer for each class, by its position, that has the name of such a sound."""
    names: list[str] = []
    with suppress(EarmarkError):  # labelling needs only the stored vectors, not the embedder
        names = workspace.embedder.sound_names()
    spellings = _spellings(names)
    for column, name in enumerate(classes):
        if found := spellings.get(_plain(name)):
            yield column, _scorer(workspace, found)


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _spellings(names: Sequence[str]) -> dict[str, list[int]]:
    """Where each name stands: "Vehicle horn, car horn, honking" answers to the whole and to each part."""
    spellings: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        for spelling in {_plain(part) for part in (name, *re.sub(r"\(.*\)", "", name).split(","))} - {""}:
            spellings.setdefault(spelling, []).append(at)
    return spellings


def _scorer(workspace: Workspace, outputs: list[int]) -> Scorer:
    embedder = workspace.embedder
    return lambda vectors: embedder.name_scores(vectors, outputs).max(axis=1)
