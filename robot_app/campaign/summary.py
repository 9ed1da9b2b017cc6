"""A campaign's report as text."""

from robot_app.campaign.causes import Report
from robot_app.campaign.statistics import Estimate

_NAMED_RUNS = 4
_ROWS = {
    "delivered_of_reachable": ("Reachable items delivered", ".1%"),
    "delivered": ("Delivered", ".1%"),
    "misplaced": ("Misplaced", ".1%"),
    "missed": ("Missed", ".1%"),
    "distractors_moved": ("Distractors moved", ".1%"),
    "collisions_per_mission": ("Collisions per mission", ".2f"),
    "completed": ("Missions completed", ".1%"),
    "ended_at_home": ("Missions ended at home", ".1%"),
    "time_localised": ("Time within 0.2 m of the truth", ".1%"),
    "time_within_claimed_error": ("Time within 3x the claimed error", ".2%"),
    "minutes_per_item": ("Minutes per item", ".2f"),
    "minutes_per_mission": ("Minutes per mission", ".2f"),
    "time_over_lower_bound": ("Time over the lower bound", ".2f"),
    "real_time_factor": ("Times real time", ".1f"),
}


def describe_run(run: Report) -> str:
    causes = "".join(f"; {cause}" for cause in dict.fromkeys(run["causes"]))
    return (
        f"{run['name']}: {run['delivered']} of {len(run['items'])} in {run['mission_seconds']:.0f} s{causes}"
    )


def describe_campaign(report: Report) -> str:
    lines = [
        "Simulated missions: {missions}. Items: {items}, {reachable} reachable; {delivered} delivered, "
        "{misplaced} misplaced, {missed} missed. Collisions: {collisions}.".format(**report),
        "Forbidden entries: {forbidden_entries}. Touches of loose things: {touches}. "
        "Delivered by the robot's own count: {believed_delivered}.".format(**report),
        "",
        f"{'':40}  95% interval",
        *(f"{label:32}{_figure(report['statistics'][key], style)}" for key, (label, style) in _ROWS.items()),
        "Controller cycle, median mission: {p50:.2f} ms, {p99:.2f} ms at the 99th percentile "
        "({worst_p99:.2f} ms in the worst)".format(**report["cycle_ms"]),
        "",
        "Failures by cause:" if report["failures"] else "No failures.",
    ]
    for failure in report["failures"]:
        runs = failure["runs"]
        more = f" and {len(runs) - _NAMED_RUNS} more" if len(runs) > _NAMED_RUNS else ""
        lines.append(f"{failure['count']:5}  {failure['cause']}  [{', '.join(runs[:_NAMED_RUNS])}{more}]")
    return "\n".join(lines)


def _figure(estimate: Estimate, style: str) -> str:
    value, interval = estimate["value"], estimate["interval"]
    shown = "-" if value is None else format(value, style)
    return f"{shown:>8}" + (f"  {interval[0]:{style}} to {interval[1]:{style}}" if interval else "")
