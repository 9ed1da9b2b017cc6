"""Each item's story, from a log's outputs: when it was first seen, each attempt on it, and how it ended."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from config.geometry import Point
from raps.printer import show
from robot_app.session.log import format as fmt

_WORD = re.compile(r"[^\s()]+")


class Step(NamedTuple):
    time_s: float
    text: str
    failed: bool = False


@dataclass
class Story:
    id: str
    type: str
    first_at: Point
    at: Point
    steps: list[Step] = field(default_factory=list)
    attempts: int = 0
    is_on_floor: bool = False
    is_carried: bool = False
    was_picked_up: bool = False
    zone: str | None = None  # the one that it lies in, if that takes it
    excuse: str | None = None  # the latest reason for leaving it

    @property
    def is_delivered(self) -> bool:
        return self.was_picked_up and self.zone is not None

    @property
    def is_outstanding(self) -> bool:
        return self.is_carried or (self.is_on_floor and self.zone is None)

    @property
    def ending(self) -> str:
        """Where the story stands after the cycles so far."""
        if self.is_carried:
            return "in the gripper"
        if self.zone:
            return f"{'delivered to' if self.was_picked_up else 'already in'} {self.zone}"
        if self.is_on_floor:
            return self.excuse or "left on the floor"
        return f"{self.excuse}, and lost from sight" if self.excuse else "lost from sight"


class _Task(NamedTuple):
    call: str
    story: Story
    attempt: int  # its number if this task is the whole attempt, or else 0


def words_of(call: str) -> list[str]:
    return _WORD.findall(call)


def name_of(call: str) -> str:
    return "".join(words_of(call)[:1])


class Stories:
    """An attempt is an outermost task that names the item, so a user's own RAPs need no special form."""

    def __init__(self) -> None:
        self.items: dict[str, Story] = {}
        self._tasks: dict[int, _Task] = {}  # those under way within an attempt
        self._failures: dict[str, str] = {}  # the reason last told, in each item's present attempt

    def advance(self, time_s: float, output: fmt.Output) -> None:
        for asserted, fact, _ in sorted(output.facts, key=lambda change: change[0]):  # erasures first
            self._note_fact(time_s, asserted, fact)
        for _, kind, task, details in output.trace:
            if kind == "start":
                self._note_start(time_s, task, details)
            elif kind == "end" and task in self._tasks:
                self._note_end(time_s, self._tasks.pop(task), details)

    def _note_fact(self, time_s: float, asserted: bool, fact: Any) -> None:
        match fact:
            case ["litter", str(item), str(kind), float(x) | int(x), float(y) | int(y)] if asserted:
                if item not in self.items:
                    first = Step(time_s, f"first seen, as {kind} at ({x:.1f}, {y:.1f})")
                    self.items[item] = Story(item, kind, (x, y), (x, y), [first])
                story = self.items[item]
                if story.type != kind:
                    story.steps.append(Step(time_s, f"now taken for {kind}"))
                story.type, story.at, story.is_on_floor = kind, (x, y), True
            case [str(predicate), str(item), *rest] if item in self.items:
                story = self.items[item]
                if told := _apply(story, predicate, asserted, " ".join(map(show, rest))):
                    story.steps.append(Step(time_s, *told))

    def _note_start(self, time_s: float, task: int, details: dict[str, Any]) -> None:
        call, parent = details.get("call", ""), self._tasks.get(details.get("parent", 0))
        within = parent.story if parent else None
        named = [self.items[word] for word in words_of(call) if word in self.items]
        if named and within not in named and details.get("type") != "built-in":
            story = named[0]
            story.attempts += 1
            story.steps.append(Step(time_s, f"attempt {story.attempts} begins: {call}"))
            self._failures.pop(story.id, None)
            self._tasks[task] = _Task(call, story, story.attempts)
        elif within:
            self._tasks[task] = _Task(call, within, 0)

    def _note_end(self, time_s: float, task: _Task, details: dict[str, Any]) -> None:
        outcome, reason, story = details.get("outcome"), details.get("reason", ""), task.story
        if outcome == "failed" and self._failures.get(story.id) != reason:  # its parents pass the reason on
            self._failures[story.id] = reason
            story.steps.append(Step(time_s, f"{task.call} failed: {reason}", True))
        if task.attempt:
            how = f"is stopped ({reason})" if outcome == "stopped" else "ends"
            story.steps.append(Step(time_s, f"attempt {task.attempt} {how}: {story.ending}"))


def _apply(story: Story, predicate: str, asserted: bool, rest: str) -> tuple[str, bool] | None:
    """Updates the story by a fact about its item. Returns the step to tell, and whether it is a failure."""
    match predicate, asserted:
        case "litter", False:
            story.is_on_floor = False
        case "carrying", _:
            story.is_carried, story.was_picked_up = asserted, True
            return "picked up" if asserted else "out of the gripper", False
        case "in-zone", _:
            story.zone = rest if asserted else None
            return f"{'in' if asserted else 'no longer known to be in'} the zone {rest}", False
        case "slipped", True:
            return "slipped out of the grasp", True
        case "set-aside" | "gave-up", True:
            story.excuse = f"{'set aside' if predicate == 'set-aside' else 'given up'}: {rest}"
            return story.excuse, True
    return None
