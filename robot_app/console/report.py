"""A run's report as the page shows it, in the terminal's own words."""

from robot_app.console.scene import Json
from robot_app.session.expectations import unmet_expectations
from robot_app.session.summary import describe_fork, report_lines

_MISHAPS = ("collisions", "distractors_moved", "touches", "forbidden_entries", "unsearched", "incidents")


def describe_report(report: Json, traceback: str = "") -> Json:
    """Another release's report may lack any key but the outcome."""
    outcome, items = report["outcome"], report.get("items", [])
    delivered = sum(item["result"] == "delivered" for item in items)
    is_clean = (
        outcome == "completed"
        and delivered == len(items)
        and report.get("believed_delivered", delivered) == delivered
        and not any(map(report.get, _MISHAPS))
        and not unmet_expectations(report)
    )
    origin = [describe_fork(report["fork"])] if report.get("fork") else []
    tally = f", {delivered} of {len(items)} delivered" if items else ""
    return {
        "headline": {
            "text": ("Out of time" if outcome == "time-limit" else outcome.capitalize()) + tally,
            "tone": "good" if is_clean else "bad" if outcome == "fault" else "warn",
        },
        "lines": [*report_lines(report | {"fork": None}), *origin],
        "traceback": traceback,
        "whole": report,
    }
