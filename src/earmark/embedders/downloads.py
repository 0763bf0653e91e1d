"""Published files, kept in the cache and checked against their SHA-256."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import platformdirs

from earmark.errors import EarmarkError

HUB = "https://huggingface.co"
FIRST_REPLY_S = 20.0  # how long a server has to show that it is there
MAX_BYTES = 2**31


class DownloadError(EarmarkError):
    """A published file could not be had. `cause` says why in a few words."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def cache_folder() -> Path:
    """Where weights, and the graphs built from them, are kept: `$EARMARK_CACHE`, or the system's place."""
    folder = os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark", appauthor=False)
    return Path(folder).expanduser().absolute()


def is_offline() -> bool:
    """Whether the user has forbidden downloads."""
    return os.environ.get("HF_HUB_OFFLINE", "").lower() in {"1", "on", "true", "yes"}


@contextmanager
def opened(path: Path, member: str = "") -> Iterator[IO[bytes]]:
    """The file at `path`, or its `member` where one is named and `path` is a ZIP archive."""
    try:
        if member and ".zip" in path.name.lower():
            with zipfile.ZipFile(path) as archive, archive.open(member) as file:
                if archive.getinfo(member).file_size > MAX_BYTES:
                    raise EarmarkError(f"{member} in {path} is larger than {MAX_BYTES >> 30} GB.")
                yield file
        else:
            with path.open("rb") as file:
                yield file
    except OSError as error:
        raise EarmarkError(f"Cannot read {path}: {error.strerror}. Check the file's path.") from error
    except (KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise EarmarkError(f"{path} is damaged, or does not hold {member}. Download it again.") from error


def checksum(path: Path, member: str = "") -> str:
    """The SHA-256 of a file, or of its `member` if it is a ZIP archive."""
    digest = hashlib.sha256()
    with opened(path, member) as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True)
class Download:
    """A file at a `url`, or at one revision of a repository on the Hugging Face Hub.

    Where the file is an archive, `member` is the one in it that `sha256` belongs to.
    """

    file: str
    sha256: str
    url: str = ""
    hub_repository: str = ""
    hub_revision: str = ""
    member: str = ""
    megabytes: int = 0

    @property
    def path(self) -> Path:
        """Its place in the cache."""
        return cache_folder() / "models" / self.hub_repository / self.file

    @property
    def address(self) -> str:
        """Where it is downloaded from."""
        hub = (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")
        return self.url or f"{hub}/{self.hub_repository}/resolve/{self.hub_revision}/{self.file}"

    def is_at(self, path: Path) -> bool:
        """Whether `path` holds a sound copy."""
        try:
            return path.is_file() and checksum(path, self.member) == self.sha256
        except EarmarkError:
            return False

    def fetch(self, *, first_reply_s: float | None = None) -> Path:
        """The file in the cache, downloaded first unless a sound copy is there."""
        if self.is_at(self.path):
            return self.path
        from earmark.embedders.transfer import TransferError, transfer  # its libraries are slow to import

        try:
            if is_offline():
                raise TransferError("HF_HUB_OFFLINE is set")
            transfer(self.address, self.path, self.is_at, first_reply_s or FIRST_REPLY_S)
        except TransferError as error:
            cause = str(error)
            if self.path.is_file():
                cause += ", and the copy in the cache has the wrong checksum"
            raise DownloadError(
                f"Cannot download {self.file}: {cause}. Try again, or set EARMARK_CACHE to a folder that "
                f"`earmark fetch` filled on another machine, or get the file from {self.address} "
                f"and save it as {self.path}",
                cause,
            ) from error
        return self.path
