"""The socket behind `--listen`."""

import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from config.errors import InputError

LOOPBACK = "127.0.0.1"


class Listener(NamedTuple):
    host: str
    socket: socket.socket

    @property
    def url(self) -> str:
        shown = f"[{self.host}]" if ":" in self.host else LOOPBACK if self.host == "0.0.0.0" else self.host
        return f"http://{shown}:{self.socket.getsockname()[1]}/"


def bind(listen: str | None) -> Listener:
    """`listen` is PORT or HOST:PORT. By default it is any free port on loopback."""
    listen = listen or "0"
    try:
        address = urlsplit(f"//{listen if ':' in listen else ':' + listen}")
        host, port = address.hostname or LOOPBACK, address.port or 0
    except ValueError:
        raise InputError(f"--listen {listen}: expected PORT or HOST:PORT, with a port up to 65535") from None
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return Listener(host, socket.create_server((host, port), family=family))
    except OSError as error:
        raise InputError(f"--listen {listen}: {error.strerror}") from None
