"""Runs skills through their life cycle: enabled, stepped each cycle, stopped once, brought to rest."""

import traceback
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Protocol

from memory import Fact, Memory, Value
from memory.facts import to_value
from skills.framework.contract import Outcome, Skill
from skills.framework.declaration import Declaration, declare
from skills.framework.loading import prepare
from skills.framework.notes import Notes

# The skill, then "signal" and the signal, "succeeded" or "failed" and the reason, or "raised" and a message.
Report = tuple[str, str, Value]

RAISED = Outcome(False, "skill-error")
MOST_INPUTS = 1000  # that wait for one skill while the robot is held; the oldest are dropped


class Equipment(Protocol):
    def grant(self, resources: Collection[str]) -> Any:
        """What a skill that has declared these resources gets as `self.robot`."""

    def release(self, resources: Collection[str]) -> bool:
        """Stop what a skill was driving. This is called in each cycle until it says that all is at rest."""


class _Activation:
    __slots__ = ("declaration", "facts", "outside", "skill")

    def __init__(self, declaration: Declaration, skill: Skill) -> None:
        self.declaration = declaration
        self.skill = skill
        self.facts: list[Fact] = []
        self.outside: deque[Any] | None = None  # for its next step; None if it has never had any


class SkillRunner:
    """Call `step` once a cycle, before the executor's tick. A later class replaces one of the same name."""

    def __init__(self, skill_classes: Iterable[type[Skill]], equipment: Equipment, memory: Memory) -> None:
        self.declarations = {each.name: each for each in map(declare, skill_classes)}
        self.notes = Notes(memory)
        self.fault: str | None = None  # set when an always-on skill fails: the mission cannot go on
        self._equipment = equipment
        self._memory = memory
        self._now_s = 0.0
        self._unstarted = [name for name, each in self.declarations.items() if each.always_on]
        self._running: dict[str, _Activation] = {}
        self._stopping: list[Declaration] = []
        self._reports: list[Report] = []
        self._prepared: set[str] = set()

    def prepare(self, names: Collection[str]) -> None:
        """Do the slow set-up of these skills and of the always-on ones, once each. Raises InputError."""
        for name, declaration in self.declarations.items():
            if (declaration.always_on or name in names) and name not in self._prepared:
                prepare([declaration])
                self._prepared.add(name)

    def deliver(self, name: str, value: Any) -> None:
        """Hand outside input to a skill, for its next step. It is dropped unless the skill is enabled."""
        if activation := self._running.get(name):
            activation.outside = activation.outside or deque(maxlen=MOST_INPUTS)
            activation.outside.append(deepcopy(value))  # the log has yet to be given the original

    def abort(self, name: str, message: str) -> None:
        """Fail a skill, if it is enabled, for an error that its `poll_outside` raised."""
        if activation := self._running.get(name):
            self._report(activation.declaration, message)
            self._finish(activation, RAISED)

    def step(self, now_s: float) -> None:
        """Step the always-on skills in the given order, then the enabled ones."""
        self._now_s = now_s
        if self._stopping:
            self._stopping = [each for each in self._stopping if not self._equipment.release(each.resources)]
        for activation in tuple(self._running.values()):
            self._step(activation)
        while self._unstarted:
            self.enable(self._unstarted.pop(0), {}, now_s)

    def can_enable(self, name: str) -> bool:
        """False while something that the skill needs is still coming to rest."""
        declaration = self.declarations[name]
        return _takes_over_braking(declaration) or not any(
            resource in each.resources for each in self._stopping for resource in declaration.resources
        )

    def enable(self, name: str, arguments: Mapping[str, Value], now_s: float) -> None:
        """Start a skill and take its first step at once. `arguments` are converted, and named as in RAPs."""
        self._now_s = now_s
        declaration = self.declarations[name]
        attributes = {p.attribute: arguments[p.name] for p in declaration.parameters if p.name in arguments}
        try:
            robot = self._equipment.grant(declaration.resources)
            skill = declaration.skill_class(robot, self._memory, now_s, **attributes)
        except Exception as error:
            self._report_error(declaration, error)
            self._reports.append((name, "failed", RAISED.reason))
            return
        if _takes_over_braking(declaration):
            self._stopping = [each for each in self._stopping if "base" not in each.resources]
        self._running[name] = activation = _Activation(declaration, skill)
        self._step(activation, is_first=True)

    def disable(self, name: str, now_s: float) -> None:
        """Stop a skill unless it has ended by itself, and erase its facts."""
        self._now_s = now_s
        if name in self._running:
            self._stop(self._running[name])
        self._memory.update(name, (), now_s)
        if self._reports:
            self._reports = [each for each in self._reports if each[0] != name or each[1] == "raised"]

    def drain_reports(self) -> list[Report]:
        reports, self._reports = self._reports, []
        return reports

    def _step(self, activation: _Activation, is_first: bool = False) -> None:
        skill = activation.skill
        skill.now_s = self._now_s
        if activation.outside is not None:
            skill.outside = list(activation.outside)
            activation.outside.clear()
        try:
            if is_first:
                skill.start()
            outcome = skill.step()
            if skill._pending_facts or (activation.facts and not skill._keeps_facts):
                self._publish_facts(activation)
            skill._keeps_facts = False
            if skill._pending_signals:
                self._publish_signals(activation)
            if outcome is None:
                return
            if not isinstance(outcome, Outcome):
                raise TypeError(f"step returned {outcome!r}, not None, self.succeed() or self.fail(reason)")
        except (Exception, SystemExit) as error:
            self._report_error(activation.declaration, error)
            outcome = RAISED
        self._finish(activation, outcome)

    def _publish_facts(self, activation: _Activation) -> None:
        facts, activation.skill._pending_facts = activation.skill._pending_facts, []
        if facts == activation.facts:
            self._memory.refresh(activation.declaration.name, self._now_s)
            return
        _check_declared(facts, activation.declaration.predicates, "predicates")
        activation.facts = self._memory.update(activation.declaration.name, facts, self._now_s)

    def _publish_signals(self, activation: _Activation) -> None:
        signals, activation.skill._pending_signals = activation.skill._pending_signals, []
        _check_declared(signals, activation.declaration.signals, "signals")
        self._reports += [(activation.declaration.name, "signal", to_value(signal)) for signal in signals]

    def _finish(self, activation: _Activation, outcome: Outcome) -> None:
        """The last step's facts stand until the executor has read them and disables the skill."""
        name = activation.declaration.name
        self._stop(activation)
        if activation.declaration.always_on or outcome is RAISED:
            self._memory.update(name, (), self._now_s)
        if not activation.declaration.always_on:
            self._reports.append((name, "succeeded" if outcome.succeeded else "failed", outcome.reason))
        elif not outcome.succeeded:
            self.fault = self.fault or f"skill {name} failed: {outcome.reason}"

    def _stop(self, activation: _Activation) -> None:
        declaration = activation.declaration
        del self._running[declaration.name]
        try:
            activation.skill.stop()
        except (Exception, SystemExit) as error:
            self._report_error(declaration, error)
        if declaration.resources and not self._equipment.release(declaration.resources):
            self._stopping.append(declaration)

    def _report_error(self, declaration: Declaration, error: BaseException) -> None:
        # The folder is left out so that a log replays identically from another installation.
        frames = list(traceback.walk_tb(error.__traceback__))
        own = [
            each for each in frames if each[0].f_globals.get("__name__") == declaration.skill_class.__module__
        ]
        frame, line = (own or frames)[-1]
        place = f"{Path(frame.f_code.co_filename).name}:{line}"
        self._report(declaration, f"{type(error).__name__}: {error} ({place})")

    def _report(self, declaration: Declaration, message: str) -> None:
        self._reports.append((declaration.name, "raised", message))
        if declaration.always_on:
            self.fault = self.fault or f"skill {declaration.name} raised {message}"


def _takes_over_braking(declaration: Declaration) -> bool:
    return declaration.skill_class.rolling_start and "base" in declaration.resources


def _check_declared(facts: list[Fact], templates: Mapping[str, tuple[str, ...]], attribute: str) -> None:
    for fact in facts:
        variables = templates.get(fact[0])
        if variables is None or len(variables) != len(fact) - 1:
            raise ValueError(f"{fact!r} fits none of the skill's declared {attribute}")
