"""Running the web server and workers as child processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from loomcore.messages.refusal import Refusal
from loomcore.runtime.threads import usable_cores

SECONDS_TO_STOP = 5
MAX_WEB_PROCESSES = 4
WORKER_NICENESS = 5

Process = subprocess.Popen[bytes]


def listen(host: str, port: int) -> socket.socket:
    """Bind the port first, so that a busy one is refused and early visitors wait."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        message = f"Can't listen on {host}:{port} ({error.strerror}). Choose another with --port."
        raise Refusal(message) from error


class Workers(ExitStack):
    """Worker processes that end with this context."""

    def __init__(self) -> None:
        super().__init__()
        self._processes: dict[bool, Process] = {}

    def start(self, *, long: bool) -> None:
        process = self.enter_context(_child("scriptloom", "worker", *["--long"] * long))
        # A contributor who waits for a page goes before a script that refreshes, then training.
        own = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, process.pid, own + WORKER_NICENESS * (1 + long))
        self._processes[long] = process

    def replace_stopped(self) -> None:
        for long, process in self._processes.items():
            if process.poll() is not None:
                print("A worker stopped. Starting another.", file=sys.stderr)
                time.sleep(1)
                self.start(long=long)

    def __exit__(self, *error: Any) -> bool:
        for process in self._processes.values():
            process.terminate()  # All at once, so that their times to stop overlap.
        return bool(super().__exit__(*error))


def web_process(listener: socket.socket) -> AbstractContextManager[Process]:
    options = (
        f"--bind=fd://{listener.fileno()}",
        f"--workers={min(usable_cores(), MAX_WEB_PROCESSES)}",
        "--threads=4",
        "--preload",
        "--graceful-timeout=3",
        "--log-level=error",  # Its warnings name visitors' addresses.
        "--no-control-socket",
    )
    return _child("gunicorn", *options, "scriptloom.wsgi", keep=(listener.fileno(),))


def supervise(web: Process, workers: Workers) -> None:
    """Wait for Ctrl-C. A worker that dies is replaced, and the web server keeps serving."""
    while web.poll() is None:
        workers.replace_stopped()
        time.sleep(0.2)
    raise Refusal("The web server stopped. Its messages above give the cause.")


@contextmanager
def _child(module: str, *arguments: str, keep: tuple[int, ...] = ()) -> Iterator[Process]:
    # So that `kill` and a closed terminal stop the children too.
    for stop_signal in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(stop_signal, signal.default_int_handler)
    # -P keeps a folder such as ./alignment from hiding the installed package.
    command = [sys.executable, "-P", "-m", module, *arguments]
    process = subprocess.Popen(command, pass_fds=keep, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(SECONDS_TO_STOP)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()  # Its job is picked up again when the lease ends.
            process.wait()
