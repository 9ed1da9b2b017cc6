"""Turns the saving of a RAP file into a logged `reload`, or a `reload-refused` if it cannot be read."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from raps.errors import RapError
from raps.sources import Source, rap_files, read_sources
from robot_app.control.cycle import OperatorEvent
from robot_app.session.operators.base import Operator

POLL_INTERVAL_S = 0.2
POLL_COST_SHARE = 0.02  # of wall time at most, however many files there are

_Stamps = list[tuple[Path, int, int]] | None


class RapWatcher(Operator):
    """A file is read once it has been still for one poll, since editors save in several steps."""

    def __init__(
        self,
        paths: Sequence[Path],
        sources: tuple[Source, ...],
        warn: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._paths, self._sources, self._warn, self._clock = paths, sources, warn, clock
        self._next_poll_s = 0.0
        self._polled = self._stamps()
        self._read: _Stamps = []  # matches nothing, in case of a save while the kernels compiled

    def events(self) -> Sequence[OperatorEvent]:
        now_s = self._clock()
        if now_s < self._next_poll_s:
            return ()
        before, self._polled = self._polled, self._stamps()
        self._next_poll_s = now_s + max(POLL_INTERVAL_S, (self._clock() - now_s) / POLL_COST_SHARE)
        if self._polled != before or self._polled == self._read:
            return ()
        self._read = self._polled
        try:
            sources = read_sources(self._paths)
        except RapError as error:
            self._warn(f"reload refused: {error}")
            self._sources = ()  # so that the same text, once it is back, is said to run again
            return (OperatorEvent("reload-refused", {"message": str(error)}),)
        if sources == self._sources:
            return ()
        self._sources = sources
        return (OperatorEvent("reload", {"sources": [list(source) for source in sources]}),)

    def _stamps(self) -> _Stamps:
        try:
            statuses = [(file, file.stat()) for file in rap_files(self._paths)]
        except (OSError, RapError):
            return None
        return [(file, status.st_mtime_ns, status.st_size) for file, status in statuses]
