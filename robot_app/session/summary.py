"""A run's report in words."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from robot_app.session.expectations import unmet_expectations

_OPENINGS = {"completed": "Completed", "time-limit": "Out of time", "stopped": "Stopped", "fault": "Fault"}
SURVEYED = "surveyed"  # why an item was left, if the task was only to find it
MOST_PATCHES, SMALLEST_PATCH_M2, MOST_INCIDENTS, MOST_MESSAGES = 5, 1.0, 20, 10


def summarise(report: dict[str, Any], log: Path) -> str:
    return "\n".join([*report_lines(report), f"Log: {log}"])


def capped(lines: Iterable[str], most: int) -> list[str]:
    shown = list(lines)
    return shown if len(shown) <= most else [*shown[: most - 1], f"and {len(shown) - most + 1} more"]


def patch_lines(heading: str, patches: list[dict[str, Any]]) -> Iterator[str]:
    """A line for each of the largest patches of floor, and one for the rest."""
    large = [patch for patch in patches[:MOST_PATCHES] if patch["area_m2"] >= SMALLEST_PATCH_M2]
    for patch in large:
        x, y = patch["around"]
        yield f"{heading}: {patch['area_m2']:.1f} m2 around ({x:.1f}, {y:.1f}): {patch['why']}"
    rest = patches[len(large) :]
    if (area_m2 := sum(patch["area_m2"] for patch in rest)) >= SMALLEST_PATCH_M2:
        causes = ", ".join(dict.fromkeys(patch["why"] for patch in rest))
        yield f"{heading}: {area_m2:.1f} m2 in {len(rest)} smaller patches: {causes}"


def report_lines(report: dict[str, Any]) -> Iterator[str]:
    """It leaves out whatever the report of an earlier release lacks."""
    if fork := report.get("fork"):
        yield describe_fork(fork)
    yield _outcome_line(report)
    surveyed = [item for item in report.get("uncollected", ()) if item["why"] == SURVEYED]
    yield from (
        _survey_lines(report, surveyed) if surveyed and not report["delivered"] else _item_lines(report)
    )
    yield from _harm_lines(report)
    if "searched_share" in report:
        yield f"Searched {math.floor(100 * report['searched_share'] + 1e-6)}% of the floor."
    yield from patch_lines("  Not searched", report.get("unsearched", []))
    incidents = report.get("incidents", [])
    for incident in incidents[:MOST_INCIDENTS]:
        yield f"Incident at {incident['seconds']:.0f} s: {incident['kind']}: {incident['detail']}"
    if len(incidents) > MOST_INCIDENTS:
        yield f"The report lists {len(incidents) - MOST_INCIDENTS} more incidents."
    messages = report.get("messages", [])
    if len(messages) > MOST_MESSAGES:
        yield f"The report lists {len(messages) - MOST_MESSAGES} earlier messages."
    for message in messages[-MOST_MESSAGES:]:
        yield f"Said at {message['seconds']:.0f} s: {message['text']}"
    if keep := report.get("calibration", {}).get("keep"):
        keys = ", ".join(f"{key}: {value:g}" for key, value in keep.items())
        yield "The camera is not as its settings say. To start with what was found, put in the robot file:"
        yield f"  camera: {{{keys}}}"
    if expectations := report.get("expectations"):
        unmet = unmet_expectations(report)
        yield f"Expectations met: {len(expectations) - len(unmet)} of {len(expectations)}."
        yield from (f"  Failed: {each}" for each in unmet)


def describe_fork(fork: dict[str, Any]) -> str:
    origin = f"{fork['log']} at {fork['seconds']:.1f} s"
    if fork["estimate"]:
        return (
            f"An estimate, forked from {origin}: {fork['why']}. "
            "The simulator was staged from what the robot knew, and the task began afresh."
        )
    line = f"Forked from {origin}{': ' if fork['why'] else ''}{fork['why']}."
    if under_way := fork.get("under_way"):
        line += f" Under way by then, so edited only from its next choice of method: {', '.join(under_way)}."
    return line


def _outcome_line(report: dict[str, Any]) -> str:
    line = _OPENINGS.get(report["outcome"], str(report["outcome"]))
    if "mission_seconds" in report:
        line += " after {} min {} s".format(*divmod(round(report["mission_seconds"]), 60))
    if report.get("scored_by") == "simulator" and "wall_seconds" in report:
        line += f" (simulated in {report['wall_seconds']:.1f} s)"
    return f"{line}: {report['reason']}." if report.get("reason") else f"{line}."


def _item_lines(report: dict[str, Any]) -> Iterator[str]:
    if (items := report.get("items")) is None:
        return
    delivered = Counter(item["type"] for item in items if item["result"] == "delivered")
    counts = ", ".join(f"{count} {name}" for name, count in sorted(delivered.items()))
    belief = ", by the robot's own account" if report.get("scored_by") == "robot" else ""
    yield f"Delivered {delivered.total()} of {len(items)}{belief}{': ' if counts else ''}{counts}."
    for item in items:
        if item["result"] != "delivered":
            x, y = item["end"]
            yield f"  Left: {item['type']} at ({x:.1f}, {y:.1f}): {item.get('why', item['result'])}"
    if report.get("believed_delivered", 0) > delivered.total():
        yield f"The robot believes that it delivered {report['believed_delivered']}."


def _survey_lines(report: dict[str, Any], found: list[dict[str, Any]]) -> Iterator[str]:
    yield f"Found {len(found)}:"
    for item in found:
        x, y = item["at"]
        room = f", in {item['room']}" if item.get("room") else ""
        yield f"  {item['type']} at ({x:.1f}, {y:.1f}){room}"
    for item in report["items"]:
        if item["result"] != "delivered" and not item["why"].startswith(SURVEYED):
            x, y = item["end"]
            yield f"  Missed: {item['type']} at ({x:.1f}, {y:.1f}): {item['why']}"


def _harm_lines(report: dict[str, Any]) -> Iterator[str]:
    for labels in (
        {"collisions": "Collisions", "distractors_moved": "Other things moved"},
        {"forbidden_entries": "Forbidden entries", "touches": "Touches of loose things"},
    ):
        if any(map(report.get, labels)):
            yield " ".join(f"{label}: {report.get(key, 0)}." for key, label in labels.items())
