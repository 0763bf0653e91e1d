"""How a project turns audio into vectors. Vectors made under different settings never mix."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict

from earmark.audio import Windowing
from earmark.embedders import EmbedderSpec
from earmark.files import StrPath

DEFAULT_WINDOW_S = 2.0


class Options(TypedDict, total=False):
    """What a user may set. One that is left out, or None, keeps its present value."""

    embedder: str | None
    weights: StrPath | None
    window_s: float | Literal["file"] | None
    hop_s: float | None
    channel: int | None
    speed: float | None


@dataclass(frozen=True)
class Settings:
    embedder: EmbedderSpec | None  # None where users bring vectors of their own
    windowing: Windowing
    depths: tuple[int, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Settings":
        embedder = saved["embedder"] and EmbedderSpec(**saved["embedder"])
        return cls(embedder, Windowing(**saved["windowing"]), tuple(saved["depths"]))


def changed_windowing(present: Windowing | None, options: Options) -> Windowing:
    """`present` with the options applied. A default window lasts two seconds as the embedder hears it."""
    speed, window, hop_s, channel = (
        options.get("speed"),
        options.get("window_s"),
        options.get("hop_s"),
        options.get("channel"),
    )
    if present is None:
        present = Windowing(DEFAULT_WINDOW_S, DEFAULT_WINDOW_S, None, 1.0)
    speed = present.speed if speed is None else speed
    if window is None:
        was_default = present.window_s == DEFAULT_WINDOW_S * present.speed
        window = DEFAULT_WINDOW_S * speed if was_default else present.window_s
    window_s = None if window == "file" else window
    if hop_s is None:
        hop_s = present.hop_s if window_s == present.window_s else window_s
    return Windowing(window_s, hop_s, present.channel if channel is None else channel, speed)
