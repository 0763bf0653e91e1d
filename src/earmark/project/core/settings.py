"""How a project turns audio into vectors. Vectors made under different settings never mix."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict

from earmark.audio.windowing import DEFAULT_WINDOW_S, Windowing
from earmark.embedders import EmbedderSpec, WeightFiles


class Options(TypedDict, total=False):
    """What a user may set. One that is left out keeps its present value.

    A `window_s` of None or "file" makes each file one window. For the others, None is as if left out.
    A `channel` of "average", or 0, goes back to the average of all channels.
    """

    embedder: str | None
    weights: WeightFiles
    window_s: float | Literal["file"] | None
    hop_s: float | None
    channel: int | Literal["average"] | None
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
    present = present or Windowing()
    speed = present.speed if (given := options.get("speed")) is None else given
    channel = present.channel
    if (chosen := options.get("channel")) is not None:
        channel = None if chosen == "average" or chosen == 0 else chosen
    window, hop_s = options.get("window_s", present.window_s), options.get("hop_s")
    window_s = None if window == "file" else window
    if "window_s" not in options and window_s == round(DEFAULT_WINDOW_S * present.speed, 7):
        window_s = round(DEFAULT_WINDOW_S * speed, 7)
    if hop_s is None and window_s == present.window_s:
        hop_s = present.hop_s
    return Windowing(window_s, hop_s, channel, speed)
