from collections.abc import Sequence
from pathlib import Path

from robot_app.campaign.running import rehearse
from robot_app.campaign.suite import as_junit, find_trials, run_trials, why_failed
from robot_app.cli.attempt import Attempt
from robot_app.cli.session.running import new_log_path
from robot_app.outputs import JUNIT, write_output, write_whole
from robot_app.session.compiling import announce_compilation
from robot_app.session.expectations import has_passed
from robot_app.session.preparing import Additions
from robot_app.session.terminal import printable


def suite_command(
    paths: Sequence[Path], additions: Additions, jobs: int | None, junit: Path | None, attempt: Attempt
) -> bool:
    """Whether every mission passed. All are checked before any runs."""
    trials = find_trials(paths, additions)
    with announce_compilation():
        for trial in trials:
            rehearse(trial)
    attempt.begin()
    reports = {}
    for report, log in run_trials(trials, jobs):
        reports[report["name"]], causes = report, why_failed(report)
        lines = [f"{'FAIL' if causes else 'pass'}  {report['name']}", *causes]
        if causes and log:
            write_whole(path := new_log_path(Path(report["name"]).stem), log)
            report["log"] = str(path)
            lines.append(f"Log: {path}")
        print(printable("\n      ".join(lines)), flush=True)
    passed = sum(map(has_passed, reports.values()))
    print(f"{passed} passed, {len(trials) - passed} failed.")
    if junit:
        write_output(junit, JUNIT, as_junit([reports[trial.name] for trial in trials]))
    return passed == len(trials)
