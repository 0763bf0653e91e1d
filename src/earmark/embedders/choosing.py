"""From what the user asked for, perhaps nothing, to an embedder that is ready to load."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from earmark.embedders.catalogue import DEFAULTS, MODELS, Preset, look_up
from earmark.embedders.downloads import DownloadError, checksum, is_offline
from earmark.embedders.embedder import Embedder
from earmark.embedders.loading import announce, load
from earmark.embedders.spec import JOIN, EmbedderSpec
from earmark.errors import UsageError
from earmark.files import StrPath

WeightFiles: TypeAlias = StrPath | Sequence[StrPath] | None

DEFAULT_REPLY_S = 6.0  # how long a default's server has to answer, before the next default is tried


class _Wanted(NamedTuple):
    """One member of an embedder, as far as the user has described it."""

    name: str
    version: int | None = None
    weights: Path | None = None

    @property
    def preset(self) -> Preset:
        return look_up(self.name)[0]


def choose(
    name: str | None = None, weights: WeightFiles = None, *, present: EmbedderSpec | None = None
) -> tuple[EmbedderSpec, str | None]:
    """The embedder to use, downloaded and built, and any note for the user: its licence, or why this one.

    `name` may join several with `+`, and `weights` is then a file for each that needs one, in order.
    `present` is a project's embedder. Naming it again gives a spec equal to it, so its vectors stand.
    """
    files = _paths(weights)
    if name is None and not files:
        return (present, None) if present else _first_available()
    name = name or (present.name if present else JOIN.join(map(_name_of_weights, files)))
    wanted = _share_out(files, _parse(name))
    known = {member.name: member for member in present.members} if present else {}
    spec = EmbedderSpec.of([_resolve(member, known.get(member.name)) for member in wanted])
    if spec == present and not files:
        return spec, None
    if spec != present:  # every vector will be made again, so none need be of an earlier version
        versions = [member.version or member.preset.newest_version for member in wanted]
        spec = EmbedderSpec.of([replace(m, version=v) for m, v in zip(spec.members, versions, strict=True)])
    _prepare(spec)
    reminders = dict.fromkeys(member.preset.reminder for member in wanted if member.preset.reminder)
    return spec, " ".join(reminders) or None


def fetch(spec: EmbedderSpec) -> list[Path]:
    """Put all that an embedder needs in the cache, so that it works offline. Gives its weights' paths."""
    paths = []
    for member in spec.members:
        load(member).sound_names(download=True)
        published = look_up(member.name)[0].published
        if member.weights:
            paths.append(Path(member.weights))
        elif published:
            paths.append(published.fetch())
    return paths


def upgrade_note(spec: EmbedderSpec | None) -> str | None:
    """How to get better vectors from the same embedder, or None if it gives its newest."""
    members = spec.members if spec else ()
    newest = [look_up(member.name)[0].newest_version for member in members]
    if all(member.version >= version for member, version in zip(members, newest, strict=True)):
        return None
    name = JOIN.join(
        member.name if member.version >= version else f"{member.name}:version={version}"
        for member, version in zip(members, newest, strict=True)
    )
    return (
        "This project keeps the vectors that it was started with. Newer vectors keep frequency, and learn "
        f"animal calls from fewer answers. To get them, run `earmark index --embedder {name}`: it reads "
        "all the audio again and keeps every answer."
    )


def _first_available() -> tuple[EmbedderSpec, str | None]:
    failures: list[str] = []
    is_new = False
    for name in DEFAULTS:
        published = MODELS[name].published
        if published is None:
            break
        is_new = not published.path.exists()
        if failures and is_new and not is_offline():
            announce(
                f"{failures[-1]}. Trying {name} in its place, a download of {published.megabytes} MB. "
                f"To download nothing, stop and give --embedder {DEFAULTS[-1]}."
            )
        try:
            published.fetch(first_reply_s=DEFAULT_REPLY_S)
            break
        except DownloadError as error:
            failures.append(f"{name} could not be downloaded ({error.cause})")
    spec, _ = choose(name)
    if is_new:
        _try_for_names(load(spec))
    if not failures:
        return spec, None
    return spec, (
        f"Using the {spec.name} embedder, because {' and '.join(failures)}. {DEFAULTS[0]} learns most "
        f"sounds from fewer answers. To switch later, with every answer kept, index again with "
        f"--embedder {DEFAULTS[0]}."
    )


def _paths(weights: WeightFiles) -> list[Path]:
    listed = [weights] if isinstance(weights, str | os.PathLike) else weights or []
    return [Path(file).expanduser().absolute() for file in listed]


def _name_of_weights(file: Path) -> str:
    """A published file is known by its checksum, and any other by the ending of its name."""
    sha256 = checksum(file)
    for name, preset in MODELS.items():
        if preset.published and preset.published.sha256 == sha256:
            return name
    return {".onnx": "onnx", ".tflite": "birdnet", ".zip": "birdnet"}.get(file.suffix.lower(), DEFAULTS[0])


def _parse(text: str) -> list[_Wanted]:
    is_one_file = text.lower().endswith(".onnx") and os.path.isfile(text)  # noqa: PTH113  it may be no path
    return [_parse_member(member.strip()) for member in ([text] if is_one_file else text.split(JOIN))]


def _parse_member(text: str) -> _Wanted:
    """`name`, `name:option=value,...`, or the path of an ONNX file."""
    if text.lower().endswith(".onnx"):
        return _Wanted("onnx", weights=_paths(text)[0])
    name, colon, rest = text.partition(":")
    name = name.strip().lower()
    preset, options = look_up(name + colon + rest)
    if "version" not in options:
        return _Wanted(name + colon + rest)
    versions = [str(version) for version in range(1, preset.newest_version + 1)]
    if options["version"] not in versions:
        raise UsageError(
            f"The version of {name} must be {' or '.join(versions)}, not {options['version']!r}."
        )
    return _Wanted(name, int(options["version"]))


def _share_out(files: list[Path], members: list[_Wanted]) -> list[_Wanted]:
    """Give the files, in order, to the members that take weights."""
    takers = [at for at, member in enumerate(members) if member.preset.needs_weights and not member.weights]
    names = JOIN.join(member.name for member in members)
    if files and not takers:
        raise UsageError(f"The embedder {names} has no weights to set. Leave out --weights, or name another.")
    if 0 < len(files) < len(takers):
        suffixes = {file.suffix.lower() for file in files}
        fitting = [at for at in takers if suffixes & set(members[at].preset.suffixes)]
        takers = fitting if len(fitting) == len(files) else takers
    if files and len(files) != len(takers):
        order = ", then ".join(members[at].name for at in takers)
        raise UsageError(
            f"The embedder {names} takes {len(takers)} of --weights, not {len(files)}: the file for {order}."
        )
    given = dict(zip(takers, files, strict=False))
    return [member._replace(weights=given.get(at, member.weights)) for at, member in enumerate(members)]


def _resolve(wanted: _Wanted, present: EmbedderSpec | None) -> EmbedderSpec:
    """What the user left out comes from the project's present member of that name, or from its publisher."""
    preset = wanted.preset
    version = wanted.version or (present.version if present else preset.newest_version)
    if wanted.weights:
        return EmbedderSpec(
            wanted.name, str(wanted.weights), checksum(wanted.weights, preset.member), version
        )
    if present:
        return replace(present, version=version)
    if preset.needs_weights and not preset.published:
        raise UsageError(f"The embedder {wanted.name} needs a model file. Give it with --weights FILE.")
    return EmbedderSpec(wanted.name, None, preset.published.sha256 if preset.published else None, version)


def _prepare(spec: EmbedderSpec) -> None:
    """Download and build now, so that a fault shows before a project depends on the embedder."""
    downloads = [look_up(member.name)[0].published for member in spec.members if not member.weights]
    is_new = any(download and not download.path.exists() for download in downloads)
    embedder = load(spec)
    if is_new:
        _try_for_names(embedder)


def _try_for_names(embedder: Embedder) -> None:
    with suppress(DownloadError):  # only search by name needs them, and it tries again
        embedder.sound_names(download=True)
