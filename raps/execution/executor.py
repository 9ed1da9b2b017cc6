"""The middle tier's face: give it a task, and tick it once a cycle."""

from collections.abc import Iterable, Set
from typing import Any

from memory import Memory, Value
from memory.inquiry import TERM_ERRORS, Bindings
from memory.limits import LimitError, size_of
from raps.errors import RapError
from raps.execution.arbiter import Arbiter
from raps.execution.leaves import BuiltInTask, SkillTask
from raps.execution.loops import LoopTask
from raps.execution.rap_task import RapTask
from raps.execution.runtime import Runtime
from raps.execution.task import SUCCEEDED, Ending, Placement, Task, failed
from raps.language.calls import PERFORM
from raps.language.checker import load_program, load_task
from raps.language.data_tasks import DataTasks
from raps.program import Call, Program, Rap
from raps.protocol import Report, SkillHost
from raps.sources import Source
from raps.trace import TraceEvent

CANCELLED = Ending("stopped", "cancelled")

_WORK_PER_CHECKED_VALUE = 20


class Executor:
    """Reads no clock, and shares nothing with any other executor.

    Raises RapError if the sources are faulty. The RAPs named in `stand_ins` are run by the host, as skills.
    """

    def __init__(
        self,
        sources: Iterable[Source] | Program,
        host: SkillHost,
        memory: Memory,
        stand_ins: Set[str] = frozenset(),
    ) -> None:
        program = sources if isinstance(sources, Program) else load_program(sources, host.declarations)
        self.result: Ending | None = None  # None until the task has ended and its clean-up has run
        self._runtime = Runtime(program, memory)
        self._data_tasks = DataTasks(program)
        self._host = host
        self._agenda = self._runtime.agenda
        self._arbiter = Arbiter(host, self._agenda)
        self._stand_ins = stand_ins
        self._unstarted: Call | None = None
        self._wrapped: Call | None = None
        self._root: Task | None = None
        self._is_cancelled = False

    @property
    def program(self) -> Program:
        """The RAPs as they were last loaded."""
        return self._runtime.program

    @property
    def next_due_s(self) -> float:
        """When a tick is next needed, if no fact changes and no skill reports."""
        return self._agenda.now_s if self._arbiter.has_news else self._agenda.next_due_s

    @property
    def work(self) -> int:
        """All that it has done so far, in the units of the limit on a query's work."""
        return self._agenda.inquiry.work

    def start(self, task: str | Call, origin: str = "task", root: Call | None = None) -> None:
        """`task`, such as `(collect-trash)`, begins at the next tick. `origin` names it in errors.

        Given a `root`, that begins instead, and runs the task with its step `(the-task)`.
        """
        if self._root or self._unstarted:
            raise RuntimeError("the executor already has a task")
        call = task if isinstance(task, Call) else load_task(task, origin, self._runtime.program)
        self._unstarted, self._wrapped = root or call, call if root else None
        self.result, self._is_cancelled = None, False
        self._agenda.soon(self._begin)

    def cancel(self) -> None:
        """Disables the task's skills at once. `on-exit` steps still run: tick until `result` is set."""
        if self._unstarted:
            self._unstarted, self.result = None, CANCELLED
        elif self._root:
            self._is_cancelled = True
            self._root.stop(CANCELLED)

    def reload(self, sources: Iterable[Source]) -> bool:
        """Use new sources from each task's next choice on. Faulty ones are refused, and the old kept."""
        old = self.program
        try:
            self._runtime.program = load_program(sources, self._host.declarations, old.vocabulary)
        except RapError as error:
            self._trace("reload", 0, accepted=False, message=str(error))
            return False
        self._data_tasks = DataTasks(self.program)
        _hand_on_keys(old, self.program)
        if _definitions(self.program) != _definitions(old):
            # A task that failed may work now. One that is under way gets no more tries than it had.
            tasks = [self._root] if self._root else []
            for task in tasks:
                tasks += task.children()
            self._runtime.failures.keep_only({task.goal for task in tasks if isinstance(task, RapTask)})
        self._trace("reload", 0, accepted=True, message="")
        return True

    def tick(self, now_s: float) -> None:
        """Call it after the skills have been stepped."""
        agenda, arbiter = self._agenda, self._arbiter
        has_work = agenda.begin_tick(now_s)
        reports = self._host.drain_reports()
        if not (has_work or reports or arbiter.requests):
            return
        may_arbitrate = True
        while True:
            self._react(reports)
            # What has happened is dealt with before anything new is allowed to drive.
            reports = self._host.drain_reports()
            is_settled = agenda.is_exhausted or not (reports or agenda.has_work())
            if is_settled and not (reports or arbiter.requests):
                return
            if arbiter.requests and is_settled and may_arbitrate:
                may_arbitrate = not agenda.is_overworked
                arbiter.arbitrate()
                reports += self._host.drain_reports()
            if not reports and (agenda.is_exhausted or not agenda.has_work()):
                return

    def drain_trace(self) -> list[TraceEvent]:
        events, self._runtime.events = self._runtime.events, []
        return events

    def _react(self, reports: list[Report]) -> None:
        """Signals and facts come before outcomes, and outcomes before timeouts."""
        received = [(self._arbiter.enabled.get(name), name, kind, detail) for name, kind, detail in reports]
        for task, name, kind, detail in received:
            if kind == "raised":
                self._trace("error", task.id if task else 0, message=f"skill {name} raised {detail}")
            elif kind == "signal" and task and not task.is_over:
                task.hear(detail)
        self._agenda.notice_changes()
        for task, _, kind, detail in received:
            if task and kind in ("succeeded", "failed"):
                task.stop(SUCCEEDED if kind == "succeeded" else failed(detail))
        self._agenda.settle()
        self._agenda.fire_timers()

    def _begin(self) -> None:
        call, self._unstarted = self._unstarted, None
        if call:
            self._root = self._create_task(call, {}, Placement(None, "", False, self._finish))
            self._root.begin()

    def _create_task(self, call: Call, bindings: Bindings, place: Placement) -> Task:
        if call.callee.name == "the-task" and self._wrapped:
            call = self._wrapped
        runtime, callee = self._runtime, call.callee
        if isinstance(callee, Rap) and not (place.parent and callee.name in self._stand_ins):
            return RapTask(runtime, self._arbiter, self._create_task, callee, call, bindings, place)
        if call.loop:
            return LoopTask(runtime, self._arbiter, self._create_task, call.loop, call, bindings, place)
        if callee is PERFORM:
            return self._perform(call, bindings, place)
        if call.type == "built-in":
            return BuiltInTask(runtime, self._host.notes, call, bindings, place)
        return SkillTask(runtime, self._arbiter, self._host.declarations[callee.name], call, bindings, place)

    def _perform(self, call: Call, bindings: Bindings, place: Placement) -> Task:
        """The task that the argument holds takes the place of the `perform` step."""
        inquiry = self._runtime.inquiry
        try:
            value = inquiry.evaluate(call.arguments[0].term, bindings)
            inquiry.spend(_WORK_PER_CHECKED_VALUE * size_of(value))
            chosen = self._data_tasks.load(value)
        except (*TERM_ERRORS, LimitError, ValueError) as error:
            step = BuiltInTask(self._runtime, self._host.notes, call, bindings, place)
            if step.ending is None:
                step.refuse(str(error))
            return step
        return self._create_task(chosen, {}, place)

    def _finish(self, task: Task, ending: Ending) -> None:
        self._root, self.result = None, CANCELLED if self._is_cancelled else ending

    def _trace(self, kind: str, task: int, **details: Any) -> None:
        self._runtime.events.append(TraceEvent(self._agenda.now_s, kind, task, details))


def _hand_on_keys(old: Program, new: Program) -> None:
    keys = {
        (rap.name, each.name, each.form.form()): each.key for rap in old.raps.values() for each in rap.methods
    }
    for rap in new.raps.values():
        for method in rap.methods:
            method.key = keys.get((rap.name, method.name, method.form.form()), method.key)


def _definitions(program: Program) -> dict[str, list[Value]]:
    """The RAPs without their comments and layout."""
    return {name: [form.form() for form in rap.forms] for name, rap in program.raps.items()}
