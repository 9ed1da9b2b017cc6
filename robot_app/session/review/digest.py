"""What a whole log comes to: its items, its failures, and where its time went."""

from collections import Counter, defaultdict
from typing import NamedTuple

from raps.sources import SHIPPED_PREFIX
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.operators.progress import current_step
from robot_app.session.review.state import State
from robot_app.session.review.stories import Stories, name_of

_HOLDS = {"pause": "paused", "emergency-stop": "emergency stop"}
_IDLE = "no task"


class Failure(NamedTuple):
    task: str  # the name of a RAP or skill
    reason: str

    def __str__(self) -> str:
        return f"{self.task}: {self.reason}"


class Digest:
    """A failure is counted where it arose, and not again for each task that passes its reason on."""

    def __init__(self, reader: LogReader) -> None:
        self.stories = Stories()
        self.failures: dict[Failure, list[float]] = {}  # when each happened
        self.seconds_in = defaultdict[str, float](float)  # by the name of the step under way
        self.seconds_limited = defaultdict[str, float](float)  # by the governor's reason
        self.own_methods = Counter[tuple[str, str]]()  # the user's that were chosen, by RAP and method
        self.end_s = 0.0
        self._passed_up: set[tuple[int, str]] = set()  # a task, and a reason for which its child failed
        state, step = State(), _IDLE
        for cycle in reader.cycles():
            time_s, output, seen = cycle.input.time_s, reader.output(cycle), reader.telemetry(cycle)
            self.seconds_in[_HOLDS.get(state.holds.reason or "", step)] += time_s - self.end_s
            if seen and seen.held_by and not state.holds.reason:
                self.seconds_limited[seen.held_by] += time_s - self.end_s
            self.end_s = time_s
            self.stories.advance(time_s, output)
            if output.trace or cycle.input.events:
                self._note_decisions(state, output)
                state.advance(cycle.input, fmt.Output(trace=output.trace))
                step = name_of(node.call) if (node := current_step(state.tree)) else _IDLE

    def _note_decisions(self, before: State, output: fmt.Output) -> None:
        begun: dict[int, tuple[int, str]] = {}
        for _, kind, task, details in output.trace:
            node = before.tree.nodes.get(task)
            parent, call = (node.parent, node.call) if node else begun.get(task, (0, ""))
            match kind, details:
                case "start", {"parent": parent, "call": call}:
                    begun[task] = parent, call
                case "choice", {"method": str(method), "source": str(source)} if not source.startswith(
                    SHIPPED_PREFIX
                ):
                    self.own_methods[name_of(call), method] += 1
                # The built-in `fail` speaks for the RAP that calls it.
                case "end", {"outcome": "failed", "reason": str(reason)} if name_of(call) != "fail":
                    if (task, reason) not in self._passed_up:
                        self.failures.setdefault(Failure(name_of(call), reason), []).append(self.end_s)
                    self._passed_up.add((parent, reason))
