"""The robot's end of a TCP connection or a pseudo-terminal. A client's going leaves the robot as it is."""

import os
import select
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from config.errors import InputError

LOOPBACK = "127.0.0.1"
_LARGEST_READ = 4096


class RobotPort(Protocol):
    address: str  # as `--robot` takes it

    def read(self, timeout_s: float) -> bytes: ...

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


@contextmanager
def binding(option: str, port: int) -> Iterator[tuple[str, int]]:
    """Gives the address to listen on, and blames the option if that fails."""
    try:
        yield LOOPBACK, port
    except OSError as error:
        raise InputError(f"{option} {port}: {os.strerror(error.errno or 0)}; 0 picks a free port") from None


class TcpPort:
    """One client at a time."""

    def __init__(self, port: int) -> None:
        with binding("--port", port) as address:
            self._listener = socket.create_server(address)
        self._client: socket.socket | None = None
        self.address = f"tcp://{LOOPBACK}:{self._listener.getsockname()[1]}"

    def read(self, timeout_s: float) -> bytes:
        ready = select.select([*filter(None, (self._client, self._listener))], [], [], timeout_s)[0]
        if self._client in ready:
            with suppress(OSError):
                if data := self._client.recv(_LARGEST_READ):
                    return data
            self.hang_up()
        elif ready:
            newcomer = self._listener.accept()[0]
            if self._client:
                newcomer.close()
            else:
                newcomer.setblocking(False)
                newcomer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._client = newcomer
        return b""

    def write(self, data: bytes) -> None:
        if self._client:
            with suppress(OSError):  # a client that does not read loses bytes, as on a serial line
                self._client.send(data)

    def hang_up(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def close(self) -> None:
        self.hang_up()
        self._listener.close()


class PseudoTerminal:
    """With a `baud`, a client that has set any other rate sends and receives only garbage."""

    def __init__(self, baud: int | None) -> None:
        if os.name != "posix":
            raise InputError("--pty: this system has no pseudo-terminals; use --port")
        import termios
        import tty

        self._speed = getattr(termios, f"B{baud}", None)
        self._attributes = termios.tcgetattr
        self._ours, self._theirs = os.openpty()  # theirs stays open here too, so that clients may come and go
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.address = os.ttyname(self._theirs)

    def read(self, timeout_s: float) -> bytes:
        if not select.select([self._ours], [], [], timeout_s)[0]:
            return b""
        with suppress(BlockingIOError):
            return self._at_the_clients_rate(os.read(self._ours, _LARGEST_READ))
        return b""

    def write(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._ours, self._at_the_clients_rate(data))

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._theirs)

    def _at_the_clients_rate(self, data: bytes) -> bytes:
        if self._speed in (None, self._attributes(self._theirs)[4]):
            return data
        return bytes(byte & 0x78 | 0x80 for byte in data)
