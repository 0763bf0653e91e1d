"""The sounds that the embedder's network can already name, asked for in plain words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from earmark.embedders import Embedder
from earmark.errors import EarmarkError, UsageError
from earmark.learning.method import Scorer
from earmark.learning.pool import Floats
from earmark.project.core.workspace import Workspace
from earmark.project.model.words import Phrase, Vocabulary

_NAMES_SHOWN = 8


class SoundNames(NamedTuple):
    """How some words were understood."""

    used: list[str]  # the network's names that they stand for
    unmatched: list[str]  # the words that no name answers to
    scorer: Scorer  # gives each vector a logit

    def __str__(self) -> str:
        more = len(self.used) - _NAMES_SHOWN
        text = "; ".join(self.used[:_NAMES_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")
        return text + (f" (nothing is called {', '.join(self.unmatched)})" if self.unmatched else "")


def understand(workspace: Workspace, words: str) -> SoundNames:
    """Match a search's words to the network's names, which are downloaded if need be."""
    embedder = workspace.embedder
    if not (names := embedder.sound_names(download=True)):
        raise EarmarkError(
            f"The embedder {embedder.spec.name} has no sound names here. Search by example instead."
        )
    vocabulary = _vocabulary(tuple(names))
    found = _combined(embedder, vocabulary, vocabulary.match(words))
    if not found.used:
        near = ", ".join(vocabulary.nearest(words))
        advice = f"The nearest names are: {near}." if near else "Search by example instead."
        raise UsageError(f"The network has no sound called {words!r}. {advice}")
    return found


def understand_classes(workspace: Workspace, classes: Sequence[str]) -> Iterator[tuple[int, SoundNames]]:
    """The same for each class, by its position, whose name says what it sounds like.

    Most of its words must be understood, as a wrong head start costs answers.
    """
    names: list[str] = []
    with suppress(EarmarkError):  # labelling needs only the stored vectors, not the embedder
        names = workspace.embedder.sound_names()
    if not names:
        return
    vocabulary = _vocabulary(tuple(names))
    for column, name in enumerate(classes):
        phrases = [
            each for each in vocabulary.match(name, strict=True) if len(each.unmatched) <= len(each.terms)
        ]
        if (found := _combined(workspace.embedder, vocabulary, phrases)).used:
            yield column, found


def head_starts(workspace: Workspace, classes: Sequence[str]) -> Iterator[tuple[int, Scorer]]:
    """A scorer for each of those classes."""
    return ((column, found.scorer) for column, found in understand_classes(workspace, classes))


@lru_cache(maxsize=2)
def _vocabulary(names: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(names)


def _combined(embedder: Embedder, vocabulary: Vocabulary, phrases: list[Phrase]) -> SoundNames:
    """A phrase scores as the mean of its terms, and a term or a choice of phrases as its best."""
    outputs = list(dict.fromkeys(name for phrase in phrases for term in phrase.terms for name in term))
    column_of = {name: column for column, name in enumerate(outputs)}
    choices = [[[column_of[name] for name in term] for term in each.terms] for each in phrases if each.terms]

    def scorer(vectors: Floats) -> Floats:
        logits = embedder.name_scores(vectors, outputs)
        means = [np.mean([logits[:, term].max(axis=1) for term in terms], axis=0) for terms in choices]
        best: Floats = np.max(means, axis=0)
        return best

    unmatched = [word for phrase in phrases for word in phrase.unmatched]
    return SoundNames([vocabulary.names[name] for name in outputs], unmatched, scorer)
