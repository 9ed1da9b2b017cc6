"""A `for-each` at work: it runs its steps once for each solution of its query, in turn."""

from collections import deque

from memory.inquiry import Bindings
from memory.limits import LimitError
from raps.execution.arbiter import Arbiter
from raps.execution.compound import CompoundTask
from raps.execution.nets import NetRun
from raps.execution.runtime import Runtime
from raps.execution.task import PRE_EMPTED, SUCCEEDED, Ending, Placement, TaskFactory
from raps.program import Call, Loop


class LoopTask(CompoundTask):
    """It finds the solutions when it begins. After a pre-emption it goes on from the one it had reached."""

    def __init__(
        self,
        runtime: Runtime,
        arbiter: Arbiter,
        create_task: TaskFactory,
        loop: Loop,
        call: Call,
        bindings: Bindings,
        place: Placement,
    ) -> None:
        self._loop = loop
        self._bindings = bindings
        self._bookmark = (loop, *(bindings[name] for name in loop.inputs))
        self._remaining: deque[Bindings] = deque()
        super().__init__(runtime, arbiter, create_task, call, bindings, place)

    @property
    def is_winding_down(self) -> bool:
        return self.is_suspended and self._run is not None

    def runaway(self, error: LimitError) -> Ending:
        """The RAP in which the loop is written answers for it."""
        assert self.parent is not None
        return self.parent.runaway(error)

    def _begin(self) -> None:
        for task in self.lineage():
            if task.bookmarks and self._bookmark in task.bookmarks:
                self._remaining = task.bookmarks.pop(self._bookmark)
                break
        else:
            solutions = self._loop.condition.query.solve(self.runtime.inquiry, self._bindings)
            self._remaining = deque({name: found[name] for name in self._loop.outputs} for found in solutions)
        self._carry_on()

    def _carry_on(self) -> None:
        if self._run or self.is_suspended:
            return
        if not self._remaining:
            self.stop(SUCCEEDED)
            return
        bindings = self._bindings | self._remaining[0]
        self._run = NetRun(
            self, self._create_task, self._loop.net, bindings, self.is_cleanup, self._turn_ended
        )
        self._run.begin()

    def _turn_ended(self, ending: Ending) -> None:
        self._run = None
        if ending.succeeded:
            self._remaining.popleft()
        if self.ending is not None:
            self._end()
        elif ending.outcome == "failed":
            self.stop(ending)
        else:
            self._carry_on()

    def _give_way(self) -> None:
        if self._run:
            self._run.stop(PRE_EMPTED)

    def _wind_down(self) -> None:
        assert self.ending is not None
        if self.ending == PRE_EMPTED and self._remaining:
            self._leave_bookmark()
        if self._run:
            self._run.stop(Ending("stopped", self.ending.reason))
        else:
            self._end()

    def _leave_bookmark(self) -> None:
        """The task that was suspended outlives this one, and will start the loop again."""
        *_, suspended = (task for task in self.lineage() if task is self or task.is_suspended)
        suspended.bookmarks = (suspended.bookmarks or {}) | {self._bookmark: self._remaining}
