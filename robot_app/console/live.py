"""The console's end of the control loop: takes its commands, and keeps the log fresh enough to watch."""

import math
import time
from collections.abc import Sequence

from robot_app.console import commands
from robot_app.console.process import Console
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.session.log.writer import LogWriter
from robot_app.session.operators.base import Operator
from robot_app.session.operators.breakpoints import Breakpoints
from robot_app.session.operators.judge import Judge
from robot_app.session.operators.pacing import Pacer

REFRESH_S = 0.18
OLDEST_VIEW_S = 1.5  # from which the robot may be driven; a key that was held up on its way is older


class ConsoleOperator(Operator):
    """List it before the judge and the breakpoints, so that they act in the cycle in which they are told."""

    def __init__(
        self,
        console: Console,
        pacer: Pacer | None,
        judge: Judge | None,
        breakpoints: Breakpoints | None = None,
    ) -> None:
        self._console, self._pacer, self._judge, self._breakpoints = console, pacer, judge, breakpoints
        self._refresh_due_s = 0.0
        self._time_s = 0.0

    def begin(self, log: LogWriter) -> None:
        self._log = log
        speed = self._pacer.speed if self._pacer else None
        self._console.tell(log=str(log.path.resolve()), live=True, paced=self._pacer is not None, speed=speed)

    def events(self) -> Sequence[OperatorEvent]:
        return [event for command in self._console.commands() if (event := self._obey(command))]

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._time_s, now_s = inputs.senses.time_s, time.monotonic()
        if inputs.events or now_s >= self._refresh_due_s:
            self._refresh_due_s = now_s + REFRESH_S
            self._log.flush()

    def _obey(self, command: commands.Command) -> OperatorEvent | None:
        match command:
            case commands.Order(kind, stops):
                return OperatorEvent(kind, None if stops is None else {"stops": stops})
            case commands.Tell(kind, text):
                return OperatorEvent(kind, {"text": text})
            case commands.Reply(question, text):
                return OperatorEvent("answer", {"text": text, "question": question})
            case commands.Drive(speed_m_s, turn_deg_s, seen_s):
                is_recent = self._time_s - seen_s <= OLDEST_VIEW_S
                speed_m_s, turn_deg_s = (speed_m_s, turn_deg_s) if is_recent else (0.0, 0.0)
                return OperatorEvent("drive", {"speed": speed_m_s, "turn": turn_deg_s})
            case commands.SetSpeed(speed) if self._pacer:
                self._pacer.speed = speed or math.inf
                self._console.tell(speed=speed)
            case commands.GiveVerdict(answer) if self._judge:
                self._judge.answer(answer)
            case commands.Skip(cycle) if self._judge:
                self._judge.skip(cycle)
            case commands.SetBreakpoints(breakpoints) if self._breakpoints:
                self._breakpoints.replace(breakpoints)
            case commands.Step(stops) if self._breakpoints:
                self._breakpoints.step(stops)
        return None
