"""Pauses the robot when its RAPs do something that the operator wants to look at."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import msgspec

from config.errors import suggest
from memory.inquiry import Inquiry
from memory.limits import LimitError
from raps.errors import RapError
from raps.program import Condition
from raps.trace import TaskTree, TraceEvent
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.control.holds import Holds
from robot_app.control.queries import read_query
from robot_app.session.operators.base import QueuingOperator

if TYPE_CHECKING:
    from robot_app.control.controller import Controller

MAX_BREAKPOINTS = 50


class Breakpoint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The text is a query, or the name of a RAP or skill, of a method, or of a reason. Blank, it fits any."""

    on: Literal["start", "method", "fail", "query"]
    text: str = ""


class Breakpoints(QueuingOperator):
    """A hit is logged as a `pause` in the next cycle, before any skill or RAP has gone further."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._set: Sequence[Breakpoint] = ()
        self._queries: dict[str, Condition] = {}
        self._holding: set[str] = set()  # the queries that held after the last cycle
        self._is_stepping = False
        self._holds, self._tree = Holds(), TaskTree()

    def replace(self, breakpoints: Sequence[Breakpoint]) -> None:
        """If one is faulty, the old ones stay. The logged event says which are set, and what was wrong."""
        try:
            self._queries = self._checked(breakpoints)
            self._set, error = tuple(breakpoints), ""
        except RapError as refusal:
            error = str(refusal)
        details = {"set": msgspec.to_builtins(list(self._set)), "error": error}
        self._pending.append(OperatorEvent("breakpoints", details))

    def step(self, stops: int) -> None:
        """Runs on to the next choice of method. `stops` is how many stops the operator had seen."""
        if self._holds.by_operator != "emergency-stop" and stops == self._holds.stops:
            self._is_stepping = True
            self._pending.append(OperatorEvent("resume", {"stops": stops}))

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        for event in inputs.events:
            self._holds.obey(event)
        hits = [*self._hits_in(output.trace), *self._queries_come_true()]
        if hits and not self._holds.is_ending:
            self._pending.append(OperatorEvent("pause", {"breakpoint": hits[0]}))
        if hits or self._holds.by_operator:
            self._is_stepping = False

    def _checked(self, breakpoints: Sequence[Breakpoint]) -> dict[str, Condition]:
        if len(breakpoints) > MAX_BREAKPOINTS:
            raise RapError(f"there may be at most {MAX_BREAKPOINTS} breakpoints")
        program = self._controller.program
        names = {
            "start": [*program.raps, *program.skills],
            "method": [*program.raps, *(each.name for rap in program.raps.values() for each in rap.methods)],
        }
        for each in breakpoints:
            if each.on in names and (name := _name(each.text)) and name not in names[each.on]:
                what = "RAP or skill" if each.on == "start" else "RAP or method"
                raise RapError(f"there is no {what} {name[:60]!r}; {suggest(name[:60], names[each.on])}")
        return {
            each.text: read_query(each.text, program.predicates) for each in breakpoints if each.on == "query"
        }

    def _hits_in(self, trace: Sequence[TraceEvent]) -> Iterator[str]:
        for event in trace:
            if (self._set or self._is_stepping) and self._is_hit(event):
                yield self._tree.describe(event)
            self._tree.apply(event)

    def _is_hit(self, event: TraceEvent) -> bool:
        node = self._tree.nodes.get(event.task)
        task = _name(node.call) if node else ""
        match event.kind, event.details:
            case "start", {"call": call, "type": "rap" | "skill"}:
                on, names = "start", [_name(call)]
            case "choice", _ if self._is_stepping:
                return True
            case "choice", {"method": str(method)}:
                on, names = "method", [task, method]
            case "end", {"outcome": "failed", "reason": reason}:
                on, names = "fail", [task, reason]
            case _:
                return False
        return any(each.on == on and _name(each.text) in ("", *names) for each in self._set)

    def _queries_come_true(self) -> list[str]:
        held, self._holding, hits = self._holding, set(), []
        inquiry = Inquiry(self._controller.memory, self._controller.world.clock_s)
        for text, condition in self._queries.items():
            try:
                found = condition.first(inquiry, {})
                words = None if found is None else f"{condition.text(inquiry, found)} holds"
            except LimitError as error:
                words = f"{text} cannot be tested: {error}"
            if words:
                self._holding.add(text)
                hits += [words] * (text not in held)
        return hits


def _name(call: str) -> str:
    """Both `(Go-To 1 2)` and `go-to` name go-to."""
    return "".join(call.replace("(", " ").replace(")", " ").casefold().split()[:1])
