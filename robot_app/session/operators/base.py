from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent

if TYPE_CHECKING:
    from robot_app.session.log.writer import LogWriter


class Operator:
    """Hooks that the loop calls. They run between cycles, so each must be quick."""

    def begin(self, log: LogWriter) -> None:
        """The log is open, and the first cycle is next."""

    def events(self) -> Sequence[OperatorEvent]:
        """What to tell the controller in the coming cycle."""
        return ()

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        """A cycle has run and been logged."""


class QueuingOperator(Operator):
    """One whose events arise between cycles, and wait in `_pending` for the next."""

    def __init__(self) -> None:
        self._pending: list[OperatorEvent] = []

    def events(self) -> Sequence[OperatorEvent]:
        events, self._pending = self._pending, []
        return events
