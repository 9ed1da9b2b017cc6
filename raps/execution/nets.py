"""Runs the steps of one task net."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial

from memory import Fact
from memory.inquiry import Bindings
from memory.limits import LimitError
from memory.queries import Pattern
from raps.execution.agenda import Trigger, Watcher
from raps.execution.task import SUCCEEDED, Ending, Placement, Task, TaskFactory, failed
from raps.program import PROCEED, TERMINATE, Net, WaitFor

MAX_TASKS = 50_000


# What has become of a step. It is settled once it has ended or been skipped. An Enum would slow every tick.
_PENDING, _READY, _ACTIVE, _SETTLED = range(4)


class NetRun:
    """Calls `on_end` once, when all its steps have ended."""

    def __init__(
        self,
        owner: Task,
        create_task: TaskFactory,
        net: Net,
        bindings: Bindings,
        is_cleanup: bool,
        on_end: Callable[[Ending], None],
    ) -> None:
        self.children: dict[int, Task] = {}
        self._owner = owner
        self._create_task = create_task
        self._net = net
        self._bindings = bindings
        self._is_cleanup = is_cleanup
        self._on_end = on_end
        self._ending: Ending | None = None
        self._status = [_PENDING] * len(net)
        self._predecessors_left = [step.predecessor_count for step in net]
        self._sources_left = [step.branch_source_count for step in net]
        self._reached: set[int] = set()  # steps after one that was completed
        self._needless: set[int] = set()  # steps whose `until-` came before their turn
        self._stopping: dict[int, int] = {}  # steps that the net cut short, and where each leads
        self._protections: dict[int, list[Trigger]] = {}
        self._ready: deque[int] = deque()

    @property
    def _watcher(self) -> Watcher:
        return Watcher(self._owner.call.callee.name, self._run_away)

    def begin(self) -> None:
        self._owner.runtime.inquiry.note(len(self._net))
        for index, step in enumerate(self._net):
            if not step.predecessor_count and not step.is_branch:
                self._make_ready(index)
        self._advance()

    def stop(self, ending: Ending) -> None:
        """The first cause stands."""
        if self._ending is not None:
            return
        self._ending = ending
        for index in list(self._protections):
            self._drop_protections(index)
        for child in self.children.values():
            child.stop(Ending("stopped", ending.reason))
        if not self.children:
            self._owner.runtime.agenda.soon(self._on_end, ending)

    def _advance(self) -> None:
        """Nothing starts while another step is still being stopped."""
        agenda = self._owner.runtime.agenda
        while self._ready and not self._stopping and self._ending is None:
            if agenda.is_overworked:
                agenda.soon(self._advance)
                return
            index = self._ready[0]
            for other in self._net[index].stops_at_start:
                self._cut(other, f"until-start {self._net[index].label}")
            if not self._stopping:
                agenda.inquiry.allow()
                self._launch(self._ready.popleft())
        if not self.children:
            self.stop(SUCCEEDED)

    def _run_away(self, error: LimitError) -> None:
        self.stop(self._owner.runaway(error))

    def _make_ready(self, index: int) -> None:
        self._status[index] = _READY
        self._ready.append(index)

    def _launch(self, index: int) -> None:
        step, runtime = self._net[index], self._owner.runtime
        if self._protections:
            self._drop_protections(index)
        if index in self._needless:
            self._complete(index)
            return
        if step.event_variables and not step.event_variables <= self._bindings.keys():
            self.stop(failed("no-event"))
            return
        if runtime.task_count >= MAX_TASKS:
            self._run_away(LimitError("steps", f"the tasks at work pass the limit of {MAX_TASKS:,}"))
            return
        self._status[index] = _ACTIVE
        place = Placement(self._owner, step.label, self._is_cleanup, partial(self._child_ended, index))
        child = self.children[index] = self._create_task(step.call, self._bindings, place)
        if child.ending is not None:
            return
        for wait_for in step.wait_fors:
            if isinstance(wait_for.event, Pattern):
                child.on_signal = partial(self._hear, index)
            else:
                action = partial(self._take, index, wait_for)
                child.triggers.append(
                    runtime.agenda.when(self._watcher, wait_for.event, self._bindings, action)
                )
        try:
            if step.timeout:
                child.set_deadline(step.timeout, self._bindings, partial(child.stop, failed("timeout")))
        except LimitError as error:
            self._run_away(error)
        runtime.agenda.soon(child.begin)

    def _hear(self, index: int, signal: Fact) -> bool:
        inquiry = self._owner.runtime.inquiry
        inquiry.allow()
        for wait_for in self._net[index].wait_fors:
            event = wait_for.event
            try:
                found = event.unify(inquiry, signal, self._bindings) if isinstance(event, Pattern) else None
            except LimitError as error:
                self._run_away(error)
                return True
            if found is not None:
                self._take(index, wait_for, found)
                return True
        return False

    def _take(self, index: int, wait_for: WaitFor, found: Bindings) -> None:
        if wait_for.target == TERMINATE:
            self.stop(failed(wait_for.reason))
            return
        self._bindings = self._bindings | found
        self._stopping[index] = wait_for.target
        self.children[index].stop(Ending("stopped", wait_for.reason))

    def _cut(self, index: int, why: str) -> None:
        child = self.children.get(index)
        if child is None:
            self._needless.add(index)
        elif child.ending is None:
            self._stopping[index] = PROCEED
            child.stop(Ending("stopped", why))
        elif not child.is_over:
            self._stopping.setdefault(index, TERMINATE)  # ending by itself: wait, and let its outcome stand

    def _child_ended(self, index: int, child: Task, ending: Ending) -> None:
        del self.children[index]
        if self._ending is not None:
            if not self.children:
                self._on_end(self._ending)
            return
        target = self._stopping.pop(index, TERMINATE)
        if target == TERMINATE:
            target = PROCEED if ending.succeeded else self._recover(index, ending.reason)
        if target == TERMINATE:
            self.stop(failed(ending.reason))
            return
        if target == PROCEED:
            self._complete(index)
        else:
            self._branch(index, target)
        self._advance()

    def _recover(self, index: int, reason: str) -> int:
        for on_fail in self._net[index].on_fails:
            if on_fail.reason in (None, reason):
                if on_fail.variable:
                    self._bindings = self._bindings | {on_fail.variable: reason}
                return on_fail.target
        return TERMINATE

    def _complete(self, index: int) -> None:
        step, runtime = self._net[index], self._owner.runtime
        for other, condition in step.protections:
            if self._status[other] != _PENDING:
                continue
            violated = partial(self.stop, failed("protection-violated"))
            try:
                holds = condition.first(runtime.inquiry, self._bindings) is not None
            except LimitError as error:
                self._run_away(error)
                return
            if not holds:
                violated()
                return
            watch = runtime.agenda.unless(self._watcher, condition, self._bindings, violated)
            self._protections.setdefault(other, []).append(watch)
        self._reached.update(step.successors)
        self._settle([index])

    def _branch(self, index: int, target: int) -> None:
        if self._status[target] == _PENDING:
            self._make_ready(target)
        skipped = [each for each in self._net[index].targets[target] if self._status[each] == _PENDING]
        self._settle([index, *skipped])

    def _settle(self, indexes: list[int]) -> None:
        """Pass on that steps are over. Those that nothing can lead to any more are skipped in their turn."""
        for index in indexes:
            self._status[index] = _SETTLED
        for index in indexes:  # grows as steps are skipped
            step = self._net[index]
            self._drop_protections(index)
            for other in step.stops_at_end:
                self._cut(other, f"until-end {step.label}")
            for other in step.successors:
                self._predecessors_left[other] -= 1
            for other in step.targets:
                self._sources_left[other] -= 1
            for other in (*step.successors, *step.targets):
                if self._status[other] != _PENDING:
                    continue
                is_branch = self._net[other].is_branch
                if not is_branch and self._predecessors_left[other]:
                    continue
                if not is_branch and other in self._reached:
                    self._make_ready(other)
                elif not self._sources_left[other]:
                    self._status[other] = _SETTLED
                    indexes.append(other)

    def _drop_protections(self, index: int) -> None:
        for watch in self._protections.pop(index, ()):
            watch.cancel()
