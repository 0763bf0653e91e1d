"""From what the user asked for, perhaps nothing, to an embedder that is ready to load."""

from contextlib import suppress
from pathlib import Path

from earmark.embedders.blueprint import EmbedderSpec
from earmark.embedders.catalogue import DEFAULTS, MODELS, look_up
from earmark.embedders.downloads import DownloadError, checksum
from earmark.embedders.loading import load
from earmark.errors import UsageError
from earmark.files import StrPath


def choose(name: str | None = None, weights: StrPath | None = None) -> tuple[EmbedderSpec, str | None]:
    """The embedder to use, downloaded and built, with a note for the user if it is not the usual one."""
    if name is None and weights is None:
        return _first_available()
    spec = _with_weights(name, Path(weights)) if weights is not None else _published(str(name))
    published = look_up(spec.name)[0].published
    is_new = published and not spec.weights and not published.path.exists()
    embedder = load(spec)
    if is_new:
        with suppress(DownloadError):  # only search by name needs them, and it tries again
            embedder.sound_names(download=True)
    return spec, None


def _first_available() -> tuple[EmbedderSpec, str | None]:
    failures = []
    for name in DEFAULTS:
        try:
            spec, _ = choose(name)
            break
        except DownloadError as error:
            failures.append(f"{name} could not be downloaded ({error.cause})")
    if not failures:
        return spec, None
    return spec, (
        f"Using the {spec.name} embedder, because {' and '.join(failures)}. {DEFAULTS[0]} learns most "
        f"sounds from fewer answers. To switch later, with every answer kept, index again with "
        f"--embedder {DEFAULTS[0]}."
    )


def _published(name: str) -> EmbedderSpec:
    if name.lower().endswith(".onnx"):
        return _with_weights("onnx", Path(name))
    model, _ = look_up(name := _tidy(name))
    if model.needs_weights and not model.published:
        raise UsageError(f"The embedder {name} needs a model file. Give it with --weights FILE.")
    return EmbedderSpec(name, None, model.published.sha256 if model.published else None)


def _with_weights(name: str | None, weights: Path) -> EmbedderSpec:
    """With no name, a published file is known by its checksum; any other is ONNX or the default's."""
    if name and not look_up(_tidy(name))[0].needs_weights:
        raise UsageError(f"The embedder {name} has no weights. Leave out --weights, or name another.")
    sha256 = checksum(weights := weights.expanduser().absolute())
    known = (key for key, model in MODELS.items() if model.published and model.published.sha256 == sha256)
    name = name or next(known, "onnx" if weights.suffix.lower() == ".onnx" else DEFAULTS[0])
    return EmbedderSpec(_tidy(name), str(weights), sha256)


def _tidy(text: str) -> str:
    name, colon, options = text.strip().partition(":")
    return name.lower() + colon + options
