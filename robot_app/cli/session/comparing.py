"""Finds out what kind of result each side of `diff` is, and compares the two."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mcap.writer import MCAP0_MAGIC

from config.errors import InputError
from robot_app.outputs import write_report
from robot_app.session.log.reader import LogReader
from robot_app.session.review.comparing import Comparison, compare_logs, compare_reports
from robot_app.session.terminal import printable

MAX_REPORT_MB = 512
Report = dict[str, Any]


def diff_command(a: Path, b: Path, report_path: Path | None) -> bool:
    """Whether they agree."""
    lines: Iterable[str]
    try:
        match _read(a), _read(b):
            case list(runs_a), list(runs_b):
                from robot_app.campaign.comparing import compare_campaigns, describe_comparison  # with SciPy

                report = compare_campaigns(runs_a, runs_b)
                lines = list(describe_comparison(report))
            case (list(), _) | (_, list()):
                raise InputError(f"{a} and {b}: one is a campaign and one a single run; give two of a kind")
            case side_a, side_b:
                comparison = _compare_runs(side_a, side_b)
                report, lines = comparison.report(), list(comparison.lines())
    except (KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{a} and {b}: a report is not as run-robot writes it ({error!r})") from None
    print(printable("\n".join([f"A: {a}", f"B: {b}", *lines])))
    write_report(report_path, report)
    return bool(report["identical"])


def _compare_runs(a: Any, b: Any) -> Comparison:
    if isinstance(a, Path) and isinstance(b, Path):
        with LogReader(a) as reader_a, LogReader(b) as reader_b:
            reader_a.verify()
            reader_b.verify()
            return compare_logs(reader_a, reader_b)
    comparison = compare_reports(*(_report_in(side) if isinstance(side, Path) else side for side in (a, b)))
    comparison.notes.append("only the results are compared; two logs would show where the runs part")
    return comparison


def _report_in(log: Path) -> Report:
    with LogReader(log) as reader:
        reader.verify()
        if reader.closing is None:
            raise InputError(f"{log}: the log is truncated, so it has no report to compare")
        return reader.closing.report


def _read(path: Path) -> Path | Report | list[Report]:
    """A log's path, a run's report, or the reports of a campaign's runs."""
    if path.is_dir():
        if runs := [_read_json(file) for file in sorted(path.glob("reports/*.json"))]:
            return runs
        raise InputError(f"{path}: this folder holds no campaign's reports")
    with path.open("rb") as file:
        if file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC:
            return path
    match _read_json(path):
        case {"runs": list(runs), "missions": _}:
            return runs
        case {"outcome": _, "mission_seconds": _} as report:
            return dict(report)
    raise InputError(f"{path}: not the report of a run or of a campaign")


def _read_json(path: Path) -> Any:
    with path.open("rb") as file:
        data = file.read(MAX_REPORT_MB * 2**20 + 1)
    if len(data) > MAX_REPORT_MB * 2**20:
        raise InputError(f"{path}: larger than a report's limit of {MAX_REPORT_MB} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not a log, a report or a campaign's folder") from None
