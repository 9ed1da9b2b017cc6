"""Runs the console's server in another process, where no browser can delay the control loop."""

import multiprocessing
import signal
import sys
import time
import uuid
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

from robot_app.console.commands import Command
from robot_app.console.listening import Listener, bind

RESTART_INTERVAL_S = 2.0  # so that a server which cannot start does not take the robot's processor
CLOSING_S = 2.0


class Console:
    def __init__(self, listen: str | None = None) -> None:
        """`listen` is PORT or HOST:PORT. By default it is any free port on loopback."""
        self._listener = bind(listen)
        self.url = self._listener.url
        self._session_id = uuid.uuid4().hex  # a port is used again, and a tab may outlive its session
        self._notes: dict[str, Any] = {}
        # The server inherits this, so that Ctrl-C stops the robot and leaves the page to show it.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._start()
        finally:
            signal.signal(signal.SIGINT, handler)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self._listener.socket.close()
        self._process.join(CLOSING_S if "fork" in self._notes else 0)  # it may have a fork to stop
        self._process.terminate()
        self._process.join()

    def tell(self, **notes: Any) -> None:
        """Sends the page what the log does not hold. `log` names the file to show."""
        self._notes |= notes
        with suppress(OSError):
            self._pipe.send(notes)

    def commands(self) -> list[Command]:
        """A server that has ended is started again, since a held mission needs it to be resumed."""
        commands = []
        try:
            while self._pipe.poll():
                commands.append(self._pipe.recv())
        except (EOFError, OSError):
            if time.monotonic() - self._started_s > RESTART_INTERVAL_S:
                self._restart()
        return commands

    def wait(self, seconds: float | None = None) -> None:
        """Keeps serving until Ctrl-C, or for `seconds`."""
        with suppress(KeyboardInterrupt):
            self._process.join(seconds)

    def _start(self) -> None:
        self._started_s = time.monotonic()
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        with far_end:
            arguments = (self._listener, self._session_id, far_end)
            process = context.Process(target=_serve, args=arguments, daemon=True)
            process.start()
            self._process = process

    def _restart(self) -> None:
        with suppress(OSError):  # a session outlives its console and its terminal
            self._pipe.close()
            self._start()
            self.tell(**self._notes)
            print(f"The console's server ended, and is started again: {self.url}", file=sys.stderr)


def _serve(listener: Listener, session_id: str, session: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from robot_app.console.server import serve  # the session's own process has no use for aiohttp

    serve(listener, session_id, session)
