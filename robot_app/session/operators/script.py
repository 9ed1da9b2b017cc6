"""Plays the operator's part from a mission's `simulation.operator` and `simulation.answers`."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from config.simulation import Simulation
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.control.dialogue import MAX_ORDERS_PER_CYCLE
from robot_app.control.questions import Question, question_after
from robot_app.session.operators.base import Operator

if TYPE_CHECKING:
    from robot_app.control.controller import Controller


class Script(Operator):
    """It is a function of the cycles that it has observed. Raises InputError or RapError for a bad order."""

    def __init__(self, simulation: Simulation, controller: Controller) -> None:
        orders = []
        for number, order in enumerate(simulation.operator, 1):
            origin = f"{controller.mission.source}: simulation.operator[{number}]"
            controller.dialogue.check(order.kind, order.text, origin)
            orders.append((order.at, OperatorEvent(order.kind, {"text": order.text})))
        self._orders = deque(sorted(orders, key=lambda order: order[0]))
        self._answers = deque(simulation.answers)
        self._question: Question | None = None
        self._due: list[OperatorEvent] = []

    def events(self) -> Sequence[OperatorEvent]:
        return self._due

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._due = []
        while (
            self._orders
            and self._orders[0][0] <= inputs.senses.time_s
            and len(self._due) < MAX_ORDERS_PER_CYCLE
        ):
            self._due.append(self._orders.popleft()[1])
        for event in output.trace:
            self._question = question_after(self._question, event)
        if self._question and self._answers:
            self._due.append(self._question.answered(self._answers.popleft()))
