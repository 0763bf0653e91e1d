"""The table of embedders, and where their publishers keep the weights."""

from dataclasses import dataclass

from earmark.embedders.downloads import Download
from earmark.errors import UsageError


@dataclass(frozen=True)
class Preset:
    """One line of the table. `newest_version` counts the ways in which vectors have been read from it."""

    builder: str  # "module.function" in `models`, from the weights' path and the options to a blueprint
    published: Download | None = None
    needs_weights: bool = True
    options: tuple[str, ...] = ()
    newest_version: int = 1
    suffixes: tuple[str, ...] = (".pt", ".pth")  # that its weights usually have


def _efficient_at(file: str, sha256: str) -> Download:
    return Download(
        file, sha256, url=f"https://github.com/fschmid56/EfficientAT/releases/download/v0.0.1/{file}"
    )


_MN04 = _efficient_at(
    "mn04_as_mAP_432.pt", "899a8c6217063f6941793102a2780b3dd788ab11fce468d9cf5f0577c453321c"
)
_MN10 = _efficient_at(
    "mn10_as_mAP_471.pt", "0bd7dc2443af498c289a2e739f02ebb515d6aa3fd3ab9db539c86123ae368a4e"
)
_WHISPER = Download(
    "model.safetensors",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    hub_repository="openai/whisper-tiny",
)
_VGGISH = Download(
    "vggish-10086976.pth",
    "10086976245803799d9194e9a73d9b6c1549c71d1b80106f5cade5608a561f4b",
    url="https://github.com/harritaylor/torchvggish/releases/download/v0.1/vggish-10086976.pth",
)
_CNN14 = Download(
    "Cnn14_mAP=0.431.pth",
    "0dc499e40e9761ef5ea061ffc77697697f277f6a960894903df3ada000e34b31",
    url="https://zenodo.org/record/3987831/files/Cnn14_mAP%3D0.431.pth?download=1",
)
_PERCH = Download(
    "perch_v2.onnx",
    "bf0c8467a924cb074663970ca4a0ab1e143602121930209657d0dff5d5cefa1f",
    hub_repository="justinchuby/Perch-onnx",
)

MODELS = {
    "mn04": Preset("mobilenet.build", _MN04, options=("version",), newest_version=2),
    "mn10": Preset("mobilenet.build", _MN10, options=("version",), newest_version=2),
    "whisper-tiny": Preset("whisper.build", _WHISPER, suffixes=(".safetensors",)),
    "spectral": Preset("spectral.build", needs_weights=False),
    "mfcc": Preset("mfcc.build", needs_weights=False),
    "vggish": Preset("vggish.build", _VGGISH),
    "cnn14": Preset("cnn14.build", _CNN14),
    "perch": Preset("any_onnx.build_perch", _PERCH, suffixes=(".onnx",)),
    "onnx": Preset("any_onnx.build", options=("rate_hz", "output", "peak"), suffixes=(".onnx",)),
}
DEFAULTS = ("mn04", "whisper-tiny", "spectral")  # in order of preference


def look_up(text: str) -> tuple[Preset, dict[str, str]]:
    """The model and options that `name` or `name:option=value,...` stands for."""
    name, _, rest = text.partition(":")
    if name not in MODELS:
        raise UsageError(f"There is no embedder called {name!r}. Choose from {', '.join(MODELS)}.")
    model = MODELS[name]
    pairs = (pair.partition("=") for pair in rest.split(",") if pair.strip())
    options = {key.strip(): value.strip() for key, _, value in pairs}
    if unknown := sorted(options.keys() - model.options):
        known = f"Its options are {', '.join(model.options)}." if model.options else "It takes none."
        raise UsageError(f"The embedder {name} has no option {unknown[0]!r}. {known}")
    return model, options
