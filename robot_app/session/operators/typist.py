"""Takes tasks, facts and answers from standard input."""

import os
import select
from collections.abc import Sequence
from contextlib import suppress

from robot_app.control.cycle import MAX_TEXT, CycleInput, CycleOutput, OperatorEvent
from robot_app.control.questions import Question, question_after
from robot_app.session.operators.base import Operator
from robot_app.session.terminal import StatusLine

HELP = "Type a task such as (go-to 2 2), or: tell (FACT), or: forget (FACT). An empty line goes back."
WAIT_S = 0.05  # in a cycle, for a person. That is under a real robot's cycle, and slows the simulator.
_LONGEST_LINE = 4 * MAX_TEXT + 100  # bytes. What is cut to this is still refused as too long.


class Typist(Operator):
    """A pipe or a file is read only for answers, since it may be meant for the script that runs us."""

    def __init__(self, status: StatusLine, descriptor: int = 0) -> None:
        self._status, self._descriptor = status, descriptor
        self._is_terminal, self._is_open = os.isatty(descriptor), True
        self._is_prompting = False
        self._question: Question | None = None
        self._line = b""

    @property
    def is_awaited(self) -> bool:
        """Whether someone may be typing, so that the status line should stay as it is."""
        return self._is_open and (self._is_prompting or self._question is not None)

    def events(self) -> Sequence[OperatorEvent]:
        if not (self._is_open and (self._is_terminal or self._question)):
            return ()
        line = self._read_line()
        if line is None:
            return ()
        self._is_prompting = not (line or self._is_prompting or self._question)
        if self._is_prompting:
            self._status.say(HELP)
        word, _, rest = line.partition(" ")
        if word.casefold() in ("tell", "forget") and rest.lstrip().startswith("("):
            return [OperatorEvent("fact" if word.casefold() == "tell" else "forget", {"text": rest})]
        if line.startswith("("):
            return [OperatorEvent("task", {"text": line})]
        if line and not self._question:
            self._status.say(HELP)
        return [self._question.answered(line)] if line and self._question else ()

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        for event in output.trace:
            self._question = question_after(self._question, event)

    def _read_line(self) -> str | None:
        """It takes a byte at a time, so that nothing is taken from a pipe but the answer."""
        wait_s = WAIT_S * self.is_awaited
        for _ in range(_LONGEST_LINE):
            try:
                if not select.select([self._descriptor], [], [], wait_s)[0] or self._is_in_background():
                    return None
                byte, wait_s = os.read(self._descriptor, 1), 0
            except OSError:
                byte = b""
            self._is_open = bool(byte)
            if byte in (b"\n", b""):
                line, self._line = self._line, b""
                return line.decode("utf-8-sig", "replace").strip() if byte or line else None
            self._line = (self._line + byte)[:_LONGEST_LINE]
        return None

    def _is_in_background(self) -> bool:
        """A background job that read from its terminal would be suspended, with the robot under way."""
        with suppress(OSError):
            return os.tcgetpgrp(self._descriptor) != os.getpgrp()
        return False
