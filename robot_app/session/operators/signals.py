"""Turns Ctrl-C and its kin into a logged `stop`, so that the robot brakes and the session replays."""

import signal
from collections.abc import Sequence
from types import FrameType
from typing import Self

from robot_app.control.cycle import OperatorEvent
from robot_app.session.log.writer import LogWriter
from robot_app.session.operators.base import Operator

STOP_SIGNALS = [signal.Signals[name] for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class StopSignals(Operator):
    """Before the first cycle, and from the second signal on, a signal interrupts at once instead."""

    def __init__(self) -> None:
        self.received: str | None = None
        self._running = False
        self._pending: list[OperatorEvent] = []

    def __enter__(self) -> Self:
        self._previous = {
            number: signal.signal(number, self._handle)
            for number in STOP_SIGNALS
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
        }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def begin(self, log: LogWriter) -> None:
        self._running = True

    def events(self) -> Sequence[OperatorEvent]:
        return (self._pending.pop(),) if self._pending else ()

    def _handle(self, number: int, _: FrameType | None) -> None:
        if self.received or not self._running:
            raise KeyboardInterrupt
        self.received = signal.Signals(number).name
        self._pending.append(OperatorEvent("stop", {"by": self.received}))
