"""A tiny process that stops the robot when no thread of ours can: the interpreter is stuck, or was killed.

It acts sooner than the firmware's own watchdog, but only while the link is whole.
It is run as a script, so it imports nothing of the project's.
"""

import os
import select
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

_PATIENCE_S = 0.3
_STOPS = 3  # in case the line damages one


class Watchdog:
    """It sends nothing but a stop, and only once heartbeats have begun and then ceased."""

    def __init__(self, arguments: Sequence[str], descriptor: int) -> None:
        """Start Python with these arguments, which must lead to `watch`. It inherits the descriptor."""
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            pass_fds=[descriptor],
            start_new_session=True,  # out of reach of the terminal's Ctrl-C and Ctrl-Z
        )
        assert self._process.stdin is not None
        self._heartbeats = self._process.stdin
        os.set_blocking(self._heartbeats.fileno(), False)

    @classmethod
    def on_port(cls, port_descriptor: int, stop: bytes) -> Self:
        return cls(["-I", "-S", __file__, str(port_descriptor), stop.hex()], port_descriptor)

    def beat(self) -> None:
        with suppress(OSError):
            self._heartbeats.write(b".")

    def dismiss(self) -> None:
        self._process.kill()
        self._process.wait()
        self._heartbeats.close()


def watch(stop: Callable[[], object]) -> None:
    """Call `stop` whenever the heartbeats on standard input cease."""
    patience_s = None
    while True:
        is_late = not select.select([0], [], [], patience_s)[0]
        is_gone = not is_late and not os.read(0, 4096)
        if is_late or is_gone:
            stop()
        if is_gone:
            return
        patience_s = None if is_late else _PATIENCE_S


if __name__ == "__main__":
    watch(lambda: os.write(int(sys.argv[1]), bytes.fromhex(sys.argv[2]) * _STOPS))
