"""Follows a robot by sonar, with no map: a Kalman filter over its pose and the walls that it has heard.

Echoes are too few to match as scans. So only faces that are square to the building count, as most walls and
desks are. Each is then one number, and each holds the heading. The frame is the building's, from home.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from config.geometry import Pose, wrap_angle
from config.kernels import Series
from drivers.state import ORIGIN
from skills.estimation.mapping.slam import Fix
from skills.world.position import Echo

# Drift is in radians a metre, and the scales are the shares of travel and of turning that odometry misses.
# The pan and roll are the errors of the camera's mounting.
X, Y, HEADING, HOME_HEADING, HALF_CONE, DRIFT, SCALE, TURN_SCALE, PAN, ROLL, FIRST_WALL = range(11)
USUAL_HALF_CONE_RAD = math.radians(9)
FIRST_SPREADS = (0, 0, 0, 0, math.radians(4), math.radians(1.5), 0.02, 0.03, math.radians(1.5), 0.01)
WANDER_PER_M = (0.01, 0.01, 0.013, 0, 0, 0.002, 0.001, 0, 0, 0)
WANDER_PER_RAD = (0.004, 0.004, 0.01, 0, 0, 0, 0, 0.001, 0, 0)
NOISE_M, NOISE_SHARE, ASKEW_SHARE = 0.015, 0.012, 0.2
DIRECTION_ERROR_RAD = math.radians(7)
SQUARE_RAD, FURTHEST_M = math.radians(14), 4.5  # of the echoes that are used
MOST_WALLS, KEPT_EVERY_M = 250, 1.5
GATE, BEYOND_END_M = 2.5, 0.8  # in standard deviations; and how far past its known end a wall may answer
WITNESSES, SHORTEST_M = 3, 0.2  # the echoes and the length that make a new wall
ECHOES_AT_REST, SIGHTINGS_AT_REST = 48, 6  # the same ones again say nothing new
WORST_SIGHTING_RAD = math.radians(3)
_FACINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Face(NamedTuple):
    """Where an echo came from, if that was a face square to the building."""

    side: int  # quarter turns from the x axis to the face
    offset_m: float  # that way, from the origin
    along_m: float  # a quarter turn on
    askew_rad: float  # of the sound's path; the sonar hears the nearest part of its cone
    off_axis_rad: float  # of the sonar itself


class Sighting(NamedTuple):
    """Which way a face lies that the camera has seen, from the robot's heading."""

    normal_rad: float
    error_rad: float
    per_roll: float  # how far a roll of the camera would seem to turn it


def face_of(sonar: Pose, range_m: float, half_cone_rad: float) -> Face:
    quarters = round(sonar.heading_rad / (math.pi / 2))
    off_axis_rad, (east, north) = sonar.heading_rad - quarters * math.pi / 2, _FACINGS[quarters % 4]
    askew_rad = math.copysign(max(abs(off_axis_rad) - half_cone_rad, 0.0), off_axis_rad)
    offset_m = east * sonar.x + north * sonar.y + range_m * math.cos(askew_rad)
    along_m = east * sonar.y - north * sonar.x + range_m * math.sin(askew_rad)
    return Face(quarters % 4, offset_m, along_m, askew_rad, off_axis_rad)


def find_wall_direction(cycles: Sequence[tuple[Pose, Sequence[Echo]]]) -> float:
    """Takes steps and echoes from the start. Returns the direction in which most echoes agree on a wall."""
    pose, heard = ORIGIN, []
    for step, echoes in cycles:
        pose = pose.compose(step)
        heard += [(*pose.compose(mount), range_m) for _, mount, range_m in echoes if range_m < FURTHEST_M]
    x, y, headings_rad, ranges_m = np.reshape(heard, (-1, 4)).T
    directions_rad = np.radians(np.arange(90))
    votes = np.zeros(len(directions_rad))
    for index, direction_rad in enumerate(directions_rad):
        quarters = np.rint((headings_rad - direction_rad) / (math.pi / 2))
        normals_rad = direction_rad + quarters * math.pi / 2
        off_axis_rad = np.abs(headings_rad - normals_rad)
        depths_m = ranges_m * np.cos(np.maximum(off_axis_rad - USUAL_HALF_CONE_RAD, 0))
        offsets_m = x * np.cos(normals_rad) + y * np.sin(normals_rad) + depths_m + 100 * (quarters % 4)
        offsets_m = np.sort(offsets_m[off_axis_rad < 1.4 * SQUARE_RAD])
        votes[index] = (np.searchsorted(offsets_m, offsets_m + 0.05) - np.arange(len(offsets_m))).sum()
    smoothed = sum(np.roll(votes, shift) * (7 - abs(shift)) for shift in range(-6, 7))
    return float(directions_rad[np.argmax(smoothed)])


@dataclass
class _Wall:
    side: int
    first_m: float
    last_m: float
    echoes: int = 0


class WallFilter:
    def __init__(self, home_rad: float) -> None:
        """`home_rad` is roughly the robot's heading in the building."""
        self._mean = np.zeros(FIRST_WALL + MOST_WALLS)
        self._mean[[HEADING, HOME_HEADING, HALF_CONE]] = home_rad, home_rad, USUAL_HALF_CONE_RAD
        self._covariance = np.diag(np.pad(np.square(FIRST_SPREADS), (0, MOST_WALLS)))
        self._covariance[HEADING : HOME_HEADING + 1, HEADING : HOME_HEADING + 1] = DIRECTION_ERROR_RAD**2
        self._walls: list[_Wall] = []
        # Past poses, and their covariance with the state, through which new echoes correct them too.
        self._past, self._past_covariance = np.empty(0), np.empty((0, len(self._mean)))
        self._keep_pose()
        self._strays: deque[Face] = deque(maxlen=150)  # recent echoes of no known wall
        self._echoes_at_rest = self._sightings_at_rest = 0

    @property
    def pose(self) -> Pose:
        x, y, heading_rad = self._mean[:3].tolist()
        return Pose(x, y, wrap_angle(heading_rad))

    @property
    def fix(self) -> Fix:
        newest = len(self._past) // 3 - 1
        return Fix(newest, self.pose_of(Fix(newest, ORIGIN)).step_to(self.pose))

    def pose_of(self, fix: Fix) -> Pose:
        return Pose(*self._past[3 * fix.keyframe :][:3].tolist()).compose(fix.step)

    @property
    def home_rad(self) -> float:
        return float(self._mean[HOME_HEADING])

    @property
    def half_cone_rad(self) -> float:
        return float(self._mean[HALF_CONE])

    @property
    def wheel_errors(self) -> tuple[float, float]:
        return float(self._mean[SCALE]), float(self._mean[DRIFT])

    @property
    def error_m(self) -> float:
        return math.sqrt(self._covariance[X, X] + self._covariance[Y, Y])

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN:
            self._move(step)
            self._echoes_at_rest = self._sightings_at_rest = 0
        for _, mount, range_m in echoes:
            self._echoes_at_rest += 1
            if range_m < FURTHEST_M and self._echoes_at_rest < ECHOES_AT_REST:
                self._hear(mount, range_m)

    def see(self, sighting: Sighting) -> None:
        self._sightings_at_rest += 1
        if self._sightings_at_rest < SIGHTINGS_AT_REST:
            self._square_up(HEADING, sighting)

    def see_from_home(self, sighting: Sighting) -> None:
        """It was made before the robot first moved."""
        self._square_up(HOME_HEADING, sighting)

    def _square_up(self, heading: int, sighting: Sighting) -> None:
        """A face that seems to be square to the building is taken to be so; the less, the further off."""
        gradient = np.zeros(FIRST_WALL)
        gradient[[heading, PAN, ROLL]] = 1, 1, sighting.per_roll
        miss_rad = -wrap_angle(4 * (sighting.normal_rad + float(gradient @ self._mean[:FIRST_WALL]))) / 4
        variance = gradient @ self._covariance[:FIRST_WALL, :FIRST_WALL] @ gradient + sighting.error_rad**2
        if sighting.error_rad < WORST_SIGHTING_RAD and miss_rad**2 < GATE**2 * variance:
            self._correct(np.pad(gradient, (0, len(self._walls))), miss_rad, variance + miss_rad**2)

    def _correct(self, gradient: Series, miss: float, variance: float) -> None:
        size = len(gradient)
        links = self._covariance[:size, :size] @ gradient
        for mean, covariance in (
            (self._mean[:size], self._covariance[:size]),
            (self._past, self._past_covariance),
        ):
            gain = covariance[:, :size] @ gradient / variance
            mean += gain * miss
            covariance[:, :size] -= np.outer(gain, links)
        self._mean[HALF_CONE] = max(self._mean[HALF_CONE], 0.0)

    def _keep_pose(self) -> None:
        self._past = np.append(self._past, self._mean[:3])
        self._past_covariance = np.vstack([self._past_covariance, self._covariance[:3]])
        self._since_kept_m = 0.0

    def _move(self, step: Pose) -> None:
        mean, covariance, (forward_m, left_m, turn_rad) = self._mean, self._covariance, step
        facing = Pose(0.0, 0.0, mean[HEADING])
        east_m, north_m = facing.to_world(forward_m * (1 + mean[SCALE]), left_m)
        mean[:3] += east_m, north_m, turn_rad * (1 + mean[TURN_SCALE]) + mean[DRIFT] * forward_m
        gradient = np.eye(3, FIRST_WALL)
        gradient[:2, HEADING], gradient[:2, SCALE] = (-north_m, east_m), facing.to_world(forward_m, 0)
        gradient[HEADING, [DRIFT, TURN_SCALE]] = forward_m, turn_rad
        covariance[:3] = gradient @ covariance[:FIRST_WALL]
        covariance[:, :3] = covariance[:, :FIRST_WALL] @ gradient.T
        wander = np.square(WANDER_PER_M) * abs(forward_m) + np.square(WANDER_PER_RAD) * abs(turn_rad)
        covariance[np.diag_indices(FIRST_WALL)] += wander
        self._past_covariance[:, :3] = self._past_covariance[:, :FIRST_WALL] @ gradient.T
        self._since_kept_m += abs(forward_m)
        if self._since_kept_m > KEPT_EVERY_M:
            self._keep_pose()

    def _hear(self, mount: Pose, range_m: float) -> None:
        mean, covariance, pose = self._mean, self._covariance, self.pose
        face = face_of(sonar := pose.compose(mount), range_m, self.half_cone_rad)
        if abs(face.off_axis_rad) > SQUARE_RAD:
            return
        (east, north), aside_m = _FACINGS[face.side], range_m * math.sin(face.askew_rad)
        gradient = np.zeros(FIRST_WALL)  # of the face's offset
        gradient[:3] = east, north, north * (sonar.x - pose.x) - east * (sonar.y - pose.y) - aside_m
        gradient[HALF_CONE] = abs(aside_m)
        size = FIRST_WALL + len(self._walls)
        links = gradient @ covariance[:FIRST_WALL, :size]
        noise_m = math.hypot(NOISE_M + NOISE_SHARE * range_m, ASKEW_SHARE * aside_m)
        own = float(links[:FIRST_WALL] @ gradient) + noise_m**2
        matches = []
        for index, wall in enumerate(self._walls, FIRST_WALL):
            if (
                wall.side == face.side
                and wall.first_m - BEYOND_END_M < face.along_m < wall.last_m + BEYOND_END_M
            ):
                variance, miss_m = (
                    own - 2 * links[index] + covariance[index, index],
                    mean[index] - face.offset_m,
                )
                matches.append((miss_m**2 / variance, index, miss_m, variance))
        strain, index, miss_m, variance = min(matches, default=(math.inf, 0, 0.0, 0.0))
        if strain < GATE**2:
            self._correct(
                np.pad(gradient, (0, size - FIRST_WALL)) - np.eye(1, size, index)[0], miss_m, variance
            )
            wall = self._walls[index - FIRST_WALL]
            wall.first_m, wall.last_m = min(wall.first_m, face.along_m), max(wall.last_m, face.along_m)
            wall.echoes += 1
        elif strain > (1.5 * GATE) ** 2 and (wall_found := self._witnessed(face, noise_m)):
            index = self._add(wall_found, face.offset_m, links, own)
            self._past_covariance[:, index] = self._past_covariance[:, :FIRST_WALL] @ gradient

    def _witnessed(self, face: Face, noise_m: float) -> _Wall | None:
        spots_m = [face.along_m] + [
            each.along_m
            for each in self._strays
            if each.side == face.side
            and abs(each.offset_m - face.offset_m) < noise_m
            and abs(each.along_m - face.along_m) < BEYOND_END_M
        ]
        self._strays.append(face)
        is_wall = len(spots_m) >= WITNESSES and max(spots_m) - min(spots_m) > SHORTEST_M
        return _Wall(face.side, min(spots_m), max(spots_m)) if is_wall else None

    def _add(self, wall: _Wall, offset_m: float, links: Series, variance: float) -> int:
        """Returns its index. Once there are too many, it takes the place of the one that was heard least."""
        if len(self._walls) < MOST_WALLS:
            place = len(self._walls)
            self._walls.append(wall)
        else:
            place = min(range(MOST_WALLS), key=lambda each: self._walls[each].echoes)
            self._walls[place] = wall
        index = FIRST_WALL + place
        self._covariance[index, : len(links)] = self._covariance[: len(links), index] = links
        self._mean[index], self._covariance[index, index] = offset_m, variance
        return index
