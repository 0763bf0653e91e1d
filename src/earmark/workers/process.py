"""One worker process, as its parent sees it and from inside."""

import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from earmark.errors import EarmarkError

Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# glibc would otherwise hand each large array's pages back, and fault them in again for the next.
_KEEP_PAGES = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
_BOOT = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
_OVERDUE = 1 if sys.platform == "win32" else -signal.SIGALRM  # the exit status when a deadline passes
_in_worker = False


class WorkerLost(EarmarkError):
    """A worker ended in the middle of a task."""

    def __init__(self, overdue: bool = False) -> None:
        super().__init__(overdue)
        self.overdue = overdue

    def __str__(self) -> str:
        return "A worker process ended unexpectedly. If memory is short, use fewer workers."


@dataclass(frozen=True)
class Shared:
    """A large argument, which each worker receives and unpickles once."""

    key: str
    pickled: bytes = b""


class Worker:
    """One child process, replaced when it dies."""

    def __init__(self, *, low_priority: bool = False) -> None:
        self._low_priority = low_priority
        self._process: subprocess.Popen[bytes] | None = None
        self._received: set[str] = set()
        self._closed = False
        self._lock = threading.Lock()

    def call(self, function: Callable[..., Result], *args: Any) -> Result:
        process = self._running()
        assert process.stdin and process.stdout
        sent = [Shared(a.key) if isinstance(a, Shared) and a.key in self._received else a for a in args]
        request = pickle.dumps((function, sent))
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            result: Result
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerLost(self._end() == _OVERDUE) from None
        if error:
            raise error
        self._received.update(arg.key for arg in args if isinstance(arg, Shared))
        return result

    def close(self) -> None:
        self._closed = True
        self._end()

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise WorkerLost
            if self._process is None:
                # A process group of its own leaves Ctrl-C to the parent.
                apart: dict[str, Any] = {"process_group": 0}
                if sys.platform == "win32":
                    priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if self._low_priority else 0
                    apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | priority}
                self._received.clear()
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _BOOT, "10" if self._low_priority else "0", *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | _ONE_THREAD | _KEEP_PAGES,
                    **apart,
                )
            return self._process

    def _end(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """In a worker, end the process if the block takes too long, even inside a C library."""
    if not _in_worker:
        yield
        return
    if sys.platform == "win32":  # it has no timer signal, and a watchdog thread is slower to start
        faulthandler.dump_traceback_later(seconds, exit=True, file=0)  # by now, the null device
        cancel = faulthandler.cancel_dump_traceback_later
    else:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        cancel = partial(signal.setitimer, signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        cancel()


def serve(niceness: int) -> None:
    """Be a worker: answer requests until the parent's pipe closes."""
    global _in_worker
    _in_worker = True
    if sys.platform != "win32":
        os.nice(niceness)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # a parent that ignores it would hand that on
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):  # so that no library's print reaches the pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    shared: dict[str, Any] = {}

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:
            os._exit(0)

    def resolve(arg: Any) -> Any:
        if not isinstance(arg, Shared):
            return arg
        if arg.key not in shared:
            shared[arg.key] = pickle.loads(arg.pickled)
        return shared[arg.key]

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            try:
                function, args = pickle.loads(requests.get())
                reply = pickle.dumps((function(*map(resolve, args)), None))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                reply = pickle.dumps((None, error))
            outgoing.write(reply)
            outgoing.flush()
    os._exit(0)
