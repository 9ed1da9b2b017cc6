"""What the executor did and why, as plain data from which its task tree can be rebuilt.

| kind         | details                                                                              |
|--------------|--------------------------------------------------------------------------------------|
| `start`      | parent (0 for a root), label, call, type (`rap`, `skill` or `built-in`), priority    |
| `state`      | state (`running`, `sleeping`, `waiting`, `suspended` or `stopping`), why             |
| `choice`     | method (None if none applies), source, bindings {variable: text}, rejected [[method, why]] |
| `method-end` | method, outcome (`succeeded`, `failed` or `stopped`), reason                         |
| `end`        | outcome, reason                                                                      |
| `signal`     | signal                                                                               |
| `say`        | message                                                                              |
| `error`      | message; task is 0 if it belongs to none                                             |
| `reload`     | accepted, message; task is 0                                                         |

The executor's user may add events of other kinds, which have a message and the task 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class TraceEvent(NamedTuple):
    time_s: float
    kind: str
    task: int
    details: dict[str, Any]


@dataclass
class TaskNode:
    id: int
    parent: int
    label: str
    call: str
    type: str
    priority: float
    started_s: float
    state: str = "running"
    why: str = ""  # what it sleeps or waits for
    method: str | None = None  # the one under way; the fields below describe the latest choice
    chosen_s: float | None = None
    source: str = ""
    bindings: dict[str, str] = field(default_factory=dict)
    rejected: list[list[str]] = field(default_factory=list)
    children: list[TaskNode] = field(default_factory=list)


class TaskTree:
    """The tasks that are alive after the events applied so far."""

    def __init__(self, events: Iterable[TraceEvent] = ()) -> None:
        self.roots: list[TaskNode] = []
        self.nodes: dict[int, TaskNode] = {}
        for event in events:
            self.apply(event)

    def apply(self, event: TraceEvent) -> None:
        time_s, kind, task, details = event
        if kind == "start":
            self.nodes[task] = TaskNode(id=task, started_s=time_s, **details)
            self._siblings(self.nodes[task]).append(self.nodes[task])
        node = self.nodes.get(task)
        if node is None:
            return
        if kind == "state":
            node.state, node.why = details["state"], details["why"]
        elif kind == "choice":
            node.state, node.why, node.chosen_s = "running", "", time_s
            node.method, node.source = details["method"], details["source"]
            node.bindings, node.rejected = details["bindings"], details["rejected"]
        elif kind == "method-end":
            node.method = None
        elif kind == "end":
            self._siblings(node).remove(self.nodes.pop(task))

    def walk(self) -> Iterator[tuple[int, TaskNode]]:
        """Each task with its depth, parents first."""
        pending = [(0, root) for root in reversed(self.roots)]
        while pending:
            depth, node = pending.pop()
            yield depth, node
            pending += [(depth + 1, child) for child in reversed(node.children)]

    def describe(self, event: TraceEvent) -> str:
        """An event in words. Call it before `apply`, which forgets a task that has ended."""
        _, kind, task, details = event
        call = self.nodes[task].call if task in self.nodes else ""
        if kind == "start":
            return f"{details['call']} starts"
        if kind == "state":
            return f"{call} is {details['state']}{_suffix(details['why'])}"
        if kind == "choice":
            choice = f"chooses {details['method']}" if details["method"] else "has no method"
            bindings = ", ".join(f"{name} = {value}" for name, value in details["bindings"].items())
            rejections = "".join(f"; not {method}: {why}" for method, why in details["rejected"])
            return f"{call} {choice}{_suffix(bindings)}{rejections}"
        if kind == "method-end":
            return f"{call} method {details['method']} {details['outcome']}{_suffix(details['reason'])}"
        if kind == "end":
            return f"{call} {details['outcome']}{_suffix(details['reason'])}"
        if kind == "signal":
            return f"{call} signals {details['signal']}"
        if kind == "reload":
            return f"reload {'accepted' if details['accepted'] else 'refused'}{_suffix(details['message'])}"
        if kind == "error":
            return f"{call} error: {details['message']}".lstrip()
        return f"{'says: ' if kind == 'say' else ''}{details['message']}"

    def _siblings(self, node: TaskNode) -> list[TaskNode]:
        return self.nodes[node.parent].children if node.parent in self.nodes else self.roots


def _suffix(text: str) -> str:
    return f": {text}" if text else ""
