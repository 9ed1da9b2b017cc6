"""Re-executes the controller on a log's inputs, and compares every output with the recorded one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PureWindowsPath
from typing import Any

import msgspec
from pydantic import ValidationError

from config.errors import InputError
from config.mission import Mission
from raps.errors import RapError
from raps.sources import SHIPPED_PREFIX, Source, read_sources
from robot_app.control.cycle import CycleInput, OperatorEvent, Setup
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.loop import Steps, as_logged, crash_as_logged, describe_crash
from robot_app.session.preparing import CODE, Additions, current_versions
from robot_app.session.review.divergence import (
    Divergence,
    differing_part,
    explain_divergence,
    refusal_to_start,
)
from robot_app.session.review.state import State

_STILL_OPENS = "`explain`, `--console` and `--html` still show it"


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
            lines.append(f"Other code wrote this log, so it need not replay exactly; {_STILL_OPENS}.")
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
    edits = [s for s in read_sources(additions.rap_paths) if not s[0].startswith(SHIPPED_PREFIX)]
    setup = _read_setup(reader, additions, edits)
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
        encoded = fmt.encode(new)
        if encoded == cycle.raw_output:
            continue
        outputs = reader.output(cycle), msgspec.json.decode(encoded, type=fmt.Output)
        if differing_part(*outputs):
            seen = reader.telemetry(cycle)
            result.divergence = explain_divergence(
                _state_before(reader, cycle),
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


def with_edits(recorded: Sequence[Source], edits: Sequence[Source]) -> tuple[Source, ...]:
    """An edited file stands in for the session's own file of that name; any other is added."""
    unused = list(edits)
    merged = []
    for source in recorded:
        same_name = [edit for edit in unused if _file_name(edit) == _file_name(source)]
        if same_name and not source[0].startswith(SHIPPED_PREFIX):
            source = source if source in same_name else same_name[0]
            unused.remove(source)
        merged.append(source)
    return (*merged, *unused)


def _file_name(source: Source) -> str:
    return PureWindowsPath(source[0]).name  # it takes either kind of slash


def _read_setup(reader: LogReader, additions: Additions, edits: Sequence[Source]) -> Setup:
    preamble = reader.preamble
    if preamble.format_version != fmt.FORMAT_VERSION:
        raise InputError(
            f"{reader.path}: this release re-executes log format {fmt.FORMAT_VERSION}, "
            f"not {preamble.format_version}; {_STILL_OPENS}"
        )
    if preamble.skill_files and not additions.skill_paths:
        options = " ".join(f"--skills {file.name}" for file in preamble.skill_files)
        raise InputError(
            f"{reader.path}: the session used skills of its own, and a log holds no code; add {options}"
        )
    try:
        mission = Mission.model_validate(preamble.mission)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{reader.path}: this release cannot use the logged mission "
            f"({'.'.join(map(str, first['loc']))}: {first['msg']}); {_STILL_OPENS}"
        ) from None

    from models.library import Library  # it loads kernels, so not before the quick checks

    if additions.models_path:
        library = Library.load(additions.models_path)
    else:
        try:
            library = Library.from_bytes(reader.models)
        except InputError as error:
            raise InputError(
                f"{reader.path}: its model library is unusable ({error}); {_STILL_OPENS}"
            ) from None
    return Setup(
        mission, with_edits(preamble.rap_sources, edits), library, additions.classes(), preamble.seed
    )


def _differences(preamble: fmt.Preamble, additions: Additions) -> list[str]:
    now = current_versions()
    differences = [
        f"{name} was {then}, and is now {now[name]}"
        for name, then in preamble.versions.items()
        if now.get(name, then) != then
    ]
    recorded = {file.sha256 for file in preamble.skill_files}
    changed = [file.name for file in additions.skill_files() if file.sha256 not in recorded]
    return differences + [f"{name} is not a skill file as the session used it" for name in changed]


def _inputs(reader: LogReader, cycle: Cycle, edits: Sequence[Source]) -> CycleInput:
    events = []
    for kind, details in cycle.input.events:
        if kind == "reload":
            sources = reader.convert((details or {}).get("sources"), list[Source])
            details = {"sources": [list(source) for source in with_edits(sources, edits)]}
        events.append(OperatorEvent(kind, details))  # type: ignore[arg-type]
    return CycleInput(reader.senses(cycle), tuple(events))


def _state_before(reader: LogReader, cycle: Cycle) -> State:
    """A second pass, so that a replay which agrees pays nothing for keeping state."""
    state = State()
    for earlier in islice(reader.cycles(), cycle.number):
        state.advance(earlier.input, reader.output(earlier))
    return state
