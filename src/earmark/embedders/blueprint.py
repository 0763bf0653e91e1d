"""What an embedder is made of."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

GRAPHS = ("front", "network", "head")


class Framing(NamedTuple):
    """How a front end cuts a waveform into frames, in samples."""

    hop: int
    length: int
    centred: bool


@dataclass(frozen=True)
class Blueprint:
    """An embedder as plain data. The graphs are serialised ONNX models."""

    rate_hz: int
    top_hz: float
    depths: tuple[int, ...]
    min_samples: int  # a shorter window is repeated
    max_samples: int  # a longer one is embedded in pieces, and their vectors averaged
    framing: Framing | None  # None for a network from elsewhere, which takes one window at a time
    front: bytes = field(repr=False)  # from the waveform to what the network takes
    network: bytes = field(repr=False)  # from that to vectors
    head: bytes = field(default=b"", repr=False)  # from vectors to the logits of named sounds, if any
    centre: tuple[float, ...] = field(default=(), repr=False)
    spread: tuple[float, ...] = field(default=(), repr=False)

    def figures(self) -> dict[str, Any]:
        """All but the graphs, fit for JSON."""
        return {name: value for name, value in vars(self).items() if name not in GRAPHS}

    @classmethod
    def from_figures(cls, figures: dict[str, Any], **graphs: bytes) -> "Blueprint":
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in figures.items()}
        fields["framing"] = fields["framing"] and Framing(*fields["framing"])
        fields |= graphs
        return cls(**fields)
