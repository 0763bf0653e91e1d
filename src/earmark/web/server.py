"""Serves the page from a thread, at an address that the project remembers."""

import ipaddress
import json
import re
import secrets
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import uvicorn
from threadpoolctl import threadpool_limits

from earmark.errors import EarmarkError
from earmark.project.project import Project
from earmark.web.app import create_app
from earmark.web.session import PageSession

LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8642
_REMEMBERED = "page.json"


class Server:
    """Listens as soon as it is made. A restart takes the same token and port, so an open page carries on."""

    def __init__(self, folder: Path, *, host: str = LOOPBACK, port: int | None = None) -> None:
        self.token, usual_port = _recall(folder)
        self._socket = _listen(host, [usual_port, 0] if port is None else [port])
        bound, self.port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self._hosts = [host]
        if address.is_unspecified:
            self._hosts = [LOOPBACK if address.version == 4 else "::1", socket.gethostname()]
        self.session = PageSession(shared=not address.is_loopback, command=_command(folder, host))
        names = [*self._hosts, *(f"{name}.local" for name in self._hosts[1:])]
        config = uvicorn.Config(
            create_app(self.session, self.token, names),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=600,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([self._socket],), daemon=True)

    @property
    def addresses(self) -> list[str]:
        """The first is for this machine. A second is the one to give to others."""
        hosts = (f"[{host}]" if ":" in host else host for host in self._hosts)
        return [f"http://{host}:{self.port}/?token={self.token}" for host in hosts]

    def present(self, project: Project) -> None:
        """Put the project on the page, which has been saying that it is not ready."""
        if project.writable:
            _remember(project.folder, self.token, self.port)
        self.session.open(project)

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # a wait with no limit is deaf to Ctrl+C on Windows

    def __enter__(self) -> Self:
        # BLAS threads spin between small products, on the cores that the browser and indexing need.
        self._limits = threadpool_limits(1)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._uvicorn.should_exit = True
        self._thread.join(3)
        self._socket.close()
        self._limits.restore_original_limits()
        if self.session.opened:
            self.session.opened.sound_map.close()


def _remember(folder: Path, token: str, port: int) -> None:
    file = folder / _REMEMBERED
    if _recall(folder) != (token, port):
        file.unlink(missing_ok=True)
        file.touch(0o600)
        file.write_text(json.dumps({"token": token, "port": port}))
    file.chmod(0o600)  # a copy of the project may have lost this


def _command(folder: Path, host: str) -> str:
    """The command that serves this project at this address again, from any folder."""
    words = ["earmark", "label", "-p", str(folder.resolve())]
    if host != LOOPBACK:
        words += ["--host", host]
    line = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    return line.encode(errors="replace").decode()


def _recall(folder: Path) -> tuple[str, int]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads((folder / _REMEMBERED).read_bytes())
        if re.fullmatch(r"[0-9a-f]{32}", saved["token"]):
            return saved["token"], int(saved["port"]) % 2**16
    return secrets.token_hex(16), _USUAL_PORT


def _listen(host: str, ports: list[int]) -> socket.socket:
    port, *others = ports
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if others:
            return _listen(host, others)
        raise EarmarkError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small reply waits 40 ms
    return listener
