"""A log as tables: lists of rows, each a dict, which `pandas.DataFrame` takes as they are."""

import math
from pathlib import Path
from typing import Any

from raps.printer import show
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader

Row = dict[str, Any]
_POSE, _BOX = ("x", "y", "heading"), ("left", "top", "width", "height")
COLUMNS = {
    "poses": (
        "seconds",
        *_POSE,
        "position_error",
        "speed",
        "turn_rate",
        "held_by",
        *(f"true_{n}" for n in _POSE),
    ),
    "tasks": ("id", "parent", "type", "call", "start", "end", "method", "outcome", "reason"),
    "facts": ("predicate", "fact", "owner", "start", "end"),
    "detections": ("seconds", "type", "score", "model", "distance", *_BOX),
}


def open_log(path: Path | str) -> dict[str, list[Row]]:
    """The tables `poses`, `tasks`, `facts` and `detections`. Raises InputError for a damaged log."""
    tables = _Tables()
    with LogReader(Path(path)) as reader:
        reader.verify()
        for cycle in reader.cycles():
            tables.add_output(cycle.input.time_s, reader.output(cycle))
            if seen := reader.telemetry(cycle):
                tables.add_telemetry(cycle.input.time_s, seen)
    return {
        "poses": tables.poses,
        "tasks": [*tables.tasks.values()],
        "facts": tables.facts,
        "detections": tables.detections,
    }


class _Tables:
    def __init__(self) -> None:
        self.poses: list[Row] = []
        self.tasks: dict[int, Row] = {}
        self.facts: list[Row] = []
        self.detections: list[Row] = []
        self._standing: dict[tuple[str, bytes], Row] = {}

    def add_output(self, seconds: float, output: fmt.Output) -> None:
        for asserted, fact, owner in output.facts:
            key = owner, fmt.encode(fact)
            if asserted:
                row = {
                    "predicate": fact[0],
                    "fact": show(fact),
                    "owner": owner,
                    "start": seconds,
                    "end": None,
                }
                self.facts.append(self._standing.setdefault(key, row))
            elif key in self._standing:
                self._standing.pop(key)["end"] = seconds
        for _, kind, task, details in output.trace:
            if kind == "start":
                identity = {"id": task, **{name: details[name] for name in ("parent", "type", "call")}}
                self.tasks[task] = (
                    identity | {"start": seconds} | dict.fromkeys(("end", "method", "outcome", "reason"))
                )
            elif kind == "choice" and details["method"]:
                self.tasks[task]["method"] = details["method"]
            elif kind == "end":
                self.tasks[task] |= {
                    "end": seconds,
                    "outcome": details["outcome"],
                    "reason": details["reason"],
                }

    def add_telemetry(self, seconds: float, seen: fmt.Seen) -> None:
        self.poses.append(
            {
                "seconds": seconds,
                **_pose_columns("", seen.pose),
                "position_error": seen.position_error_m,
                "speed": seen.command[0],
                "turn_rate": math.degrees(seen.command[1]),
                "held_by": seen.held_by,
                **_pose_columns("true_", seen.truth.pose if seen.truth else None),
            }
        )
        for match in seen.detections or ():
            box = dict(zip(_BOX, match.box, strict=True))
            self.detections.append(
                {
                    "seconds": seconds,
                    "type": match.type,
                    "score": match.score,
                    "model": match.model,
                    "distance": match.distance_m,
                    **box,
                }
            )


def _pose_columns(prefix: str, pose: tuple[float, float, float] | None) -> Row:
    values = (*pose[:2], math.degrees(pose[2])) if pose else (None, None, None)
    return {prefix + name: value for name, value in zip(_POSE, values, strict=True)}
