"""What one network of an embedder is made of."""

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
    """A network and its front end as plain data. The graphs are serialised ONNX models."""

    rate_hz: int
    top_hz: float
    parts: tuple[int, ...]  # the widths of the vector's runs of numbers of one kind
    min_samples: int  # a shorter window is repeated
    max_samples: int  # a longer one is embedded in pieces, and their vectors averaged
    framing: Framing | None  # None for a network from elsewhere, which takes one window at a time
    front: bytes = field(repr=False)  # from the waveform to what the network takes
    network: bytes = field(repr=False)  # from that to vectors
    head: bytes = field(default=b"", repr=False)  # from vectors to the logits of named sounds, if any
    centre: tuple[float, ...] = field(default=(), repr=False)
    spread: tuple[float, ...] = field(default=(), repr=False)
    licence: str = ""  # of the weights, where it limits their use
    takes_own_rate: bool = False  # whether `own_rate` may stand in for `front`

    def figures(self) -> dict[str, Any]:
        """All but the graphs, fit for JSON."""
        return {name: value for name, value in vars(self).items() if name not in GRAPHS}

    @classmethod
    def from_figures(cls, figures: dict[str, Any], **graphs: bytes) -> "Blueprint":
        """The inverse of `figures`, given the graphs by name."""
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in figures.items()}
        if "depths" in fields:  # the name that `parts` has in model format 1
            fields["parts"] = fields.pop("depths")
        fields["framing"] = fields["framing"] and Framing(*fields["framing"])
        fields |= graphs
        return cls(**fields)
