"""The one loop that joins a controller to a robot, simulated or real, and logs what passes between them."""

import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from config.errors import InputError
from drivers.source import RobotSource
from robot_app.control.cycle import CycleInput, CycleOutput, Ending, OperatorEvent
from robot_app.session.garbage import short_collections
from robot_app.session.log import format as fmt
from robot_app.session.log.writer import LogWriteError, LogWriter
from robot_app.session.operators.base import Operator
from robot_app.session.timing import Durations

INTERRUPTED = "interrupted"

Result = TypeVar("Result")


class Steps(Protocol):
    def step(self, inputs: CycleInput, /) -> CycleOutput: ...


@dataclass
class LoopResult:
    outcome: Ending = "fault"
    reason: str = ""
    traceback: str = ""
    mission_s: float = 0.0
    wall_s: float = 0.0
    controller_times: Durations = field(default_factory=Durations)


def run_cycles(
    controller: Steps,
    source: RobotSource,
    log: LogWriter,
    operators: Sequence[Operator],
    watch_truth: Callable[[CycleOutput], fmt.Truth | None],
) -> Generator[CycleOutput, None, LoopResult]:
    """Yields after each cycle, until the session ends or anything goes wrong. The robot is then stopped."""
    result = LoopResult()
    unanswered: CycleInput | None = None
    outgoing = b""
    started_s = time.perf_counter()
    try:
        try:
            for operator in operators:
                operator.begin(log)
            while True:
                senses = source.exchange(outgoing)
                result.mission_s = senses.time_s
                inputs = unanswered = CycleInput(senses, _gather_events(operators))
                before_s = time.perf_counter()
                output = controller.step(inputs)
                result.controller_times.add(time.perf_counter() - before_s)
                unanswered, outgoing = None, output.data
                log.write(inputs, as_logged(output), output.telemetry, watch_truth(output))
                for operator in operators:
                    operator.observe(inputs, output)
                if output.ending:
                    with suppress(OSError, InputError):  # the robot may hang up on its farewell
                        source.exchange(outgoing)
                    result.outcome, result.reason = output.ending, output.reason
                    break
                yield output
        finally:
            source.close()
    except KeyboardInterrupt:
        result.outcome, result.reason = "stopped", INTERRUPTED
    except (LogWriteError, InputError) as error:
        result.reason = str(error)
    except Exception as error:
        result.reason, result.traceback = describe_crash(error), traceback.format_exc()
    finally:
        result.wall_s = time.perf_counter() - started_s
    if unanswered is not None and result.outcome == "fault":
        _log_crash(log, unanswered, result)
    return result


@short_collections()
def run_to_end(cycles: Generator[CycleOutput, None, Result]) -> Result:
    results: list[Result] = []

    def keep_result() -> Iterator[CycleOutput]:
        results.append((yield from cycles))

    deque(keep_result(), maxlen=0)  # no Python runs between two cycles, so a Ctrl-C always lands inside one
    return results[0]


def as_logged(output: CycleOutput) -> fmt.Output:
    return fmt.Output(output.data, output.fact_changes, output.trace, output.ending, output.reason)


def crash_as_logged(reason: str) -> fmt.Output:
    return fmt.Output(ending="fault", reason=reason)


def describe_crash(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _gather_events(operators: Sequence[Operator]) -> tuple[OperatorEvent, ...]:
    """An emergency stop goes last, so that no `resume` of the same cycle can lift it."""
    events = [event for operator in operators for event in operator.events()]
    return tuple(sorted(events, key=lambda event: event.kind == "emergency-stop"))


def _log_crash(log: LogWriter, inputs: CycleInput, result: LoopResult) -> None:
    """Keeps the inputs on which the controller raised, so that replay meets the same error."""
    try:
        log.write(inputs, crash_as_logged(result.reason), telemetry=None)
        log.flush()
    except LogWriteError as error:
        result.reason += f"; {error}"
