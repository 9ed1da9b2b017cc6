"""Re-executes the controller on a log's inputs, and compares every output with the recorded one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from config.errors import InputError
from raps.errors import RapError
from raps.sources import Source, read_files
from robot_app.control.cycle import CycleInput, OperatorEvent, Setup
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.loop import Steps, as_logged, crash_as_logged, describe_crash
from robot_app.session.preparing import CODE, Additions, current_versions
from robot_app.session.review.divergence import (
    Divergence,
    differing_outputs,
    explain_divergence,
    refusal_to_start,
)
from robot_app.session.review.logged_setup import STILL_OPENS, changed_skill_files, logged_setup, with_edits
from robot_app.session.review.moments import state_before


@dataclass
class Replay:
    truncated: bool
    cycles: int = 0  # those that were re-executed, the diverging one included
    seconds: float = 0.0
    divergence: Divergence | None = None
    differences: list[str] = field(default_factory=list)  # between the recording's circumstances and these

    @property
    def code_differs(self) -> bool:
        return any(difference.startswith(CODE) for difference in self.differences)

    def divergence_lines(self) -> list[str]:
        if self.divergence is None:
            return []
        lines = [*self.divergence.lines(), *(f"Note: {each}." for each in self.differences)]
        if self.code_differs:
            lines.append(f"Other code wrote this log, so it need not replay exactly; {STILL_OPENS}.")
        return lines

    def report(self) -> dict[str, Any]:
        return {
            "identical": self.divergence is None,
            "cycles": self.cycles,
            "seconds": round(self.seconds, 3),
            "truncated": self.truncated,
            "first_divergence": self.divergence and self.divergence._asdict(),
            "differences": self.differences,
        }


def replay(
    reader: LogReader,
    additions: Additions,
    build_controller: Callable[[Setup], Steps],
    on_cycle: Callable[[float], None] = lambda time_s: None,
) -> Replay:
    result = Replay(reader.truncated)
    if reader.truncated and not reader.chunks:
        return result
    edits = read_files(additions.rap_paths)
    setup = logged_setup(reader, additions)
    setup = replace(setup, rap_sources=with_edits(setup.rap_sources, edits))
    result.differences = _differences(reader.preamble, additions)
    try:
        controller = build_controller(setup)
    except (InputError, RapError) as error:
        if not result.code_differs or _is_users_fault(error, additions, edits):
            raise
        result.divergence = refusal_to_start(setup.mission.task, str(error))
        return result
    sources = setup.rap_sources
    for cycle in reader.cycles():
        inputs = _inputs(reader, cycle, edits)
        for kind, details in inputs.events:
            if kind == "reload" and details:
                sources = details["sources"]
        try:
            output = controller.step(inputs)
            new, command = as_logged(output), output.telemetry.command
        except Exception as error:
            new, command = crash_as_logged(describe_crash(error)), None
        result.cycles, result.seconds = cycle.number + 1, cycle.input.time_s
        on_cycle(result.seconds)
        if outputs := differing_outputs(reader, cycle, new):
            seen = reader.telemetry(cycle)
            result.divergence = explain_divergence(
                state_before(reader, cycle),
                cycle.number,
                cycle.input,
                outputs,
                (seen.command if seen else None, command),
                (*reader.preamble.rap_sources, *sources),
            )
            break
    return result


def _is_users_fault(error: Exception, additions: Additions, edits: Sequence[Source]) -> bool:
    """Rather than that of logged RAPs or settings, which the code that wrote them accepted."""
    if isinstance(error, RapError):
        return any(f"\n{name}:" in f"\n{error}" for name, _ in edits)
    return additions.models_path is not None


def _differences(preamble: fmt.Preamble, additions: Additions) -> list[str]:
    now = current_versions()
    differences = [
        f"{name} was {then}, and is now {now[name]}"
        for name, then in preamble.versions.items()
        if now.get(name, then) != then
    ]
    changed = changed_skill_files(preamble, additions)
    return differences + [f"{name} is not a skill file as the session used it" for name in changed]


def _inputs(reader: LogReader, cycle: Cycle, edits: Sequence[Source]) -> CycleInput:
    events = []
    for kind, details in cycle.input.events:
        if kind == "reload":
            sources = reader.convert((details or {}).get("sources"), list[Source])
            details = {"sources": [list(source) for source in with_edits(sources, edits)]}
        events.append(OperatorEvent(kind, details))  # type: ignore[arg-type]
    return CycleInput(reader.senses(cycle), tuple(events))
