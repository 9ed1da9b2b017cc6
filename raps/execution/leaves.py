"""The tasks that have no children: skills and built-in steps."""

from memory import Fact, Value
from memory.inquiry import Bindings
from memory.limits import size_of
from raps.execution.arbiter import Arbiter
from raps.execution.runtime import Runtime
from raps.execution.task import SUCCEEDED, Placement, Task, failed
from raps.language.terms import Constant
from raps.printer import show
from raps.program import Call
from raps.protocol import Notes, SkillDeclaration

_WORK_PER_NOTED_VALUE = 4


class SkillTask(Task):
    """The arbiter enables and disables its skill."""

    def __init__(
        self,
        runtime: Runtime,
        arbiter: Arbiter,
        declaration: SkillDeclaration,
        call: Call,
        bindings: Bindings,
        place: Placement,
    ) -> None:
        self._arbiter = arbiter
        self._declaration = declaration
        self._arguments: dict[str, Value] = {}
        super().__init__(runtime, call, bindings, place)
        arbiter.make_way(self, declaration)

    def _begin(self) -> None:
        for argument, value in zip(self.call.arguments, self._values, strict=True):
            parameter = argument.parameter
            try:
                self._arguments[parameter.name] = parameter.convert(value)
            except ValueError:
                self.refuse(f"expected {parameter.expects} for {parameter.name}, not {show(value)}")
                return
        self._arbiter.require_room()
        self._carry_on()

    def _give_way(self) -> None:
        self._arbiter.withdraw(self, self._declaration)

    def _carry_on(self) -> None:
        self._arbiter.request(self, self._declaration, self._arguments)

    def _drop_claims(self) -> None:
        self._arbiter.drop_claims(self)


class BuiltInTask(Task):
    def __init__(
        self, runtime: Runtime, notes: Notes, call: Call, bindings: Bindings, place: Placement
    ) -> None:
        self._notes = notes
        super().__init__(runtime, call, bindings, place)

    def _begin(self) -> None:
        name = self.call.callee.name
        if name in ("wait", "the-task"):  # where there is no task, as in a test, it never ends
            if self._values:
                self.set_deadline(Constant(self._values[0]), {}, self._succeed)
        elif name == "say":
            words = (each if isinstance(each, str) else show(each) for each in self._values)
            self.trace("say", message=" ".join(words))
            self._succeed()
        elif name == "fail":
            reason = self._values[0]
            self.stop(failed(reason.casefold() if isinstance(reason, str) else show(reason)))
        else:
            self._change_notes(name, self._values[0])

    def _change_notes(self, name: str, fact: Fact) -> None:
        inquiry = self.runtime.inquiry
        touched = len(inquiry.memory.candidates_for(fact)) if name == "forget" else 1
        inquiry.note(_WORK_PER_NOTED_VALUE * size_of(fact) * touched)
        (self._notes.remember if name == "remember" else self._notes.forget)(fact, inquiry.now_s)
        self._succeed()

    def _succeed(self) -> None:
        self.stop(SUCCEEDED)
