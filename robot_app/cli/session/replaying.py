import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from config.errors import InputError
from raps.errors import RapError
from robot_app.console.process import Console
from robot_app.control.cycle import Setup
from robot_app.outputs import write_report
from robot_app.session.compiling import announce_compilation, share_compilation
from robot_app.session.log.reader import LogReader
from robot_app.session.loop import Steps
from robot_app.session.preparing import Additions, build_controller
from robot_app.session.review.replaying import Replay, replay
from robot_app.session.terminal import StatusLine, printable


def replay_command(
    log: Path, additions: Additions, report: Path | None, html: Path | None, show: bool, listen: str | None
) -> bool:
    """Whether the replay was identical. A log that cannot be re-executed is shown before that is raised."""
    with LogReader(log) as reader, ExitStack() as stack:
        reader.verify()
        console = stack.enter_context(Console(listen)) if show else None
        if console:
            replayed = {"text": "Re-executing", "tone": ""}
            console.tell(log=str(log.resolve()), replayed=replayed, fork=additions.as_options())
            print(f"Console: {console.url} (Ctrl-C closes it)", flush=True)
        outcome: Replay | InputError | RapError
        try:
            outcome = _replay_with_progress(reader, additions)
        except (InputError, RapError) as error:
            outcome = error
        else:
            print(printable("\n".join(_describe(outcome))), flush=True)
            write_report(report, outcome.report())
        if html:
            from robot_app.console.page import write_shareable_page
            from robot_app.console.recording import Recording

            write_shareable_page(Recording(reader), _page_notes(outcome), html)
            print(printable(f"Page: {html}"), flush=True)
        if console:
            console.tell(**_page_notes(outcome))
            if not isinstance(outcome, Replay):
                print("It cannot be re-executed, and is shown as recorded.", file=sys.stderr)
            console.wait()
    if not isinstance(outcome, Replay):
        raise outcome
    return outcome.divergence is None


def _replay_with_progress(reader: LogReader, additions: Additions) -> Replay:
    with announce_compilation(), StatusLine(reader.end_s()) as status:
        return replay(reader, additions, _build, lambda at_s: status.update(at_s, lambda: "replayed"))


def _build(setup: Setup) -> Steps:
    with share_compilation(with_simulator=False):
        return build_controller(setup)


def _describe(result: Replay) -> list[str]:
    if result.divergence:
        lines = result.divergence_lines()
    elif result.cycles:
        lines = [f"Identical: {result.cycles} cycles, {result.seconds:.1f} s."]
    else:
        lines = ["The log holds no whole cycle, so there is nothing to compare."]
    if result.truncated:
        lines.append("The log is truncated: its session was killed, or the file was cut short.")
    return lines


def _page_notes(outcome: Replay | Exception) -> dict[str, Any]:
    if not isinstance(outcome, Replay):
        return {"replayed": {"text": "Not re-executed", "tone": "warn", "problem": str(outcome)}}
    if not outcome.divergence and not outcome.cycles:
        return {"replayed": {"text": "Nothing was compared", "tone": "warn"}}
    if not outcome.divergence:
        return {"replayed": {"text": "Replays identically", "tone": "good"}}
    seconds = outcome.divergence.seconds
    return {
        "replayed": {"text": f"Diverges at {seconds:.1f} s", "tone": "bad"},
        "divergence": {"seconds": seconds, "text": "\n".join(outcome.divergence_lines())},
    }
