"""What a RAP and a loop have in common: each does its work by running a task net."""

from collections.abc import Iterable

from memory.inquiry import Bindings
from raps.execution.arbiter import Arbiter
from raps.execution.nets import NetRun
from raps.execution.runtime import Runtime
from raps.execution.task import Placement, Task, TaskFactory
from raps.program import Call


class CompoundTask(Task):
    def __init__(
        self,
        runtime: Runtime,
        arbiter: Arbiter,
        create_task: TaskFactory,
        call: Call,
        bindings: Bindings,
        place: Placement,
        priority: float | None = None,
    ) -> None:
        self._arbiter, self._create_task = arbiter, create_task
        self._run: NetRun | None = None
        super().__init__(runtime, call, bindings, place, priority)

    def children(self) -> Iterable[Task]:
        return self._run.children.values() if self._run else ()

    def _drop_claims(self) -> None:
        self._arbiter.drop_claims(self)
