"""Starts the console's server in another process, where no browser can delay the control loop."""

import multiprocessing
import signal
import socket
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self
from urllib.parse import urlsplit

from config.errors import InputError
from robot_app.console.commands import Command

LOOPBACK = "127.0.0.1"


class Console:
    def __init__(self, listen: str | None = None) -> None:
        """`listen` is PORT or HOST:PORT. By default it is any free port on loopback."""
        host, listener = _bind(listen or "0")
        shown = f"[{host}]" if ":" in host else LOOPBACK if host == "0.0.0.0" else host
        self.url = f"http://{shown}:{listener.getsockname()[1]}/"
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(listener, host, far_end), daemon=True)
        # The server inherits this, so that Ctrl-C stops the robot and leaves the page to show it.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            far_end.close()
            listener.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self._process.terminate()  # it only reads
        self._process.join()

    def tell(self, **notes: Any) -> None:
        """Sends the page what the log does not hold. `log` names the file to show."""
        with suppress(OSError):
            self._pipe.send(notes)

    def commands(self) -> list[Command]:
        commands = []
        with suppress(EOFError, OSError):  # a session outlives its console
            while self._pipe.poll():
                commands.append(self._pipe.recv())
        return commands

    def wait(self, seconds: float | None = None) -> None:
        """Keeps serving until Ctrl-C, or for `seconds`."""
        with suppress(KeyboardInterrupt):
            self._process.join(seconds)


def _bind(listen: str) -> tuple[str, socket.socket]:
    try:
        address = urlsplit(f"//{listen if ':' in listen else ':' + listen}")
        host, port = address.hostname or LOOPBACK, address.port or 0
    except ValueError:
        raise InputError(f"--listen {listen}: expected PORT or HOST:PORT, with a port up to 65535") from None
    try:
        return host, socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"--listen {listen}: {error.strerror}") from None


def _serve(listener: socket.socket, host: str, session: Connection) -> None:
    from robot_app.console.server import serve  # the session's own process has no use for aiohttp

    serve(listener, host, session)
