"""The first run, which compiles the kernels: says so, and gives half of the work to a second core."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

from robot_app.session.cores import usable_cores

NOTICE = "Compiling kernels. This takes up to a minute, on the first run only."
_WITH_SIMULATOR = "--simulator"


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Kernels that load from the cache raise no event."""

    def __init__(self, react: Callable[[], None]) -> None:
        self.has_begun, self._react = False, react

    def on_start(self, _: object) -> None:
        if not self.has_begun:
            self.has_begun = True
            self._react()

    def on_end(self, _: object) -> None:
        """Required of every listener."""


@contextmanager
def announce_compilation() -> Iterator[None]:
    """Enter this before importing any kernel."""
    announcer = _FirstCompilation(lambda: print(NOTICE, file=sys.stderr, flush=True))
    with event.install_listener("numba:compile", announcer):
        yield


@contextmanager
def share_compilation(with_simulator: bool) -> Iterator[None]:
    """Build the controller in this. While its skills compile, another process fills the cache with the rest.

    Whatever that process leaves undone is compiled here as usual, so its failure costs only time.
    """
    helpers: list[subprocess.Popen[bytes]] = []
    first = _FirstCompilation(lambda: helpers.extend(_start_helpers(with_simulator)))
    try:
        with event.install_listener("numba:compile", first):
            yield
        for helper in helpers:
            helper.wait()
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()
    if first.has_begun and with_simulator:
        _compile_simulator()  # if it is still to do: now, rather than on the mission's clock


def _start_helpers(with_simulator: bool) -> Iterator[subprocess.Popen[bytes]]:
    """One, if there is a core for it."""
    if usable_cores() > 1:
        yield subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *[_WITH_SIMULATOR] * with_simulator],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def _compile_recogniser() -> None:
    from models.library import Library
    from models.paper import PaperDetector
    from models.recogniser import Recogniser

    Recogniser(Library.shipped()).warm_up()
    PaperDetector([]).warm_up()


def _compile_simulator() -> None:
    from config.mission_file import load_mission
    from drivers.sim.world import World

    world = World(*load_mission(None), seed=0)
    world.photograph()
    world.ping(0.0, 0.0, 0.0)


if __name__ == "__main__":
    from robot_app.session.garbage import collect_rarely

    collect_rarely()
    _compile_recogniser()
    if _WITH_SIMULATOR in sys.argv:
        _compile_simulator()
