"""The question that the robot is asking, as the controller and every reader of its trace know it."""

from typing import NamedTuple

from config.errors import InputError
from memory import Text, Value
from memory.facts import unquoted
from raps.trace import TraceEvent
from robot_app.control.cycle import MAX_TEXT, OperatorEvent


class Question(NamedTuple):
    number: int
    text: str
    choices: tuple[str, ...]  # with none, any answer will do

    def __str__(self) -> str:
        return f"{self.text} [{' | '.join(self.choices)}]" if self.choices else self.text

    def read(self, answer: str) -> Value:
        """Gives the choice that an answer names, whatever its case. Raises InputError."""
        answer = answer.strip()
        if not 0 < len(answer) <= MAX_TEXT:
            raise InputError(f"an answer has from 1 to {MAX_TEXT:,} characters")
        for value in (unquoted(Text(choice)) for choice in self.choices or (answer,)):
            if value == unquoted(Text(answer)):
                return value
        raise InputError(f"the answer {answer!r} is none of {', '.join(self.choices)}")

    def answered(self, answer: str) -> OperatorEvent:
        return OperatorEvent("answer", {"text": answer, "question": self.number})


def question_after(question: Question | None, event: TraceEvent) -> Question | None:
    """Gives the question that is open after an event, from the one that was open before it."""
    if event.kind == "ask":
        return Question(event.details["number"], event.details["text"], tuple(event.details["choices"]))
    return None if event.kind == "answer" else question
