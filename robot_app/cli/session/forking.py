import shlex
from collections.abc import Sequence
from pathlib import Path

from robot_app.cli.attempt import Attempt
from robot_app.cli.session.running import Starter, hand_in, new_log_path
from robot_app.session.compiling import announce_compilation
from robot_app.session.expectations import has_passed
from robot_app.session.forking.fork import Fork
from robot_app.session.log.reader import LogReader
from robot_app.session.operators.base import Operator
from robot_app.session.operators.progress import Progress
from robot_app.session.operators.signals import StopSignals
from robot_app.session.operators.typist import Typist
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.terminal import StatusLine, printable


def fork_command(
    original: Path, at_s: float, additions: Additions, log: Path | None, report: Path | None, attempt: Attempt
) -> bool:
    """Whether the forked mission passed."""
    log = log or new_log_path(f"fork-at{at_s:.0f}")
    with (
        LogReader(original) as reader,
        StopSignals() as signals,
        announce_compilation(),
        StatusLine() as status,
    ):

        def watchers(session: Session) -> Sequence[Operator]:
            typist = Typist(status)
            return Starter(attempt), signals, typist, Progress(status, session.controller.account, typist)

        reader.verify()
        result = Fork(reader, additions, log, watchers).run(at_s)
    hand_in(result, report, log)
    print(printable(f"To compare the two: run-robot diff {shlex.join([str(original), str(log)])}"))
    return has_passed(result)
