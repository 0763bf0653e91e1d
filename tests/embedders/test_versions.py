"""How `mn04`'s vectors are read from its network, and that a project keeps the way it began with."""

import re
from dataclasses import replace

import numpy as np
import pytest

from earmark.embedders import EmbedderSpec, choose, load, upgrade_note

TIME = np.arange(64_000) / 32_000
CHIRP = (0.3 * np.sin(2 * np.pi * (300 + 900 * TIME) * TIME)).astype(np.float32)
CHIRP += (0.02 * np.sin(np.arange(64_000.0) ** 2)).astype(np.float32)


@pytest.fixture
def first(mn04_weights):
    """A spec as a project of format 1 saved it."""
    return EmbedderSpec(name="mn04", weights=str(mn04_weights), sha256=choose("mn04", mn04_weights)[0].sha256)


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (1, [-0.113, 0.587, 0.39, 0.022, -0.01, -0.222, -0.174]),
        (2, [-0.113, 0.096, -0.26, 0.382, 0.369, -0.301, 0.341]),
    ],
)
def test_stored_vectors_can_always_be_made_again(first, version, expected):
    """Version 1's numbers are those of Earmark 0.1.0. A change to either needs a new version."""
    (vector,) = load(replace(first, version=version)).embed([CHIRP])
    assert len(vector) == 2016
    np.testing.assert_allclose(vector[100::300], expected, atol=2e-3)


def test_naming_a_projects_embedder_again_keeps_its_vectors(first, mn04_weights):
    for name, weights in [(None, None), ("mn04", None), ("MN04", mn04_weights), (None, [mn04_weights])]:
        assert choose(name, weights, present=first)[0] == first


def test_the_note_says_how_to_get_the_newest(first, mn04_weights):
    (name,) = re.findall(r"--embedder (\S+)`", upgrade_note(first))
    upgraded, _ = choose(name, present=first)
    assert upgraded == choose("mn04", mn04_weights)[0] != first
    assert upgrade_note(upgraded) is None


def test_vectors_that_are_made_again_anyway_are_the_newest(first):
    assert upgrade_note(choose("spectral+mn04", present=first)[0]) is None
