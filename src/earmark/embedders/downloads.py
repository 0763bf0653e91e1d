"""Fetch published files into the cache, checked against their SHA-256."""

import hashlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from earmark.errors import EarmarkError

FIRST_REPLY_S = 6.0  # how long a server has to show that it is there
STALL_S = 30.0


class DownloadError(EarmarkError):
    """A published file could not be had. `cause` says why in a few words."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def cache_folder() -> Path:
    folder = os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark", appauthor=False)
    return Path(folder).expanduser().absolute()


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise EarmarkError(f"Cannot read {path}: {error.strerror}. Check the file's path.") from error


@dataclass(frozen=True)
class Download:
    """A file at a `url`, or in a repository on the Hugging Face Hub."""

    file: str
    sha256: str
    url: str = ""
    hub_repository: str = ""

    @property
    def path(self) -> Path:
        return cache_folder() / "models" / self.hub_repository / self.file

    @property
    def address(self) -> str:
        return self.url or f"https://huggingface.co/{self.hub_repository}/resolve/main/{self.file}"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and checksum(path) == self.sha256

    def fetch(self) -> Path:
        """The file in the cache, downloaded first unless a sound copy is there."""
        if self.is_at(self.path):
            return self.path
        try:
            if os.environ.get("HF_HUB_OFFLINE", "").lower() in {"1", "on", "true", "yes"}:
                raise ValueError("HF_HUB_OFFLINE is set")
            (self._from_url if self.url else self._from_hub)()
            if not self.is_at(self.path):
                self.path.unlink()
                raise ValueError("what arrived has the wrong checksum")
        except Exception as error:  # two HTTP libraries, each with its own family of errors
            cause = _in_plain_words(error)
            if self.path.is_file():
                cause += ", and the copy in the cache has the wrong checksum"
            raise DownloadError(
                f"Cannot download {self.file}: {cause}. Try again, or get it from {self.address} "
                f"and save it as {self.path}",
                cause,
            ) from error
        return self.path

    def _from_url(self) -> None:
        import pooch
        import requests

        timeouts = (FIRST_REPLY_S, STALL_S)
        _promptly(lambda: requests.head(self.url, timeout=timeouts))
        self.path.unlink(missing_ok=True)
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16, timeout=timeouts)
        pooch.retrieve(self.url, None, self.file, self.path.parent, downloader=downloader)

    def _from_hub(self) -> None:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        _promptly(lambda: get_hf_file_metadata(hf_hub_url(self.hub_repository, self.file)))
        self.path.unlink(missing_ok=True)
        hf_hub_download(self.hub_repository, self.file, local_dir=self.path.parent)


def _promptly(request: Callable[[], object]) -> None:
    """Make a small request under one deadline, whatever DNS, retries and a client's timeouts add up to."""
    reply: Future[object] = Future()

    def ask() -> None:
        try:
            reply.set_result(request())
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    reply.result(timeout=FIRST_REPLY_S)


def _in_plain_words(error: Exception) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the server answered with status {status}"
    if "Timeout" in type(error).__name__:
        return "the server did not answer"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if type(error) is ValueError:
        return str(error)
    return f"the connection failed or was cut ({type(error).__name__})"
