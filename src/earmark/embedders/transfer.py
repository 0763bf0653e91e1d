"""The one HTTP client. It uses the system's certificates and proxy, retries, and resumes."""

import socket
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError

import truststore
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskProgressColumn, TimeRemainingColumn

PAUSES_S = (0.25, 0.5, 1.0, 2.0)  # before each new try, while none brings more of the file
STALL_S = 30.0
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class TransferError(Exception):
    """A download failed. The message is its cause, in a few plain words."""


def transfer(address: str, path: Path, is_sound: Callable[[Path], bool], first_reply_s: float) -> None:
    """Download `address` to `path`, where only a file that passes `is_sound` ever appears.

    What has arrived is kept beside it, so a later call goes on from there. Processes take turns.
    """
    partial = path.with_name(f"{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock")):
            if is_sound(path):
                return
            for _ in range(2 if partial.exists() else 1):  # what an earlier run left may be the fault
                _complete(address, partial, first_reply_s)
                if is_sound(partial):
                    partial.replace(path)
                    return
                partial.unlink()
    except (OSError, HTTPException, ValueError) as error:
        raise TransferError(_in_plain_words(error)) from error
    raise TransferError("what arrived has the wrong checksum")


def _complete(address: str, partial: Path, first_reply_s: float) -> None:
    """Fetch the rest of the file, trying again after faults that may pass."""
    columns = (
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        DownloadColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(f"Downloading {partial.stem}", total=None, visible=False)

        def show(done: int, total: int | None) -> None:
            progress.update(task, completed=done, total=total, visible=True)

        furthest, failures = _size(partial), 0
        while True:
            try:
                return _append(address, partial, first_reply_s, show)
            except (OSError, HTTPException) as error:
                if _size(partial) > furthest:
                    furthest, failures = _size(partial), 0
                elif not _may_pass(error) or failures == len(PAUSES_S):
                    raise
            time.sleep(PAUSES_S[failures])
            failures += 1


def _append(
    address: str, partial: Path, first_reply_s: float, show: Callable[[int, int | None], None]
) -> None:
    done = _size(partial)
    headers = {"User-Agent": "earmark"} | ({"Range": f"bytes={done}-"} if done else {})
    try:
        response = _open(urllib.request.Request(address, headers=headers), first_reply_s)
    except HTTPError as error:
        error.close()
        if done and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # nothing is missing
            return
        raise
    is_resumed = response.status == HTTPStatus.PARTIAL_CONTENT
    with response, partial.open("ab" if is_resumed else "wb") as file:
        total = None if response.length is None else file.tell() + response.length
        while block := response.read1(2**18):
            file.write(block)
            show(file.tell(), total)
        if total is not None and file.tell() < total:
            raise IncompleteRead(b"")


def _open(request: urllib.request.Request, deadline_s: float) -> HTTPResponse:
    """Connect under one deadline, whatever looking up names and following redirects add up to."""
    tls = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=tls))
    reply: Future[HTTPResponse] = Future()

    def ask() -> None:
        try:
            reply.set_result(opener.open(request, timeout=STALL_S))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return reply.result(timeout=deadline_s)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _root(error: BaseException) -> BaseException:
    return error.reason if isinstance(error, URLError) and isinstance(error.reason, OSError) else error


def _may_pass(error: Exception) -> bool:
    """A busy server or a cut connection is worth another try. A dead network or a refusal is not."""
    if isinstance(error, HTTPError):
        return error.code in _PASSING_STATUSES
    return isinstance(
        _root(error), HTTPException | ConnectionResetError | ConnectionAbortedError | ssl.SSLEOFError
    )


def _in_plain_words(error: Exception) -> str:
    match _root(error):
        case HTTPError(code=status):
            return f"the server answered with status {status}"
        case TimeoutError():
            return "the server did not answer"
        case ssl.SSLCertVerificationError():
            return "this system does not trust the server's certificate"
        case socket.gaierror():
            return "the server's name was not found, so this machine may be offline"
        case HTTPException() | ConnectionResetError():
            return "the connection was cut"
        case OSError(strerror=str(reason)):
            return reason
        case other:
            return f"the connection failed ({other})"
