"""The operator's part, played by a Python program."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from config.errors import InputError, suggest
from config.simulation import OrderKind
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.control.questions import Question, question_after
from robot_app.session.operators.base import QueuingOperator
from robot_app.session.operators.outside import input_event

if TYPE_CHECKING:
    from robot_app.control.controller import Controller


class Caller(QueuingOperator):
    """What it is told takes effect in the next cycle. Bad input raises InputError or RapError at once.

    `answer` is called with each new question, and returns the answer, or None to leave the question open.
    """

    def __init__(self, controller: Controller, answer: Callable[[Question], object] | None = None) -> None:
        super().__init__()
        self.question: Question | None = None  # the one that is open
        self._controller, self._answer = controller, answer

    @property
    def messages(self) -> list[dict[str, Any]]:
        """What the RAPs have said so far, as in the report."""
        return self._controller.account.messages.listed()

    def give(self, task: str) -> None:
        """Gives an errand, such as `(go-to 2 2)`. The mission carries on after it."""
        self._order("task", task)

    def tell(self, fact: str) -> None:
        """Gives a note to keep, such as `(avoid-room kitchen)`."""
        self._order("fact", fact)

    def forget(self, pattern: str) -> None:
        """Erases the notes that fit, such as `(avoid-room ?)`."""
        self._order("forget", pattern)

    def answer(self, value: object) -> None:
        """Answers the open question."""
        if self.question is None:
            raise InputError("answer: the robot is not asking anything")
        self.question.read(str(value))
        self._pending.append(self.question.answered(str(value)))

    def send(self, skill: str, value: object) -> None:
        """Hands JSON data to a skill, as its `poll_outside` would. It is lost if the skill is not enabled."""
        if skill not in (skills := self._controller.program.skills):
            raise InputError(f"send: there is no skill {skill!r}; {suggest(skill, skills)}")
        self._pending.append(input_event(skill, value))

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        before = self.question
        for event in output.trace:
            self.question = question_after(self.question, event)
        value = (
            self._answer(self.question)
            if self._answer and self.question and self.question != before
            else None
        )
        if value is not None:
            self.answer(value)

    def _order(self, kind: OrderKind, text: str) -> None:
        self._controller.dialogue.check(kind, text, "the operator")
        self._pending.append(OperatorEvent(kind, {"text": text}))
