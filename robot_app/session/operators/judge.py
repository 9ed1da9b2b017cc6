"""The paper's evaluation workstation: pauses on a recognition until a person has judged it."""

import math
from collections import deque
from typing import NamedTuple

import msgspec

from config.geometry import Point, Pose
from models.detection import Detection
from robot_app.control.cycle import CycleInput, CycleOutput, OperatorEvent
from robot_app.control.holds import Holds
from robot_app.session.operators.base import QueuingOperator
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


class Judge(QueuingOperator):
    """Asks about a frame's best match, unless it has asked about that thing from about that spot."""

    def __init__(self) -> None:
        super().__init__()
        self._asked: deque[_View] = deque(maxlen=REMEMBERED_VIEWS)
        self._question: Question | None = None
        self._ruling: Ruling | None = None
        self._holds = Holds()
        self._cycle = self._frame_cycle = -1
        self._pose = Pose(0.0, 0.0, 0.0)

    def answer(self, answer: Answer) -> None:
        """Logs a verdict and ends the judge's pause, or corrects the last verdict. Any other is ignored."""
        if self._question and answer.cycle == self._question.cycle:
            view = self._asked[-1]
            braking_m = math.dist(view.robot, view.target) - math.dist(self._pose[:2], view.target)
            self._ruling, self._question = Ruling(self._question, answer, round(braking_m, 3)), None
        elif self._ruling and answer.cycle == self._ruling.question.cycle:
            self._ruling.answer = answer
        else:
            return
        self._pending.append(OperatorEvent("verdict", msgspec.to_builtins(self._ruling)))

    def skip(self, cycle: int) -> None:
        """Ends the judge's pause with no verdict, if the open question is about the frame of `cycle`."""
        if self._question and cycle == self._question.cycle:
            self._question = None
            self._pending.append(OperatorEvent("skip"))

    def observe(self, inputs: CycleInput, output: CycleOutput) -> None:
        self._cycle += 1
        self._pose = output.telemetry.pose
        holds = self._holds
        for event in inputs.events:
            holds.obey(event)
        if not holds.for_judge:
            self._question = None
        elif not (self._question or holds.by_operator or holds.is_ending):
            self._pending.append(OperatorEvent("resume", {"by": "judge"}))
        if inputs.senses.frame is not None:
            self._frame_cycle = self._cycle
        detections = output.telemetry.detections
        if detections and not (self._pending or holds.reason or holds.is_ending):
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
