"""A log in words: its whole story, or one moment of it."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby

from config.errors import InputError
from raps.printer import show
from raps.trace import TaskNode
from robot_app.session.log.reader import LogReader
from robot_app.session.review.state import Happening, State

RECENT_HAPPENINGS = 15
END_SLACK_S = 1.0  # a report's `mission_seconds`, rounded up, still names the last moment


def timeline(reader: LogReader) -> Iterator[str]:
    yield _heading(reader)
    state = State()
    for cycle in reader.cycles():
        for happening in state.advance(cycle.input, reader.output(cycle)):
            yield from _story_lines(happening)
    if reader.truncated:
        yield f"The log is truncated after {state.time_s:.1f} s."
    closing = reader.closing
    if closing and closing.report.get("outcome") == "fault":
        yield f"The fault: {closing.report.get('reason')}"
        yield from closing.traceback.splitlines()


def moment(reader: LogReader, at_s: float) -> Iterator[str]:
    state, recent = State(), deque[Happening](maxlen=RECENT_HAPPENINGS)
    for cycle in reader.cycles():
        if cycle.number and cycle.input.time_s > at_s + 1e-6:
            break
        recent += state.advance(cycle.input, reader.output(cycle))
    else:
        if not at_s <= state.time_s + END_SLACK_S:
            raise InputError(f"{reader.path}: --at {at_s:g} is past the log's end at {state.time_s:.1f} s")
    yield _heading(reader)
    yield f"\nTasks at {state.time_s:.1f} s"
    for depth, node in state.tree.walk():
        yield from ("  " * (depth + 1) + line for line in _task_lines(node))
    if not state.tree.roots:
        yield "  none"
    yield "\nJust before"
    for happening in recent:
        yield from _story_lines(happening)
    yield f"\nMemory ({len(state.facts)} facts)"
    by_owner = sorted(state.facts.values(), key=lambda held: held.owner)
    for owner, facts in groupby(by_owner, key=lambda held: held.owner):
        yield f"  {owner}"
        yield from (f"    {show(held.fact):<56} since {held.since_s:.1f} s" for held in facts)


def _heading(reader: LogReader) -> str:
    preamble = reader.preamble
    mission = preamble.mission
    return (
        f"{mission.get('task')} from {mission.get('source')}, "
        f"robot {preamble.robot}, seed {preamble.seed}, started {preamble.started}"
    )


def _story_lines(happening: Happening) -> Iterator[str]:
    indent = "  " * happening.depth
    first, *rejections = happening.text.split("; not ") if happening.kind == "choice" else [happening.text]
    yield f"{happening.time_s:8.1f} s  {indent}{first}"
    yield from (f"{'':12}{indent}  rejected {rejection}" for rejection in rejections)


def _task_lines(node: TaskNode) -> Iterator[str]:
    label = f"{node.label}: " if node.label else ""
    why = f": {node.why}" if node.why else ""
    yield f"{label}{node.call}  [{node.state}{why}; since {node.started_s:.1f} s]"
    if node.method:
        yield f"  | chose {node.method} at {node.chosen_s:.1f} s ({node.source})"
        if node.bindings:
            yield "  | with " + ", ".join(f"{name} = {value}" for name, value in node.bindings.items())
    yield from (f"  | rejected {method}: {clause}" for method, clause in node.rejected)
