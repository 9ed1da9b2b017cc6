"""What every task has, be it a RAP, a skill or a built-in step."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from memory import Fact, Value
from memory.inquiry import TERM_ERRORS, Bindings, Term
from memory.limits import LimitError
from raps.execution.agenda import Trigger
from raps.execution.runtime import Runtime
from raps.printer import show
from raps.program import Call, Rap, runaway_reason
from raps.trace import TraceEvent


class Ending(NamedTuple):
    outcome: Literal["succeeded", "failed", "stopped"]
    reason: str = ""

    @property
    def succeeded(self) -> bool:
        return self.outcome == "succeeded"


SUCCEEDED = Ending("succeeded")
PRE_EMPTED = Ending("stopped", "pre-empted")


def failed(reason: str) -> Ending:
    return Ending("failed", reason)


class Placement(NamedTuple):
    """Where a new task hangs in the tree."""

    parent: Task | None
    label: str
    is_cleanup: bool  # under an `on-exit`: nothing above it can stop or pre-empt it
    on_end: Callable[[Task, Ending], None]


class Task:
    """It begins on the agenda's next turn, and ends exactly once. Its owner hears of that a turn later."""

    bookmarks: dict[Value, deque[Bindings]] | None = None  # what its loops had left when it was suspended
    _last_signal: Fact | None = None

    def __init__(
        self,
        runtime: Runtime,
        call: Call,
        bindings: Bindings,
        place: Placement,
        priority: float | None = None,
    ) -> None:
        parent = place.parent
        self.runtime = runtime
        self.id = runtime.admit()
        self.call = call
        self.parent = parent
        self.is_cleanup = place.is_cleanup
        self.priority: float = parent.priority if parent else 0
        # The RAP whose priority this task has. What is taken in its name stays its own until it is done.
        self.claimant: Task | None = parent.claimant if parent else None
        # Never below a caller's stated priority: two callers could each wait for the other's weaker step.
        if priority is not None and (self.claimant is None or priority > self.priority):
            self.priority, self.claimant = priority, self
        self.depth: int = parent.depth + 1 if parent else 0
        self.is_over = False
        self.is_asleep = False
        self.is_suspended = False
        self.ending: Ending | None = None  # set as soon as it is told to stop
        self.triggers: list[Trigger] = []  # cancelled when it stops
        self.on_signal: Callable[[Fact], bool] | None = None
        self._on_end = place.on_end
        self._deadlines: list[Trigger] = []
        self._paused_deadlines: list[tuple[float, Callable[..., None]]] = []
        self._values: list[Value] = []
        fault: Exception | None = None
        try:
            for argument in call.arguments:
                self._values.append(runtime.inquiry.evaluate(argument.term, bindings))
            self.text = call.text(self._values)
        except (*TERM_ERRORS, LimitError) as error:
            self.text, fault = show(call.form), error
        self.trace(
            "start",
            parent=parent.id if parent else 0,
            label=place.label,
            call=self.text,
            type=call.type,
            priority=self.priority,
        )
        if isinstance(fault, LimitError):
            self.stop((parent or self).runaway(fault))
        elif fault:
            self.refuse(str(fault))

    @property
    def is_winding_down(self) -> bool:
        """It has been suspended, and its clean-up is still running."""
        return False

    def begin(self) -> None:
        if self.ending is not None:
            return
        try:
            self._begin()
        except LimitError as error:
            self.stop((self.parent or self).runaway(error))

    def stop(self, ending: Ending) -> None:
        """End with `ending` as soon as any clean-up has run. Its skills are disabled before this returns."""
        if self.is_over:
            return
        self.ending = ending
        self._cancel_triggers()
        self._wind_down()

    def refuse(self, message: str) -> None:
        self.trace("error", message=message)
        self.stop(failed("bad-argument"))

    def runaway(self, error: LimitError) -> Ending:
        """Records that what is written in this task's RAP has passed a limit, and gives the failure."""
        callee = self.call.callee
        place = f", at {callee.source}" if isinstance(callee, Rap) else ""
        self.trace("error", message=f"runaway {error.kind} in {callee.name}{place}: {error}")
        return failed(runaway_reason(error.kind, callee.name))

    def hear(self, signal: Fact) -> None:
        """The nearest step that waits for the signal takes it: this one, or one that it is part of."""
        if signal != self._last_signal:
            self._last_signal = signal
            self.trace("signal", signal=show(signal))
        for task in self.lineage():
            if task.on_signal and task.on_signal(signal):
                return

    def suspend(self, rival: Task) -> None:
        """Give way, until `resume`. Time spent so does not count against its timeouts."""
        self.is_suspended = True
        self.trace("state", state="suspended", why=f"pre-empted by {rival.text}")
        now_s = self.runtime.agenda.now_s
        self._paused_deadlines += [
            (each.due_s - now_s, each.action) for each in self._deadlines if each.action
        ]
        for deadline in self._deadlines:
            deadline.cancel()
        self._give_way()

    def resume(self) -> None:
        if self.ending is not None:
            return
        self.is_suspended = False
        self.trace("state", state="running", why="")
        self._deadlines = [self.runtime.agenda.after(*each) for each in self._paused_deadlines]
        self._paused_deadlines = []
        self._carry_on()

    def set_deadline(self, seconds: Term, bindings: Bindings, action: Callable[[], None]) -> None:
        """Raises LimitError."""
        try:
            duration_s = self.runtime.inquiry.evaluate(seconds, bindings)
            if not isinstance(duration_s, int | float):
                raise TypeError(f"expected seconds, not {show(duration_s)}")
        except TERM_ERRORS as error:
            self.refuse(str(error))
            return
        self._deadlines.append(self.runtime.agenda.after(duration_s, action))

    def clear_deadline(self, action: Callable[[], None]) -> None:
        for deadline in self._deadlines:
            if deadline.action == action:
                deadline.cancel()
        self._deadlines = [each for each in self._deadlines if each.action]

    def lineage(self) -> Iterator[Task]:
        """Itself, then its ancestors."""
        task: Task | None = self
        while task:
            yield task
            task = task.parent

    def children(self) -> Iterable[Task]:
        return ()

    def trace(self, kind: str, /, **details: Any) -> None:
        runtime = self.runtime
        runtime.events.append(tuple.__new__(TraceEvent, (runtime.agenda.now_s, kind, self.id, details)))

    def _begin(self) -> None:
        raise NotImplementedError

    def _give_way(self) -> None:
        """Let go of all skills."""

    def _carry_on(self) -> None:
        """Take up the work again after `_give_way`."""

    def _drop_claims(self) -> None:
        """Let those that gave way to it resume."""

    def _wind_down(self) -> None:
        self._give_way()
        self._end()

    def _cancel_triggers(self) -> None:
        for trigger in (*self.triggers, *self._deadlines):
            trigger.cancel()
        self.on_signal = None

    def _end(self) -> None:
        assert self.ending is not None
        self.is_over = True
        self.trace("end", outcome=self.ending.outcome, reason=self.ending.reason)
        self.runtime.dismiss()
        self._drop_claims()
        self.runtime.agenda.soon(self._on_end, self, self.ending)


TaskFactory = Callable[[Call, Bindings, Placement], Task]
