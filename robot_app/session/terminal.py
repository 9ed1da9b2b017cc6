"""What `run`, `replay` and `explain` share in writing to a terminal."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

_CONTROL_CHARACTERS = {code: "\ufffd" for code in (*range(0x20), *range(0x7F, 0xA0)) if code not in b"\n\t"}
REDRAW_INTERVAL_S = 0.2
PIPED_INTERVAL_S = 60.0  # of mission time


def printable(text: str) -> str:
    """Names from RAPs, maps and logs cannot steer the terminal, or upset one that lacks their letters."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        text.replace("\r\n", "\n").translate(_CONTROL_CHARACTERS).encode(encoding, "replace").decode(encoding)
    )


def clock_text(seconds: float) -> str:
    return f"{int(seconds // 60):3}:{int(seconds % 60):02}"


class StatusLine:
    """Progress through mission time, on standard error. `total_s` is None when it is not known."""

    def __init__(self, total_s: float | None = None) -> None:
        self._bar = None
        self._due = 0.0 if sys.stderr.isatty() else PIPED_INTERVAL_S
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn
            from rich.table import Column

            text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
            self._bar = Progress(
                BarColumn(16),
                text,
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                expand=True,
            )
            self._task = self._bar.add_task("starting", total=total_s)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            with suppress(OSError):
                self._bar.stop()

    def update(self, time_s: float, describe: Callable[[], str]) -> None:
        """Cheap enough to call in every cycle."""
        now = time.monotonic() if self._bar else time_s
        if now < self._due:
            return
        text = f"{clock_text(time_s)}  {describe()}"
        if self._bar:
            self._due = now + REDRAW_INTERVAL_S
            with suppress(OSError):
                self._bar.update(self._task, completed=time_s, description=printable(text), refresh=True)
        else:
            self._due += PIPED_INTERVAL_S
            self.say(text)

    def say(self, text: str) -> None:
        with suppress(OSError):  # a closed terminal is no reason to abandon a mission
            if self._bar:
                self._bar.console.out(printable(text), highlight=False)
            else:
                print(printable(text), file=sys.stderr, flush=True)
