"""Compares a cycle's recorded output with its new one, and says where and why they part."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec

from raps.printer import show
from raps.sources import Source
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.review.logged_setup import definitions
from robot_app.session.review.state import State, describe_change
from robot_app.session.review.stories import name_of
from robot_app.session.summary import capped

MAX_LINES = 21
REPLAY_SIDES = ("recorded", "new")

# What makes a trace event a decision. The rest (line numbers, variable names, methods that were
# tried in vain) changes with any edit to a RAP file, and not with what the robot does.
_DECISIVE_DETAIL = {"start": "call", "choice": "method", "method-end": "outcome", "end": "outcome"}
_HEAD_OF_FORM = re.compile(r"\(\s*([^\s()]+)")

_Event = tuple[float, str, int, dict[str, Any]]


class Divergence(NamedTuple):
    seconds: float
    cycle: int
    kind: str  # `decision`, `facts`, `command`, `ending` or `start`
    task: str
    parents: list[str]  # outermost first
    recorded: list[str]
    new: list[str]
    facts: list[str]  # those behind it

    def lines(self, sides: tuple[str, str] = REPLAY_SIDES) -> Iterable[str]:
        yield f"Diverged at {self.seconds:.1f} s (cycle {self.cycle}): the {self.kind} differed."
        within = f" in {' > '.join(self.parents)}" if self.parents else ""
        sections = {
            "task": [self.task + within],
            sides[0]: self.recorded,
            sides[1]: self.new,
            "facts": self.facts,
        }
        for title, entries in sections.items():
            for index, entry in enumerate(entries or ["none"]):
                yield f"  {'' if index else title + ':':<10}{entry}"


def refusal_to_start(task: str, cause: str) -> Divergence:
    """For logged RAPs or settings that today's controller does not accept."""
    return Divergence(
        0.0, 0, "start", task, [], ["started"], capped(f"refused: {cause}".splitlines(), MAX_LINES), []
    )


def differing_outputs(
    reader: LogReader, cycle: Cycle, new: fmt.Output
) -> tuple[fmt.Output, fmt.Output] | None:
    """The recorded output, and the new one as a log would give it, unless the robot does the same in both."""
    encoded = fmt.encode(new)
    if encoded == cycle.raw_output:
        return None
    outputs = reader.output(cycle), msgspec.json.decode(encoded, type=fmt.Output)
    return outputs if differing_part(*outputs) else None


def differing_part(recorded: fmt.Output, new: fmt.Output) -> str | None:
    """A decision says the most, so it comes first; any facts that led to it are shown with it."""
    if "fault" in (recorded.ending, new.ending) and recorded.ending != new.ending:
        return "ending"
    if list(map(_decision, _decisions(recorded))) != list(map(_decision, _decisions(new))):
        return "decision"
    if list(recorded.facts) != list(new.facts):
        return "facts"
    if recorded.data != new.data:
        return "command"
    return "ending" if recorded.ending != new.ending else None


def explain_divergence(
    before: State,
    cycle: int,
    inputs: fmt.Input,
    outputs: tuple[fmt.Output, fmt.Output],
    commands: Sequence[tuple[float, float] | None],
    sources: Sequence[Source],
    side_names: tuple[str, str] = REPLAY_SIDES,
) -> Divergence:
    """`before` is the state one cycle earlier. `outputs` and `commands` are the recorded, then the new."""
    recorded, new = outputs
    kind = differing_part(recorded, new) or "ending"
    changes = [[describe_change(*change) for change in output.facts] for output in outputs]
    own_changes = [_without(changes[0], changes[1]), _without(changes[1], changes[0])]
    state = before.copy()
    if kind == "decision":
        task, sides = _parting_of_decisions(state, inputs, recorded, new)
    else:
        state.advance(inputs, fmt.Output(facts=new.facts))
        one_sided = [c for c in (*recorded.facts, *new.facts) if (c in recorded.facts) != (c in new.facts)]
        owners = {owner for _, _, owner in one_sided}
        task = _task_under_way(state, owners)
        if kind == "facts":
            sides = own_changes if any(own_changes) else changes
        elif kind == "command":
            sides = [[_describe_command(*pair)] for pair in zip(outputs, commands, strict=True)]
        else:
            sides = [[": ".join(filter(None, (out.ending or "goes on", out.reason)))] for out in outputs]

    calls = [node.call for node in state.lineage(task)]
    facts = _facts_read_by(calls, state, sources)
    if kind == "decision":
        facts = [
            f"{side} only: {line}" for side, own in zip(side_names, own_changes, strict=True) for line in own
        ] + facts
    task_call = calls[0] if calls else "none"
    return Divergence(
        inputs.time_s,
        cycle,
        kind,
        task_call,
        calls[:0:-1],
        *(capped(lines, MAX_LINES) for lines in (*sides, facts)),
    )


def _decisions(output: fmt.Output) -> list[_Event]:
    return [event for event in output.trace if event[1] in _DECISIVE_DETAIL]


def _decision(event: _Event | None) -> tuple[str, int, Any] | None:
    return event and (event[1], event[2], event[3].get(_DECISIVE_DETAIL[event[1]]))


def _parting_of_decisions(
    state: State, inputs: fmt.Input, recorded: fmt.Output, new: fmt.Output
) -> tuple[int, list[list[str]]]:
    """Advances `state` to where the two part. Returns the task there, and what each side does next."""
    both = _decisions(recorded), _decisions(new)
    shared = next(i for i, (a, b) in enumerate(zip_longest(*both)) if _decision(a) != _decision(b))
    quiet = fmt.Input(inputs.time_s)
    state.advance(quiet, fmt.Output(facts=new.facts, trace=both[1][:shared]))
    sides = [
        [happening.text for happening in state.copy().advance(quiet, fmt.Output(trace=events[shared:]))]
        for events in both
    ]
    while min(map(len, sides)) > 1 and sides[0][-1] == sides[1][-1]:  # what both go on to do says nothing
        sides = [side[:-1] for side in sides]
    _, kind, task, details = (both[1][shared:] or both[0][shared:])[0]
    if kind == "start" and details.get("parent"):
        task = details["parent"]
    elif kind == "start":
        state.advance(quiet, fmt.Output(trace=[(inputs.time_s, kind, task, details)]))
    return task, [side or ["no decision"] for side in sides]


def _task_under_way(state: State, owners: set[str]) -> int:
    """The running skill that owns some of the facts in question, or else the deepest running task."""
    running = [
        (name_of(n.call) in owners, depth, n.id) for depth, n in state.tree.walk() if n.state == "running"
    ]
    return max(running)[2] if running else 0


def _facts_read_by(calls: list[str], state: State, sources: Sequence[Source]) -> list[str]:
    """The facts of each predicate named in the nearest RAP that names any in memory."""
    texts = definitions(sources)
    for name in map(name_of, calls):
        predicates = {word.casefold() for word in _HEAD_OF_FORM.findall(texts.get(name, ""))}
        if facts := [show(held.fact) for held in state.facts.values() if held.predicate in predicates]:
            return facts
    return []


def _describe_command(output: fmt.Output, command: tuple[float, float] | None) -> str:
    speeds = f"{command[0]:.3f} m/s, {command[1]:.3f} rad/s; " if command else ""
    return f"{speeds}bytes {output.data.hex(' ') or 'none'}"


def _without(lines: list[str], others: list[str]) -> list[str]:
    excluded = set(others)
    return [line for line in lines if line not in excluded]
