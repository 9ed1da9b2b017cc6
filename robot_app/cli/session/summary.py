"""A run's report in words."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_OPENINGS = {"completed": "Completed", "time-limit": "Out of time", "stopped": "Stopped", "fault": "Fault"}


def summarise(report: dict[str, Any], log: Path) -> str:
    return "\n".join(_lines(report, log))


def _lines(report: dict[str, Any], log: Path) -> Iterator[str]:
    minutes, seconds = divmod(round(report["mission_seconds"]), 60)
    simulated = report["scored_by"] == "simulator"
    pace = f" (simulated in {report['wall_seconds']:.1f} s)" if simulated else ""
    reason = f": {report['reason']}" if report["reason"] else ""
    yield f"{_OPENINGS[report['outcome']]} after {minutes} min {seconds} s{pace}{reason}."

    items = report["items"]
    delivered = Counter(item["type"] for item in items if item["result"] == "delivered")
    counts = ", ".join(f"{count} {name}" for name, count in sorted(delivered.items()))
    belief = "" if simulated else ", by the robot's own account"
    yield f"Delivered {report['delivered']} of {len(items)}{belief}{': ' if counts else ''}{counts}."
    for item in items:
        if item["result"] != "delivered":
            x, y = item["end"]
            yield f"  Left: {item['type']} at ({x:.1f}, {y:.1f}): {item['why']}"
    if report["collisions"] or report["distractors_moved"]:
        yield f"Collisions: {report['collisions']}. Other things moved: {report['distractors_moved']}."
    yield f"Log: {log}"
