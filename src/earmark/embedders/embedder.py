"""An embedder: one network, or several whose vectors are joined side by side."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.catalogue import look_up
from earmark.embedders.downloads import DownloadError
from earmark.embedders.runner import NetworkRunner, Sound
from earmark.embedders.runtime import Floats
from earmark.embedders.spec import EmbedderSpec
from earmark.errors import UsageError

if TYPE_CHECKING:
    import onnx


class Embedder:
    """Turns windows of sound into vectors of `width` numbers. It pickles with its graphs.

    It has a blueprint for each member of its `spec`. `rate_hz` is the highest rate that a member hears at,
    and `top_hz` the highest frequency. `parts` gives the widths of a vector's runs of numbers of one kind.
    """

    def __init__(
        self,
        spec: EmbedderSpec,
        blueprints: Sequence[Blueprint],
        *,
        threads: int = 1,
        device: str | None = None,
    ) -> None:
        self.spec, self.blueprints = spec, tuple(blueprints)
        self.threads, self.device = threads, device
        self.rate_hz = max(blueprint.rate_hz for blueprint in blueprints)
        self.top_hz = max(blueprint.top_hz for blueprint in blueprints)
        self.parts = tuple(width for blueprint in blueprints for width in blueprint.parts)
        self.width = sum(self.parts)
        self.min_samples = min(each.min_samples * self.rate_hz // each.rate_hz for each in blueprints)
        self._runners = [NetworkRunner(blueprint, threads=threads, device=device) for blueprint in blueprints]
        self._names: dict[int, list[str]] = {}  # by member, in the order that they were found

    @property
    def licence(self) -> str:
        """The terms of any weights that limit their use, in words for the user. Usually empty."""
        return " ".join(dict.fromkeys(filter(None, (each.licence for each in self.blueprints))))

    def on(self, device: str | None) -> "Embedder":
        """The same embedder, run on another device."""
        return Embedder(self.spec, self.blueprints, threads=self.threads, device=device)

    def embed(self, windows: ArrayLike) -> Floats:
        """A vector for each row of samples at `rate_hz`.

        A row that is too short for a network is repeated, and one that is too long is averaged over pieces.
        """
        rows = np.asarray(windows, np.float32)
        if rows.ndim != 2 or not rows.shape[1]:
            raise UsageError(f"Windows must be an array of windows by samples, not of shape {rows.shape}.")
        return np.hstack([runner.embed(runner.resampled(rows, self.rate_hz)) for runner in self._runners])

    def rates_for(self, heard_hz: float) -> list[int]:
        """The rates at which `embed_stretches` wants a recording whose own rate is `heard_hz`."""
        return sorted({runner.rate_for(heard_hz) for runner in self._runners})

    def embed_stretches(self, stretches: Sequence[Sound | Mapping[int, Sound]]) -> list[Floats]:
        """The vectors of each stretch's windows, as `embed` would give them, but sooner where they overlap.

        A stretch maps each of `rates_for` to its samples, starts and length at that rate. One that is not
        a mapping is at `rate_hz`.
        """
        by_rate = [each if isinstance(each, Mapping) else {self.rate_hz: each} for each in stretches]
        members = [runner.embed_stretches(by_rate) for runner in self._runners]
        return [np.hstack(vectors) for vectors in zip(*members, strict=True)]

    def calibration(self) -> tuple[Floats, Floats]:
        """A centre and a spread for each number, which depend on no recording."""
        centre = np.concatenate([blueprint.centre for blueprint in self.blueprints], dtype=np.float32)
        spread = np.concatenate([blueprint.spread for blueprint in self.blueprints], dtype=np.float32)
        return centre, spread

    def graph(self, classifier: "onnx.ModelProto | None" = None) -> "onnx.ModelProto":
        """`embed` as one ONNX model from `waveform` to `vectors`, or on to a classifier's `probabilities`."""
        from earmark.embedders.whole_graph import whole_graph

        return whole_graph(self.blueprints, classifier)

    def sound_names(self, *, download: bool = False) -> list[str]:
        """The sounds that its networks can name. Without `download`, only those whose list is at hand.

        A name keeps its position when a later call finds more.
        """
        failures = []
        for at, (member, blueprint) in enumerate(zip(self.spec.members, self.blueprints, strict=False)):
            if not blueprint.head or at in self._names:
                continue
            try:
                if names := look_up(member.name)[0].names(member.weights, download=download):
                    self._names[at] = names
            except DownloadError as error:
                failures.append(error)
        if failures and not self._names:
            raise failures[0]
        return [name for names in self._names.values() for name in names]

    def name_scores(self, vectors: ArrayLike, names: Sequence[int]) -> Floats:
        """Logits, vectors by `names`, which are positions in `sound_names`."""
        rows, positions = np.asarray(vectors, np.float32), np.asarray(names, np.int64)
        if len(self._runners) == 1:
            return self._runners[0].name_scores(rows, positions)
        if not self._names:
            self.sound_names()
        scores, first_name = np.empty((len(rows), len(positions)), np.float32), 0
        first_columns = np.cumsum([0, *(runner.width for runner in self._runners)])
        for at, own_names in list(self._names.items()):
            outputs = positions - first_name
            is_own = (outputs >= 0) & (outputs < len(own_names))
            own_rows = rows[:, first_columns[at] : first_columns[at + 1]]
            scores[:, is_own] = self._runners[at].name_scores(own_rows, outputs[is_own])
            first_name += len(own_names)
        return scores
