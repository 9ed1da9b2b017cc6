"""The line between a command that is refused, which costs nothing, and one that fails under way."""

import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from config.errors import InputError
from raps.errors import RapError
from robot_app.outputs import REPORT, Kind, is_stream, prepare_output

UNUSABLE = (InputError, RapError, OSError)


class UnderWayError(Exception):
    """Raised from one of UNUSABLE once a robot may have moved, which rules out exit status 2."""


class Attempt:
    """Hides an earlier report at once, so that a kill leaves none that is stale. A refusal brings it back."""

    def __init__(
        self, report: Path | None = None, others: Iterable[Path | None] = (), kind: Kind = REPORT
    ) -> None:
        prepare_output(report, kind, others)
        self._report = report.resolve() if report and not is_stream(report) else None
        self._earlier: Path | None = None
        self._has_begun = False

    def __enter__(self) -> Self:
        if self._report:
            # The name follows from the report's, so the next run clears up after one that was killed.
            digest = zlib.crc32(os.fsencode(self._report.name))
            self._earlier = self._report.with_name(f".earlier-{digest:08x}")
            self._earlier.unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                self._report.replace(self._earlier)
        return self

    def begin(self) -> None:
        """Every input has been accepted, and the robot may move."""
        self._has_begun = True
        self._forget_earlier()

    def beginning_after(self, ask: Callable[[str], None]) -> Callable[[str], None]:
        """For a guided command, in which nothing moves until the person has answered."""

        def ask_then_begin(instruction: str) -> None:
            ask(instruction)
            self.begin()

        return ask_then_begin

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, UNUSABLE):
            if self._has_begun:
                raise UnderWayError from error
            if self._earlier and self._report and not self._report.exists():
                with suppress(FileNotFoundError):
                    self._earlier.replace(self._report)
        self._forget_earlier()

    def _forget_earlier(self) -> None:
        if self._earlier:
            self._earlier.unlink(missing_ok=True)
