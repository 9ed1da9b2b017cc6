"""What the operator and the robot say to each other. Nothing here can lift a hold."""

import math
from collections.abc import Sequence
from typing import Any

from config.errors import InputError
from config.mission import Mission
from memory import ANY, Fact, Memory, Value
from memory.facts import unquoted
from memory.limits import LimitError
from raps import Executor, RapError
from raps.printer import show
from raps.program import Call, skills_reached
from raps.trace import TraceEvent
from robot_app.control.cycle import OperatorEvent
from robot_app.control.orders import read_order
from robot_app.control.questions import Question
from skills.framework.runner import SkillRunner

MAX_ERRANDS = 20  # that wait or are under way
MAX_ORDERS_PER_CYCLE = 20
_BY_HAND = ("driven-by-hand",)


class Dialogue:
    """Tasks and facts become notes for the RAPs. Answers and keys go to skills, as outside input."""

    def __init__(self, mission: Mission, memory: Memory, runner: SkillRunner, executor: Executor) -> None:
        self._mission, self._memory, self._runner, self._executor = mission, memory, runner, executor
        self._errands = self._questions = 0
        self._asking: tuple[Fact, float] | None = None  # and since when
        self._question: Question | None = None
        self._now_s = 0.0
        self._trace: list[TraceEvent] = []

    def check(self, kind: str, text: object, origin: str) -> Call | Fact:
        """Reads a task, a fact or a pattern to forget, and changes nothing. Raises RapError or InputError."""
        return read_order(self._mission, self._executor.program, kind, text, origin)

    def hear(self, events: Sequence[OperatorEvent], now_s: float, is_held: bool) -> list[TraceEvent]:
        """Call it in every cycle, before the skills step. It tells what became of each order and answer."""
        self._now_s, orders = now_s, 0
        for kind, details in events:
            match kind, details:
                case "task" | "fact" | "forget", {"text": text}:
                    orders += 1
                    self._take_order(kind, text, is_too_many=orders > MAX_ORDERS_PER_CYCLE)
                case "answer", {"text": str(text), **rest}:
                    self._take_answer(text, rest.get("question"))
                case "drive", {"speed": int() | float() as speed, "turn": int() | float() as turn}:
                    if not is_held and math.isfinite(speed + turn):
                        self._runner.notes.remember(_BY_HAND, now_s)
                        self._runner.deliver("follow-keys", (speed, turn))
                case "hand-back", _:
                    self._runner.notes.forget(_BY_HAND, now_s)
                case "input", {"skill": str(skill), "value": value}:
                    self._runner.deliver(skill, value)
                case "input", {"skill": str(skill), "error": str(message)}:
                    self._runner.abort(skill, message)
        if is_held:  # mission time stands still, so the last key would outlast the hold
            self._runner.deliver("follow-keys", (0.0, 0.0))
        return self._drain_trace()

    def watch_questions(self, now_s: float) -> list[TraceEvent]:
        """Call it after the executor's tick. It tells of a question that has been asked or withdrawn."""
        self._now_s = now_s
        facts = self._memory.facts("asking")
        asking = (facts[0], self._memory.asserted_s(facts[0])) if facts else None
        if asking != self._asking:
            self._asking = asking
            if self._question:
                self._close(self._question, None, "the question is withdrawn")
            if asking:
                self._open(*asking[0][1:])
        return self._drain_trace()

    def _drain_trace(self) -> list[TraceEvent]:
        trace, self._trace = self._trace, []
        return trace

    def _take_order(self, kind: str, text: object, is_too_many: bool) -> None:
        try:
            if is_too_many:
                raise InputError(f"a cycle takes at most {MAX_ORDERS_PER_CYCLE} tasks and facts")
            order = self.check(kind, text, "the operator")
            if isinstance(order, Call):
                message = self._queue(order)
            elif kind == "fact":
                self._runner.notes.remember(order, self._now_s)
                message = f"remembers {show(order)}"
            else:
                self._runner.notes.forget(order, self._now_s)
                message = f"forgets {show(order)}"
        except (InputError, RapError, LimitError) as error:
            self._tell("order", f"refused: {error}", accepted=False)
        else:
            self._tell("order", message, accepted=True)

    def _queue(self, task: Call) -> str:
        if len(self._memory.match(("errand", ANY, ANY))) >= MAX_ERRANDS:
            raise InputError(f"{MAX_ERRANDS} errands are waiting already, which is the limit")
        self._runner.prepare(skills_reached(task))
        self._runner.notes.remember(("errand", self._errands + 1, task.form), self._now_s)
        self._errands += 1
        return f"errand {self._errands} is {show(task.form)}"

    def _open(self, text: str, choices: tuple[Value, ...]) -> None:
        self._questions += 1
        self._question = Question(self._questions, str(text), tuple(map(str, choices)))
        details = self._question._asdict() | {"choices": list(self._question.choices)}
        self._tell("ask", f"asks: {self._question}", **details)

    def _take_answer(self, text: str, number: object) -> None:
        question = self._question
        try:
            if not question or number not in (None, question.number):
                raise InputError("that question is not open")
            value = question.read(text)
        except InputError as error:
            self._tell("order", f"refused: {error}", accepted=False)
            return
        # A choice keeps its own kind: the symbol paper, or the string "12".
        choices = self._asking[0][2] if self._asking else ()
        self._runner.deliver("ask", next((each for each in choices if unquoted(each) == value), value))
        self._close(question, text, f"the answer is {text}")

    def _close(self, question: Question, answer: str | None, message: str) -> None:
        self._question = None
        self._tell("answer", message, number=question.number, text=answer)

    def _tell(self, kind: str, message: str, **details: Any) -> None:
        self._trace.append(TraceEvent(self._now_s, kind, 0, {"message": message, **details}))
