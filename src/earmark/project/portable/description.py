"""What a model file says of itself."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from earmark.audio import Windowing
from earmark.learning.guard import unknown_label


class Description(BaseModel):
    """Each field is one entry of the file's metadata, as JSON. Format 1 lacks those that have a default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    classes: list[str] = Field(min_length=1)
    thresholds: list[Annotated[float, Field(ge=0, le=1)]]
    exclusive: bool
    untaught: list[str]  # classes that had no example, and so are never reported
    rate_hz: int
    window_s: float | None
    hop_s: float | None
    channel: int | None
    speed: float
    embedder: str
    weights_sha256: str | None
    licence: str = ""  # of the embedder's weights, where it limits their use
    taught_hz: Annotated[float, Field(ge=1)] | None = None  # the top of the band that it was taught on
    edges: dict[str, Any] | None = None  # how each class's calls are found inside a window
    quality: dict[str, dict[str, Any]] = {}  # the precision and recall of each audited class
    # By a recording's fingerprint, the stretches that taught it, which an evaluation must leave out.
    taught_on: dict[str, list[tuple[float, float]]] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not len(self.thresholds) == len(self.classes) == len(set(self.classes)):
            raise ValueError("there must be one threshold for each class, and no class twice")
        _ = self.windowing
        return self

    @property
    def windowing(self) -> Windowing:
        """How the project cut its recordings."""
        return Windowing(self.window_s, self.hop_s, self.channel, self.speed)

    @property
    def unknown_label(self) -> str:
        """The label for a sound like none of the classes."""
        return unknown_label(self.classes)
