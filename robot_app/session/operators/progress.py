"""Tells the terminal how a mission is going: a status line that updates, or plain lines when piped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from config.geometry import COVERAGE_CELL_M
from raps.printer import show
from raps.trace import TaskNode, TaskTree
from robot_app.control.cycle import CycleInput, CycleOutput
from robot_app.session.operators.base import Operator
from robot_app.session.terminal import StatusLine, clock_text

if TYPE_CHECKING:
    from robot_app.control.account import Account
    from robot_app.session.operators.typist import Typist


class Progress(Operator):
    def __init__(self, status: StatusLine, account: Account, typist: Typist | None = None) -> None:
        self._status, self._account, self._typist = status, account, typist
        self._incidents: list[str] = []
        self._tree = TaskTree()
        self._cells_seen = 0

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        time_s = inputs.senses.time_s
        self._cells_seen += len(output.telemetry.newly_covered)
        for asserted, fact, _ in output.fact_changes:
            if fact[0] == "holding":
                self._say(time_s, f"{'picked up' if asserted else 'let go of'} {show(fact[-1])}")
        before, self._incidents = self._incidents, self._account.incidents.ongoing
        for incident in self._incidents:
            if incident not in before:
                self._say(time_s, incident)
        for event in output.trace:
            if event.kind in ("reload", "error", "say", "ask", "answer", "order"):
                self._say(time_s, self._tree.describe(event))
            self._tree.apply(event)
        if not (self._typist and self._typist.is_awaited):
            self._status.update(time_s, self._describe)

    def _say(self, time_s: float, text: str) -> None:
        self._status.say(f"{clock_text(time_s)}  {text}")

    def _describe(self) -> str:
        seen_m2, step = self._cells_seen * COVERAGE_CELL_M**2, current_step(self._tree)
        if (mapped_m2 := self._account.mapped_m2()) is None:
            done = f"{len(self._account.delivered())} delivered, {seen_m2:.0f} m2 seen"
        else:
            done = f"{mapped_m2:.0f} m2 mapped"
        return f"{done}  {step.call if step else ''}"


def current_step(tree: TaskTree) -> TaskNode | None:
    """Finds the deepest step of the work, and not what the root runs in the background."""
    running = [(node.priority >= 0, depth, node.id) for depth, node in tree.walk() if node.state == "running"]
    return tree.nodes[max(running)[-1]] if running else None
