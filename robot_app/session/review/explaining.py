"""A log in words: its timeline, an item's story, or one moment."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from config.errors import InputError, suggest
from raps.printer import show
from raps.trace import TaskNode
from robot_app.session.log.reader import LogReader
from robot_app.session.review.moments import ROUNDING_S, read_moment, refuse_past_the_end
from robot_app.session.review.state import Happening, State
from robot_app.session.review.stories import Story, name_of, words_of

RECENT_HAPPENINGS = 15


@dataclass(frozen=True)
class Filter:
    """What to keep of a timeline. A line must pass every test that is set."""

    failures: bool = False
    item: str | None = None  # an id, or a type
    task: str | None = None  # the name of a RAP or skill; its subtasks pass too
    from_s: float = 0.0
    to_s: float = math.inf


def timeline(reader: LogReader, wanted: Filter | None = None) -> Iterator[str]:
    wanted = wanted or Filter()
    items = {story.id for story in _stories_of(reader, wanted.item)} if wanted.item else None
    task = wanted.task and name_of(wanted.task.casefold())
    if task:
        _refuse_unknown_task(reader, task)
    yield heading(reader)
    state, has_found = State(), False
    for cycle in reader.cycles():
        if cycle.input.time_s > wanted.to_s + ROUNDING_S:
            break
        for happening in state.advance(cycle.input, reader.output(cycle)):
            if (
                happening.time_s >= wanted.from_s - ROUNDING_S
                and (not wanted.failures or (happening.failed and happening.kind != "method-end"))
                and (not task or task in map(name_of, happening.calls))
                and (not items or any(not items.isdisjoint(words_of(call)) for call in happening.calls))
            ):
                has_found = True
                yield from _story_lines(happening)
    else:
        if not (items or task):
            yield from _last_words(reader, state)
    if not has_found:
        yield "Nothing in the log fits."


def item_stories(reader: LogReader, item: str) -> Iterator[str]:
    stories = _stories_of(reader, item)
    yield heading(reader)
    for story in stories:
        yield f"\n{story.id}, {story.type}: {story.ending}"
        yield from (f"{step.time_s:8.1f} s  {step.text}" for step in story.steps)


def moment(reader: LogReader, at_s: float) -> Iterator[str]:
    refuse_past_the_end(reader, at_s)
    state, recent = State(), deque[Happening](maxlen=RECENT_HAPPENINGS)
    for cycle in reader.cycles():
        if cycle.number and cycle.input.time_s > at_s + ROUNDING_S:
            break
        recent += state.advance(cycle.input, reader.output(cycle))
    yield heading(reader)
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


def heading(reader: LogReader) -> str:
    preamble = reader.preamble
    mission = preamble.mission
    return (
        f"{mission.get('task')} from {mission.get('source')}, "
        f"robot {preamble.robot}, seed {preamble.seed}, started {preamble.started}"
    )


def _stories_of(reader: LogReader, item: str) -> list[Story]:
    known = read_moment(reader, math.inf).stories.items
    if found := [story for story in known.values() if item.casefold() in (story.id, story.type)]:
        return found
    names = [*known, *sorted({story.type for story in known.values()})]
    way_out = suggest(item, names) if names else "it found no litter"
    raise InputError(f"{reader.path}: --item {item}: the robot knew of no such item; {way_out}")


def _refuse_unknown_task(reader: LogReader, task: str) -> None:
    names = set()
    for cycle in reader.cycles():
        names |= {
            name_of(each.get("call", ""))
            for _, kind, _, each in reader.output(cycle).trace
            if kind == "start"
        }
        if task in names:
            return
    way_out = suggest(task, sorted(names)) if names else "none did"
    raise InputError(f"{reader.path}: --task {task}: no RAP or skill of that name started; {way_out}")


def _last_words(reader: LogReader, state: State) -> Iterator[str]:
    if reader.truncated:
        yield f"The log is truncated after {state.time_s:.1f} s."
    closing = reader.closing
    if closing and closing.report.get("outcome") == "fault":
        yield f"The fault: {closing.report.get('reason')}"
        yield from closing.traceback.splitlines()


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
