"""What the robot knew and was doing at a moment, rebuilt from a log's outputs with no controller."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple

from raps.printer import show
from raps.trace import TaskNode, TaskTree, TraceEvent
from robot_app.control.cycle import OperatorEvent
from robot_app.control.holds import Holds
from robot_app.session.log import format as fmt

_NODE_FIELDS = {field.name for field in fields(TaskNode)}
_EVENT_WORDS = {
    "pause": "paused",
    "resume": "resumed",
    "emergency-stop": "emergency stop",
    "stop": "told to stop",
    "skip": "the judge skipped the question",
    "hand-back": "the operator hands the wheels back",
    "breakpoints": "breakpoints changed",
}
_ORDER_WORDS = {
    "task": "the operator gives the task",
    "fact": "the operator tells it",
    "forget": "the operator has it forget",
    "answer": "the operator answers:",
}
_STREAMS = ("drive", "input")  # they come ten times a second, which would drown the story


class HeldFact(NamedTuple):
    fact: Any
    owner: str
    since_s: float

    @property
    def predicate(self) -> str:
        return str(self.fact[0]) if isinstance(self.fact, list) and self.fact else ""


class Happening(NamedTuple):
    """One line of a session's story."""

    time_s: float
    kind: str  # a trace event's, or `operator` or `ending`
    depth: int
    text: str
    failed: bool = False
    calls: tuple[str, ...] = ()  # of its task, and then of that task's ancestors


class State:
    def __init__(self) -> None:
        self.time_s = 0.0
        self.tree = TaskTree()
        self.facts: dict[tuple[str, bytes], HeldFact] = {}
        self.holds = Holds()

    def copy(self) -> "State":
        twin = State()
        twin.time_s, twin.tree, twin.facts = self.time_s, copy.deepcopy(self.tree), dict(self.facts)
        twin.holds = copy.copy(self.holds)
        return twin

    def advance(self, inputs: fmt.Input, output: fmt.Output) -> list[Happening]:
        """Applies one cycle, and tells what happened in it."""
        time_s = self.time_s = inputs.time_s
        for asserted, fact, owner in output.facts:
            key = owner, fmt.encode(fact)
            if asserted:
                self.facts[key] = HeldFact(fact, owner, time_s)
            else:
                self.facts.pop(key, None)
        story = [
            self._obey(OperatorEvent._make(event)) for event in inputs.events if event[0] not in _STREAMS
        ]
        for event in output.trace:
            with suppress(KeyError, TypeError, ValueError, AttributeError):  # another release's events
                story.append(self._apply(TraceEvent(time_s, *event[1:])))  # its own clock stops in a pause
        if output.ending:
            text = f"the session ends: {output.ending}" + (f": {output.reason}" if output.reason else "")
            story.append(Happening(time_s, "ending", 0, text, output.ending != "completed"))
        return story

    def lineage(self, task: int) -> Iterator[TaskNode]:
        """A task, then its ancestors."""
        while node := self.tree.nodes.get(task):
            yield node
            if node.parent >= task:  # parents are older; anything else is damage, and might be a loop
                return
            task = node.parent

    def _obey(self, event: OperatorEvent) -> Happening:
        is_free = self.holds.obey(event)
        text = describe_event(*event)
        if self.holds.refuses(event):
            text = "resume refused: it was given before the latest stop was seen"
        elif event.kind == "resume" and not is_free:
            text += f", but still held by {'the operator' if self.holds.by_operator else 'the judge'}"
        return Happening(self.time_s, "operator", 0, text)

    def _apply(self, event: TraceEvent) -> Happening:
        if event.kind == "start":
            event = event._replace(details={k: v for k, v in event.details.items() if k in _NODE_FIELDS})
            calls = (event.details["call"], *(node.call for node in self.lineage(event.details["parent"])))
        else:
            calls = tuple(node.call for node in self.lineage(event.task))
        text = self.tree.describe(event)
        self.tree.apply(event)
        details = event.details
        failed = (
            details.get("outcome") == "failed" or details.get("accepted") is False or event.kind == "error"
        )
        return Happening(self.time_s, event.kind, max(0, len(calls) - 1), text, failed, calls)


def describe_event(kind: str, details: dict[str, Any] | None) -> str:
    match kind, details:
        case "pause", {"question": {"type": type_name}}:
            return f"paused for the judge: {type_name}"
        case "resume", {"by": "judge"}:
            return "resumed by the judge"
        case "stop", {"by": who}:
            return f"told to stop by {who}"
        case "verdict", {"question": {"type": seen}, "answer": {"actual_type": actual}}:
            return f"verdict on {seen}: the judge saw {actual or 'no object'}"
        case "pause", {"breakpoint": words}:
            return f"paused at a breakpoint: {words}"
        case "task" | "fact" | "forget" | "answer", {"text": text}:
            return f"{_ORDER_WORDS[kind]} {text}"
        case "breakpoints", {"error": error} if error:
            return f"breakpoints refused: {error}"
        case "reload-refused", {"message": message}:
            return f"reload refused: {message}"
        case "reload", _:
            return "RAP files saved"
    return _EVENT_WORDS.get(kind, kind)


def describe_change(asserted: bool, fact: Any, owner: str) -> str:
    return f"{'+' if asserted else '-'} {show(fact)} by {owner}"
