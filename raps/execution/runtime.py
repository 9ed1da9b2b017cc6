"""What the tasks of one executor share."""

from collections.abc import Set

from memory import Memory
from memory.queries import Bindings
from raps.execution.agenda import Agenda
from raps.execution.arbiter import Arbiter
from raps.execution.failures import Failures
from raps.execution.leaves import BuiltInTask, SkillTask
from raps.execution.rap_task import RapTask
from raps.execution.task import Placement, Task
from raps.program import Call, Program, Rap
from raps.protocol import SkillHost
from raps.trace import TraceEvent


class Runtime:
    def __init__(self, program: Program, host: SkillHost, memory: Memory, stand_ins: Set[str]) -> None:
        self.program = program
        self.host = host
        self.memory = memory
        self.agenda = Agenda(memory)
        self.arbiter = Arbiter(host, self.agenda)
        self.failures = Failures()
        self.events: list[TraceEvent] = []
        self.task_count = 0
        self._stand_ins = stand_ins
        self._last_id = 0

    def create_task(self, call: Call, bindings: Bindings, place: Placement) -> Task:
        callee = call.callee
        if isinstance(callee, Rap) and not (place.parent and callee.name in self._stand_ins):
            return RapTask(self, callee, call, bindings, place)
        return (BuiltInTask if call.type == "built-in" else SkillTask)(self, call, bindings, place)

    def admit(self) -> int:
        """The id of a new task."""
        self.task_count += 1
        self._last_id += 1
        return self._last_id

    def dismiss(self, task: Task) -> None:
        self.task_count -= 1
        self.arbiter.drop_claims(task)
