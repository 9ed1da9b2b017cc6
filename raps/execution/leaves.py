"""The tasks that have no children: skills and built-in steps."""

from memory import Fact, Value
from raps.execution.task import SUCCEEDED, Task, failed
from raps.printer import show
from raps.protocol import SkillDeclaration


class SkillTask(Task):
    """The arbiter enables and disables its skill."""

    declaration: SkillDeclaration
    arguments: dict[str, Value]
    _last_signal: Fact | None = None

    def hear(self, signal: Fact) -> None:
        """The nearest step that waits for the signal takes it: this one, or one that it is part of."""
        if signal != self._last_signal:
            self._last_signal = signal
            self.trace("signal", signal=show(signal))
        for task in self.lineage():
            if task.on_signal and task.on_signal(signal):
                return

    def _begin(self) -> None:
        self.declaration = self.runtime.host.declarations[self.call.callee.name]
        self.arguments = {}
        for (parameter, _, _), value in zip(self.call.arguments, self._values, strict=True):
            try:
                self.arguments[parameter.name] = parameter.convert(value)
            except ValueError:
                self.refuse(f"expected {parameter.expects} for {parameter.name}, not {show(value)}")
                return
        self.runtime.arbiter.request(self)

    def _give_way(self) -> None:
        self.runtime.arbiter.withdraw(self)

    def _carry_on(self) -> None:
        self.runtime.arbiter.request(self)


class BuiltInTask(Task):
    def _begin(self) -> None:
        name, notes, now_s = self.call.callee.name, self.runtime.host.notes, self.runtime.agenda.now_s
        if name == "wait":
            if self._values:
                self.set_deadline(lambda _: self._values[0], {}, self._succeed)
        elif name == "fail":
            reason = self._values[0]
            self.stop(failed(reason.casefold() if isinstance(reason, str) else show(reason)))
        else:
            (notes.remember if name == "remember" else notes.forget)(self._values[0], now_s)
            self._succeed()

    def _succeed(self) -> None:
        self.stop(SUCCEEDED)
