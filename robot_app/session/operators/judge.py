"""The paper's evaluation workstation: pauses on a recognition until a person has judged it."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from config.geometry import Point, Pose
from models.detection import Detection
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.session.operators.base import Operator
from robot_app.session.verdicts import Answer, Question, Ruling

SAME_PLACE_M = 0.4
NEW_VIEW_M = 0.5  # the spacing of the paper's distances
REMEMBERED_VIEWS = 200


class _View(NamedTuple):
    type: str
    robot: Point
    target: Point

    def repeats(self, other: "_View") -> bool:
        return (
            self.type == other.type
            and math.dist(self.robot, other.robot) < NEW_VIEW_M
            and math.dist(self.target, other.target) < SAME_PLACE_M
        )


class Judge(Operator):
    """Asks about a frame's best match, unless it has asked about that thing from about that spot."""

    def __init__(self) -> None:
        self._asked: deque[_View] = deque(maxlen=REMEMBERED_VIEWS)
        self._question: Question | None = None
        self._pending: list[OperatorEvent] = []
        self._held_by_person = False
        self._cycle = self._frame_cycle = -1
        self._pose = Pose(0.0, 0.0, 0.0)

    def answer(self, answer: Answer) -> None:
        """Logs the verdict and lets the robot go on. An answer to any but the open question is ignored."""
        if self._question is None or answer.cycle != self._question.cycle:
            return
        view = self._asked[-1]
        braking_m = math.dist(view.robot, view.target) - math.dist(self._pose[:2], view.target)
        ruling = Ruling(self._question, answer, round(braking_m, 3))
        self._question = None
        self._pending.append(OperatorEvent("verdict", msgspec.to_builtins(ruling)))

    def events(self) -> Sequence[OperatorEvent]:
        events, self._pending = self._pending, []
        return events

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._cycle += 1
        self._pose = output.telemetry.pose
        for kind, details in inputs.events:
            if kind == "resume":
                self._held_by_person, self._question = False, None
            elif kind in ("emergency-stop", "stop") or (kind == "pause" and not details):
                self._held_by_person = True
        if any(kind == "verdict" for kind, _ in inputs.events) and not self._held_by_person:
            self._pending.append(OperatorEvent("resume"))
        if inputs.senses.frame is not None:
            self._frame_cycle = self._cycle
        detections = output.telemetry.detections
        if detections and not (self._question or self._pending or self._held_by_person):
            self._consider(detections[0], tilt_rad=output.telemetry.head_rad[1])

    def _consider(self, best: Detection, tilt_rad: float) -> None:
        view = _View(best.type, self._pose[:2], self._pose.to_world(*best.floor_position or (1.0, 0.0)))
        if any(view.repeats(earlier) for earlier in self._asked):
            return
        self._asked.append(view)
        x, y, width, height = map(float, best.box)
        self._question = Question(
            self._frame_cycle,
            best.type,
            best.model,
            float(best.score),
            (x, y, width, height),
            None if best.distance_m is None else float(best.distance_m),
            round(math.degrees(tilt_rad), 1),
        )
        self._pending.append(OperatorEvent("pause", {"question": msgspec.to_builtins(self._question)}))
