"""From one camera frame to what the robot knows: litter, obstacles and searched floor."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point, Pose
from config.kernels import Series
from drivers.jpeg import decode_jpeg
from drivers.source import Frame
from models.detection import Detection
from skills.litter.gripper import CARRY_HEIGHT_M
from skills.litter.tracker import CONFIRMING_HITS, Sighting
from skills.mapping.field import distance_at, in_sight
from skills.mapping.floor_view import FloorView, floor_homography

if TYPE_CHECKING:
    from skills.robot import Robot

FURTHEST_M = 4.0
BY_A_WALL_M = 0.12
LOAD_TOP_M = 0.128
PADDLE_TOP_M = 0.06
DOUBTS = 6  # how often a glimpse may send the robot back for another look
_COLUMNS = np.arange(FRAME_WIDTH) + 0.5


class Sight(NamedTuple):
    image: NDArray[np.uint8]  # BGR
    view: CameraView
    time_s: float  # when it arrived, in mission time
    detections: list[Detection]


def examine(robot: Robot, frame: Frame) -> Sight:
    moment = robot.client.moment(frame.time_s)
    pose = robot.pose_at(moment.odometry)
    view = CameraView(robot.settings.camera, moment.pan_rad, moment.tilt_rad)
    image = decode_jpeg(frame.jpeg)
    sight = Sight(image, view, robot.clock_s, robot.recogniser.detect(image, view))
    if robot.localiser.lost:
        return sight
    hidden_from_row = _hidden_from_row(robot, view)
    lens = pose.to_world(view.camera.lens_forward_m, 0)
    homography = floor_homography(pose, view)
    to_floor = np.asarray(cv2.invert(homography)[1], float)
    whole = [each for each in sight.detections if _shows_its_base(each, hidden_from_row)]
    boxes = [each.box for each in whole]
    floor_line = robot.floor_line.rows(image, view, lens, homography, to_floor, hidden_from_row, boxes)
    floor = FloorView(lens, homography, to_floor, floor_line, hidden_from_row)

    def in_plain_view(spot: Point) -> bool:
        return floor.shows(*spot, inset_px=14) and in_sight(robot.obstacles.solid, *lens, *spot)

    steady = moment.head_settled and abs(robot.state.turn_rad_s) < 0.3
    sightings = [each for detection in whole if (each := _locate(robot, pose, detection, steady))]
    for item in robot.litter.observe(lens, sightings, in_plain_view):
        if item.hits >= 2 * CONFIRMING_HITS and not item.was_sought:  # kicked or rolled, and so not far off
            item.was_sought = True
            robot.coverage.reopen(*item.position, radius_m=1.2)
    robot.obstacles.see(floor, frame.time_s)
    robot.newly_covered = robot.coverage.search(floor, robot.floor_line.level)
    for item in robot.litter.items.values():
        if not item.confirmed and item.doubts < DOUBTS and math.dist(item.position, lens) > 0.7:
            item.doubts += robot.coverage.doubt(*item.position)
    return sight


def _shows_its_base(detection: Detection, hidden_from_row: Series) -> bool:
    """Range comes from where a thing meets the floor. The robot's own load lies wholly in the hidden part."""
    x, y, width, height = detection.box
    hidden_row = float(hidden_from_row[min(max(int(x + width / 2), 0), FRAME_WIDTH - 1)])
    return y < hidden_row - 3 and y + height < min(hidden_row + 18, FRAME_HEIGHT - 1)


def _locate(robot: Robot, pose: Pose, detection: Detection, steady: bool) -> Sighting | None:
    if detection.floor_position is None:
        return None
    forward_m, left_m = detection.floor_position
    range_m = math.hypot(forward_m - robot.settings.camera.lens_forward_m, left_m)
    position = pose.to_world(forward_m, left_m)
    solid, lens = robot.obstacles.solid, pose.to_world(robot.settings.camera.lens_forward_m, 0)
    from_walls_m = distance_at(solid, *position)
    # A line to something right by a wall may graze the wall.
    is_behind_a_wall = from_walls_m > BY_A_WALL_M and not in_sight(solid, *lens, *position)
    if range_m > FURTHEST_M or from_walls_m <= 0 or is_behind_a_wall:
        return None
    error_m = 0.012 + 0.018 * range_m**2 + (0 if steady else 0.04 * range_m)
    return Sighting(detection.type.casefold(), detection.score, position, range_m, error_m)


def _hidden_from_row(robot: Robot, view: CameraView) -> Series:
    """The robot's own paddles and load are no obstacle, and hide the floor behind them."""
    gripper = robot.settings.gripper
    rows = np.full(FRAME_WIDTH, float(FRAME_HEIGHT))
    lift_m = CARRY_HEIGHT_M if robot.gripper.load else 0.0
    boxes = [(gripper.tip_m + 0.005, gripper.opening_m / 2 + 0.03, PADDLE_TOP_M + lift_m)]
    if robot.gripper.load:
        sticks_out_m = 0.02 if robot.gripper.switches.inner_beam_blocked else 0.05
        boxes.append((gripper.tip_m + sticks_out_m, 0.07, LOAD_TOP_M + lift_m))
    for forward_m, half_m, up_m in boxes:
        rim = [
            (forward_m - 0.12, half_m),
            (forward_m, half_m),
            (forward_m, -half_m),
            (forward_m - 0.12, -half_m),
        ]
        for ends in pairwise(view.pixel(*corner, up_m) for corner in rim):
            if ends[0] and ends[1]:
                (left, left_row), (right, right_row) = sorted((ends[0], ends[1]))
                if right > 0 and left < FRAME_WIDTH and min(left_row, right_row) < FRAME_HEIGHT:
                    top = np.interp(_COLUMNS, (left, right), (left_row, right_row), math.inf, math.inf)
                    np.minimum(rows, top, out=rows)
    np.maximum(rows, 0, out=rows)
    return rows
