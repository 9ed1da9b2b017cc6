"""Runs a test, and compares what happened with what it expects."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

from memory import Memory
from memory.inquiry import TERM_ERRORS, Inquiry
from memory.limits import LimitError
from raps.execution.executor import CANCELLED, Executor
from raps.execution.task import Ending
from raps.forms import Node
from raps.program import Method, Program, Rap
from raps.protocol import Notes
from raps.testing.host import CYCLE_S, MadeCall, ScriptedHost
from raps.testing.notation import CallPattern, RapTest
from raps.trace import TaskTree, TraceEvent

MAX_TICKS = 100_000
MAX_EVENTS = 50_000
MAX_WORK = 10_000_000

Fault = tuple[Node, str]  # the clause that was not met, and how


class Verdict(NamedTuple):
    test: RapTest
    faults: list[Fault]
    calls: list[MadeCall]
    trace: list[TraceEvent]


def run_test(test: RapTest, program: Program, make_notes: Callable[[Memory], Notes]) -> Verdict:
    memory = Memory()
    host = ScriptedHost(test, program, memory, make_notes(memory))
    executor = Executor(program, host, memory, host.stand_ins.keys())
    trace: list[TraceEvent] = []
    try:
        end_s = _play(test, host, executor, trace)
    except (*TERM_ERRORS, LimitError) as error:
        return Verdict(test, [(test.node, f"a script cannot be played: {error}")], host.calls, trace)
    if end_s is None:
        return Verdict(
            test, [(test.node, "the task goes on and on; to stop it, write (run CALL SECONDS)")], [], []
        )
    faults = [
        *_check_result(test, executor.result),
        *_check_calls(test, host.calls),
        *_check_said(test, trace),
    ]
    for node, condition in test.facts:
        try:
            why_not = condition.first_or_why_not(Inquiry(memory, end_s), {})
        except LimitError as error:
            why_not = str(error)
        if isinstance(why_not, str):
            faults.append((node, f"at the end, {why_not}"))
    return Verdict(test, faults, host.calls, trace)


def unreached_methods(
    program: Program, verdicts: Iterable[Verdict], files: Set[str]
) -> list[tuple[Rap, Method]]:
    """The methods written in `files` that no test chose."""
    reached = set()
    for verdict in verdicts:
        tree = TaskTree()
        for event in verdict.trace:
            tree.apply(event)
            if event.kind == "choice":
                task = tree.nodes[event.task]
                reached.add((task.call[1:-1].split()[0], task.method, task.source))
    return [
        (rap, method)
        for rap in program.raps.values()
        for method in rap.methods
        if method.source.rpartition(":")[0] in files and (rap.name, method.name, method.source) not in reached
    ]


def _play(test: RapTest, host: ScriptedHost, executor: Executor, trace: list[TraceEvent]) -> float | None:
    """The time at which the run ended, or None if it would not."""
    assert test.call is not None
    executor.start(test.call)
    events = deque(sorted(test.events, key=lambda event: event[0]))
    now_s = 0.0
    for _ in range(MAX_TICKS):
        while events and events[0][0] <= now_s:
            _, effect = events.popleft()
            if effect.node.head == "cancel":
                executor.cancel()
            host.change_world(effect, {}, now_s)
        host.step(now_s)
        executor.tick(now_s)
        trace += executor.drain_trace()
        due_s = min(host.next_due_s, executor.next_due_s, events[0][0] if events else math.inf)
        next_s = max(due_s, round(now_s + CYCLE_S, 6))
        if executor.result or next_s == math.inf or next_s > test.limit_s:
            return now_s
        if len(trace) > MAX_EVENTS or executor.work + host.work > MAX_WORK:
            break
        now_s = next_s
    return None


def _check_result(test: RapTest, result: Ending | None) -> Iterator[Fault]:
    outcome = "running" if result is None else "cancelled" if result == CANCELLED else result.outcome
    reason = result.reason if result else ""
    expected = test.result
    if expected is None:
        is_met = outcome == "succeeded"
    elif expected.head:
        is_met = outcome == "failed" and reason == expected.rest[0].value
    else:
        is_met = outcome == expected.value
    if not is_met:
        actual = f"(failed {reason})" if outcome == "failed" else outcome
        yield expected or test.node, f"the result is {actual}, not {expected or 'succeeded'}"


def _check_calls(test: RapTest, calls: list[MadeCall]) -> Iterator[Fault]:
    for pattern in test.forbidden_calls:
        if made := next((call for call in calls if _fits(pattern, call)), None):
            yield pattern.node, f"{made.text} was called"
    if test.calls is None:
        return
    clause, patterns = test.calls
    consumed = {0}  # how many calls the patterns so far can account for
    for expected in patterns:
        if expected is None:
            consumed = set(range(min(consumed), len(calls) + 1))
            continue
        following = {count + 1 for count in consumed if count < len(calls) and _fits(expected, calls[count])}
        if not following:
            count = min(consumed)
            is_exact = len(consumed) == 1 and count < len(calls)
            instead = f"call {count + 1} is {calls[count].text}" if is_exact else "no such call follows"
            yield expected.node, f"expected {expected.node}, but {instead}"
            return
        consumed = following
    if len(calls) not in consumed:
        yield clause, f"call {max(consumed) + 1}, {calls[max(consumed)].text}, was not expected"


def _check_said(test: RapTest, trace: list[TraceEvent]) -> Iterator[Fault]:
    said = (event.details["message"].casefold() for event in trace if event.kind == "say")
    for node in test.said:
        if not any(str(node.value).casefold() in message for message in said):
            yield node, f"no further message contains {node}"
            return


def _fits(pattern: CallPattern, call: MadeCall) -> bool:
    return pattern.match(call.name, call.arguments) is not None
