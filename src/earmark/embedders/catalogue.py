"""The table of embedders, and where their publishers keep the weights."""

from dataclasses import dataclass
from typing import Protocol

from earmark.embedders.downloads import Download
from earmark.embedders.names import audioset
from earmark.embedders.species import BIRDNET, species
from earmark.errors import UsageError


class NameReader(Protocol):
    """Gives the names of a network's outputs, given the user's own weights if there are any."""

    def __call__(self, weights: str | None, *, download: bool) -> list[str]: ...


@dataclass(frozen=True)
class Preset:
    """One embedder that can be named."""

    use: str  # what to choose it for
    builder: str  # "module.function" in `models`, from the weights' path and the options to a blueprint
    published: Download | None = None
    needs_weights: bool = True
    suffixes: tuple[str, ...] = (".pt", ".pth")  # that its weights usually have
    options: tuple[str, ...] = ()
    newest_version: int = 1  # of the way that vectors are read from the network
    names: NameReader = audioset
    licence: str = ""  # stated before first use, where it limits what users may do
    reminder: str = ""  # the gist of that licence, which a project keeps showing

    @property
    def member(self) -> str:
        """The name of the weights inside their publisher's archive, if they come in one."""
        return self.published.member if self.published else ""


_EFFICIENT_AT = "https://github.com/fschmid56/EfficientAT/releases/download/v0.0.1"
_MN04 = Download(
    "mn04_as_mAP_432.pt",
    "899a8c6217063f6941793102a2780b3dd788ab11fce468d9cf5f0577c453321c",
    url=f"{_EFFICIENT_AT}/mn04_as_mAP_432.pt",
    megabytes=4,
)
_MN10 = Download(
    "mn10_as_mAP_471.pt",
    "0bd7dc2443af498c289a2e739f02ebb515d6aa3fd3ab9db539c86123ae368a4e",
    url=f"{_EFFICIENT_AT}/mn10_as_mAP_471.pt",
    megabytes=20,
)
_WHISPER = Download(
    "model.safetensors",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    hub_repository="openai/whisper-tiny",
    hub_revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    megabytes=151,
)
_VGGISH = Download(
    "vggish-10086976.pth",
    "10086976245803799d9194e9a73d9b6c1549c71d1b80106f5cade5608a561f4b",
    url="https://github.com/harritaylor/torchvggish/releases/download/v0.1/vggish-10086976.pth",
    megabytes=289,
)
_CNN14 = Download(
    "Cnn14_mAP=0.431.pth",
    "0dc499e40e9761ef5ea061ffc77697697f277f6a960894903df3ada000e34b31",
    url="https://zenodo.org/record/3987831/files/Cnn14_mAP%3D0.431.pth?download=1",
    megabytes=327,
)
_PERCH = Download(
    "perch_v2.onnx",
    "bf0c8467a924cb074663970ca4a0ab1e143602121930209657d0dff5d5cefa1f",
    hub_repository="justinchuby/Perch-onnx",
    hub_revision="da88bf8c37c0b3068fc706fe509f633b9fbd28c1",
    megabytes=409,
)
_BIRDNET_LICENCE = (
    "BirdNET 2.4 is by S. Kahl, C. M. Wood, M. Eibl and H. Klinck, under the licence CC BY-NC-SA 4.0. "
    "It is for non-commercial use only, and a model that you export with it must credit them and keep "
    "that licence: https://creativecommons.org/licenses/by-nc-sa/4.0/"
)

MODELS = {
    "mn04": Preset(
        "Most sounds; the default", "mobilenet.build", _MN04, options=("version",), newest_version=2
    ),
    "mn10": Preset(
        "As mn04, but larger and slower", "mobilenet.build", _MN10, options=("version",), newest_version=2
    ),
    "birdnet": Preset(
        "Birds, best as birdnet+mn04; non-commercial use only",
        "birdnet.build",
        BIRDNET,
        suffixes=(".tflite", ".zip"),
        names=species,
        licence=_BIRDNET_LICENCE,
        reminder="BirdNET's vectors are for non-commercial use only (CC BY-NC-SA 4.0).",
    ),
    "perch": Preset("Animals, with --window 5", "any_onnx.build_perch", _PERCH, suffixes=(".onnx",)),
    "whisper-tiny": Preset("Speech", "whisper.build", _WHISPER, suffixes=(".safetensors",)),
    "spectral": Preset("Working offline; buzzes, tones and chirps", "spectral.build", needs_weights=False),
    "mfcc": Preset("The method mal", "mfcc.build", needs_weights=False),
    "vggish": Preset("Repeating Wang et al.", "vggish.build", _VGGISH),
    "cnn14": Preset("Repeating Shishkin et al.", "cnn14.build", _CNN14),
    "onnx": Preset(
        "A model of your own, given with --weights",
        "any_onnx.build",
        suffixes=(".onnx",),
        options=("rate_hz", "output", "peak"),
    ),
}
DEFAULTS = ("mn04", "whisper-tiny", "spectral")  # in order of preference


def look_up(text: str) -> tuple[Preset, dict[str, str]]:
    """The preset and options that `name` or `name:option=value,...` stands for."""
    name, _, rest = text.partition(":")
    if name not in MODELS:
        raise UsageError(
            f"There is no embedder called {name!r}. Choose from {', '.join(MODELS)}, or join several with +."
        )
    preset = MODELS[name]
    pairs = (pair.partition("=") for pair in rest.split(",") if pair.strip())
    options = {key.strip(): value.strip() for key, _, value in pairs}
    if unknown := sorted(options.keys() - preset.options):
        known = f"Its options are {', '.join(preset.options)}." if preset.options else "It takes none."
        raise UsageError(f"The embedder {name} has no option {unknown[0]!r}. {known}")
    return preset, options
