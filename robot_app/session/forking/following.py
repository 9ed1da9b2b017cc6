"""Leads a simulated session along a log, cycle for cycle, and then lets it go."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from config.simulation import Simulation
from drivers.source import Senses
from models.detection import Detection
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.control.holds import Holds
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.log.writer import LogWriter
from robot_app.session.loop import as_logged
from robot_app.session.operators.base import Operator
from robot_app.session.review.divergence import differing_outputs
from robot_app.session.review.moments import read_operator, typed_orders

if TYPE_CHECKING:
    from drivers.sim.simulator import Simulator
    from skills.estimation.recognition import Recognition


class Follower(Operator):
    """The session's source, and one of its operators. It gives the logged events for as long as it follows.

    The simulator and the controller both really run, and must do as the log says. Only the frames of the
    first `cycles` are taken from the log, rather than rendered again. After those come the `edits`, and
    the log is left; with `to_the_end` it is followed further, for as long as the run agrees with it.
    """

    def __init__(
        self,
        reader: LogReader,
        simulator: Simulator,
        cycles: int,
        edits: Sequence[OperatorEvent],
        to_the_end: bool,
    ) -> None:
        self.agreed_s = 0.0
        self.parting: str | None = None  # what first differed from the log
        self.recognition: Recognition | None = None  # if set, the log also says what those frames showed
        self._reader, self._simulator, self._cycles, self._edits = reader, simulator, cycles, edits
        self._ahead = islice(reader.cycles(), None if to_the_end else cycles)
        self._cycle: Cycle | None = None
        self._holds = Holds()
        self._has_left = False

    @property
    def is_following(self) -> bool:
        return self._cycle is not None

    def exchange(self, outgoing: bytes) -> Senses:
        cycle = self._cycle = None if self.parting else next(self._ahead, None)
        logged = cycle and self._reader.senses(cycle)
        frame = logged and logged.frame
        seen = self._reader.telemetry(cycle) if cycle and frame and cycle.number < self._cycles else None
        if self.recognition:
            self.recognition.recalled = _detections(seen)
        camera = seen and seen.truth and seen.truth.camera
        senses = self._simulator.exchange(outgoing, (frame.jpeg, camera) if frame and camera else None)
        if logged and senses != logged:
            self._cycle, self.parting = None, "simulator"
        return senses

    def close(self) -> None:
        self._simulator.close()

    def events(self) -> Sequence[OperatorEvent]:
        if self._cycle:
            return [OperatorEvent._make(event) for event in self._cycle.input.events]
        if self._has_left:
            return ()
        self._has_left = True
        # Whoever held the robot is not there to let it go.
        return [*self._edits, *[OperatorEvent("resume")] * bool(self._holds.reason)]

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        if self._cycle:
            for event in inputs.events:
                self._holds.obey(event)
            if differing_outputs(self._reader, self._cycle, as_logged(output)):
                self.parting = "controller"
            else:
                self.agreed_s = inputs.senses.time_s


def _detections(seen: fmt.Seen | None) -> list[Detection] | None:
    if seen is None or seen.detections is None:
        return None
    return [Detection(*msgspec.structs.astuple(match)) for match in seen.detections]


class TypedOrders(Operator):
    """Repeats the errands and facts that a person gave, so that both runs have the same work."""

    def __init__(self, reader: LogReader, simulation: Simulation) -> None:
        self._orders = deque(typed_orders(read_operator(reader)[0], simulation))
        self._time_s = 0.0

    def events(self) -> Sequence[OperatorEvent]:
        events = []
        while self._orders and self._orders[0].at <= self._time_s:
            order = self._orders.popleft()
            events.append(OperatorEvent(order.kind, {"text": order.text}))
        return events

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._time_s = inputs.senses.time_s


class Waiting(Operator):
    """An operator that watches from the start, but begins and is asked for events only once `is_due`."""

    def __init__(self, operator: Operator, is_due: Callable[[], bool]) -> None:
        self._operator, self._is_due = operator, is_due
        self._log: LogWriter | None = None

    def begin(self, log: LogWriter) -> None:
        self._log = log

    def events(self) -> Sequence[OperatorEvent]:
        if not self._is_due():
            return ()
        if self._log:
            self._operator.begin(self._log)
            self._log = None
        return self._operator.events()

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._operator.observe(inputs, output)


class Understudy(Operator):
    """Keeps an operator up to date, and silent while the log speaks for it."""

    def __init__(self, operator: Operator, follower: Follower) -> None:
        self._operator, self._follower = operator, follower

    def events(self) -> Sequence[OperatorEvent]:
        events = self._operator.events()
        return () if self._follower.is_following else events

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._operator.observe(inputs, output)
