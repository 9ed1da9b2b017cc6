"""Runs an author's tests, and says what went wrong."""

from collections.abc import Callable, Iterator

from raps.testing.running import Verdict, run_test, unreached_methods
from raps.trace import TaskTree
from robot_app.authoring.workspace import Workspace
from skills.framework.notes import Notes

SHOWN_ON_FAILURE = 25  # calls, and the last lines of the trace


def run_tests(
    workspace: Workspace,
    echo: Callable[[str], None],
    shows_traces: bool = False,
    reports_unreached: bool = True,
) -> bool:
    """True if all pass."""
    verdicts = [run_test(test, workspace.program, Notes) for test in workspace.tests]
    for verdict in verdicts:
        if verdict.faults or shows_traces:
            echo("\n".join(_report(verdict, shows_traces)) + "\n")
    failures = sum(bool(verdict.faults) for verdict in verdicts)
    summary = f"{len(verdicts) - failures} passed, {failures} failed"
    if reports_unreached:
        unreached = unreached_methods(workspace.program, verdicts, workspace.files)
        for rap, method in unreached:
            echo(f"{method.source}: no test reaches the method {method.name} of {rap.name}")
        summary += f"; methods not reached: {len(unreached)}"
    echo(summary)
    return not failures


def _report(verdict: Verdict, is_complete: bool) -> Iterator[str]:
    yield f"{'FAILED' if verdict.faults else 'passed'} {verdict.test.name}"
    for node, message in verdict.faults:
        yield node.file.report(node.offset, message)
    calls = [call.text for call in verdict.calls]
    tree, lines = TaskTree(), []
    for event in verdict.trace:
        lines.append(f"  {event.time_s:7.1f} s  {tree.describe(event)}")
        tree.apply(event)
    if not is_complete and len(calls) > SHOWN_ON_FAILURE:
        calls[SHOWN_ON_FAILURE:] = ["..."]
    if not is_complete and len(lines) > SHOWN_ON_FAILURE:
        lines[:-SHOWN_ON_FAILURE] = ["  ... (--trace shows all)"]
    if lines:
        yield f"  calls: {' '.join(calls) or 'none'}"
        yield from lines
