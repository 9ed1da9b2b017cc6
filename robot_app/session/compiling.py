"""Says so when kernels are being compiled, which is what makes a first run slow to start."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

NOTICE = "Compiling kernels. This takes up to 20 s, on the first run only."


class _Announcer(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            print(NOTICE, file=sys.stderr, flush=True)

    def on_end(self, _: object) -> None:
        """Required of every listener."""


@contextmanager
def announce_compilation() -> Iterator[None]:
    """Kernels that load from the cache raise no event. Enter this before importing any."""
    with event.install_listener("numba:compile", _Announcer()):
        yield
