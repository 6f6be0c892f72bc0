"""A server that the eval starts itself, so that faults and traces reach its tools."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike

from emptyhanded._usage import UsageError
from emptyhanded.evals.remote.child import SERVED
from emptyhanded.evals.remote.hub import Hub
from emptyhanded.runtime.scrub import excerpt

_SECONDS_TO_STOP = 5
_STDERR = 2


@dataclass(frozen=True)
class Server:
    """A Python program that serves an agent or its tools on a port of this machine.

    Each run starts it, waits until the port is open, and stops it at the end.

    Args:
        command: The program and its arguments.
        port: The port that it listens on.
        env: Variables to add to this process's own.
        cwd: The folder to start it in.
        timeout: Seconds to wait for the port.
    """

    command: Sequence[str | PathLike[str]]
    _: KW_ONLY
    port: int
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str | PathLike[str] | None = None
    timeout: float = 60

    def __post_init__(self) -> None:
        if not (isinstance(self.command, list | tuple) and self.command):
            raise TypeError('`command` takes a list, as in ["python", "app.py"].')
        if type(self.port) is not int or not 0 < self.port < 2**16:
            raise ValueError(f"`port` takes a number from 1 to 65535, not {self.port!r}.")


@contextmanager
def serving(server: Server, hub: Hub) -> Iterator[None]:
    name = f"the server `{excerpt(' '.join(map(str, server.command)), 200)}`"
    if _is_open(server.port):
        raise UsageError(
            f"port {server.port} is already in use. Stop what listens there: faults reach only "
            "a server that the eval starts."
        )
    try:
        process = subprocess.Popen(
            server.command,
            cwd=server.cwd,
            env=hub.environment({**os.environ, **server.env, SERVED: "1"}),
            stdin=subprocess.DEVNULL,
            stdout=_STDERR,  # Out of the report's way.
            start_new_session=True,  # So that its workers can be stopped with it.
        )
    except OSError as error:
        raise UsageError(f"cannot start {name}: {error.strerror}.") from None
    try:
        deadline = time.monotonic() + server.timeout
        while not _is_open(server.port):
            if (status := process.poll()) is not None:
                raise UsageError(f"{name} exited with {status} before opening port {server.port}.")
            if time.monotonic() > deadline:
                raise UsageError(f"{name} did not open port {server.port} in {server.timeout:g} s.")
            time.sleep(0.05)
        yield
    finally:
        _stop(process)


def _is_open(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("localhost", port), timeout=1):
        return True
    return False


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.terminate()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
