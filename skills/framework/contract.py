"""What a skill is: a short typed class that the runner steps once a cycle."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from skills.framework.notes import Notes

if TYPE_CHECKING:
    from memory import Fact, Memory, Value


class Outcome(NamedTuple):
    succeeded: bool
    reason: str = ""


class Skill:
    """Subclass it, declare what it needs, and write `step`.

    `class TurnBy(Skill)` is called `turn-by` in RAPs. Its annotated attributes are its parameters, given
    in order or by keyword: `stop_short: float = 0.0` is `:stop-short`. They may be str, float, int, bool,
    a Literal, `tuple[X, ...]` or a union of these and None. Names that start with `_` are not parameters.
    Each activation gets a fresh instance.
    """

    resources: ClassVar[tuple[str, ...]] = ()  # what it drives: "base", "gripper", "head", or your own
    signals: ClassVar[tuple[str, ...]] = ()  # templates such as "(lost-target)"
    predicates: ClassVar[tuple[str, ...]] = ()  # templates such as "(litter ?id ?type ?x ?y)"
    fails_with: ClassVar[tuple[str, ...] | None] = None  # all its reasons, or None if undeclared
    always_on: ClassVar[bool] = False  # runs for the whole mission; RAPs cannot call it
    rolling_start: ClassVar[bool] = False  # it copes with a base that the last skill left moving

    def __init__(self, robot: Any, memory: Memory, now_s: float = 0.0, /, **arguments: Value) -> None:
        self.robot = robot
        self.memory = memory
        self.now_s = now_s
        self.outside: list[Any] = []  # the outside input that has come since its last step
        self._pending_facts: list[Fact] = []
        self._pending_signals: list[Fact] = []
        self._keeps_facts = False
        vars(self).update(arguments)

    @classmethod
    def prepare(cls) -> None:
        """Slow set-up, such as compiling. Called before the robot moves, if the task can reach this skill."""

    @classmethod
    def poll_outside(cls) -> Any:
        """Read a sensor or a socket, without waiting. Return JSON data, or None if nothing is new.

        It is called in every cycle of a live run, and never in a replay. What it returns is logged, and the
        skill finds it in `self.outside`, if it is enabled.
        """

    def start(self) -> None:
        """Called once, just before the first step."""

    def step(self) -> Outcome | None:
        """Called each cycle. Return None to go on, or `self.succeed()` or `self.fail(reason)` to end."""
        raise NotImplementedError(f"{type(self).__name__} has no step method")

    def stop(self) -> None:
        """Called exactly once, however the skill ends. The runner then brings its resources to rest."""

    def succeed(self) -> Outcome:
        return Outcome(True)

    def fail(self, reason: str) -> Outcome:
        """`reason` is a symbol that RAPs can branch on with `on-fail`."""
        return Outcome(False, reason.casefold())

    def assert_fact(self, predicate: str, *values: Value) -> None:
        """What one step asserts replaces all that the step before it asserted."""
        self._pending_facts.append((predicate, *values))

    def keep_facts(self) -> None:
        """Nothing is new in this cycle: leave the facts of the last step standing."""
        self._keeps_facts = True

    def signal(self, name: str, *values: Value) -> None:
        """Tell the RAP that enabled this skill of an event, which it may `wait-for`."""
        self._pending_signals.append((name, *values))

    def remember(self, predicate: str, *values: Value) -> None:
        """Keep a note, as a RAP's `remember` does: a fact that outlasts this skill."""
        Notes(self.memory).remember((predicate, *values), self.now_s)

    def forget(self, predicate: str, *values: Value) -> None:
        """Erase the notes that fit. None stands for any value."""
        Notes(self.memory).forget((predicate, *values), self.now_s)
