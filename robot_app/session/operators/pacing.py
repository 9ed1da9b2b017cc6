"""Slows the lock-step simulator to a speed at which a person can watch it."""

import math
import time

from robot_app.control.cycle import CycleInput, CycleOutput
from robot_app.control.holds import Holds
from robot_app.control.questions import Question, question_after
from robot_app.session.operators.base import Operator

MAX_CATCH_UP_S = 0.1


class Pacer(Operator):
    def __init__(self, speed: float = math.inf) -> None:
        self.speed = speed  # times real time
        self._holds = Holds()
        self._question: Question | None = None
        self._is_driven_by_hand = False
        self._time_s = 0.0
        self._due_s = -math.inf

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        for event in inputs.events:
            self._holds.obey(event)
        for entry in output.trace:
            self._question = question_after(self._question, entry)
        for asserted, fact, _ in output.fact_changes:
            if fact == ("driven-by-hand",):
                self._is_driven_by_hand = asserted
        # The world goes on while it waits for a person, whose time must not count for more than it is.
        is_waiting = self._holds.reason or self._question or self._is_driven_by_hand
        speed = min(self.speed, 1.0) if is_waiting else self.speed
        elapsed_s, self._time_s = inputs.senses.time_s - self._time_s, inputs.senses.time_s
        now_s = time.monotonic()
        self._due_s = max(self._due_s + elapsed_s / speed, now_s - MAX_CATCH_UP_S)
        if self._due_s > now_s:
            time.sleep(self._due_s - now_s)
