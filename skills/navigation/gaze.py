"""Where the camera looks when no skill aims it: first the route ahead, then unsearched floor."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from config.geometry import Point
from skills.mapping.coverage import BEARINGS

if TYPE_CHECKING:
    from skills.robot import Robot

PATROL_TILT_RAD = math.radians(-12)
LOWEST_TILT_RAD = math.radians(-25)
PAN_LIMIT_RAD = math.radians(100)
PAN_RAD_S = math.radians(80)
PANS_RAD = np.arange(-100, 101, 10) * math.pi / 180
AHEAD_M = 1.2
UNDER_VIEW_M = 0.75  # nearer floor is below the frame, or behind the load
SWATH_M = 0.3
TURNING_SWATH_M = 0.42  # near a route's end, where the next will begin with a turn
FRESH_S = 8.0


class Gaze:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        # To the nearest floor on the route that the camera has never shown.
        self.uninspected_ahead_m = math.inf
        self.is_idle = False  # at its last choice, nothing asked for a look
        self._stale_spot: Point | None = None
        self._ahead: Point | None = None

    def check_route(self, now_s: float) -> None:
        robot, here = self._robot, self._robot.pose[:2]
        self.uninspected_ahead_m, self._stale_spot, self._ahead = math.inf, None, None
        path = robot.driver.path
        for spot in path[robot.driver.passed : robot.driver.passed + 48 : 2]:
            away_m = math.dist(here, spot)
            if away_m > AHEAD_M:
                return
            if away_m < UNDER_VIEW_M - SWATH_M:
                continue
            self._ahead = spot
            swath_m = TURNING_SWATH_M if math.dist(spot, path[-1]) < TURNING_SWATH_M else SWATH_M
            shown_s, x, y = robot.obstacles.least_known(spot, swath_m, here, UNDER_VIEW_M)
            if shown_s < 0:
                self.uninspected_ahead_m, self._stale_spot = math.dist(here, (x, y)), (x, y)
                return
            if now_s - shown_s > FRESH_S:
                self._stale_spot = self._stale_spot or (x, y)

    def choose(self) -> tuple[float, float]:
        """Pan and tilt."""
        self.is_idle = False
        if self._robot.command.speed_m_s < 0 and not self._robot.driver.path:
            return 0.0, PATROL_TILT_RAD  # backing off shows what lay at the gripper
        if self._stale_spot:
            return self.pan_towards(self._stale_spot), PATROL_TILT_RAD
        pan_rad = self.best_search_pan()
        if pan_rad is None:
            self.is_idle = True
            pan_rad = self.pan_towards(self._ahead) if self._ahead else 0.0
        return pan_rad, PATROL_TILT_RAD

    def best_search_pan(self) -> float | None:
        """The most unsearched floor for the time that looking there takes; None if none is in reach."""
        robot = self._robot
        pose = robot.pose_soon
        unseen = robot.coverage.unseen_by_bearing(pose.x, pose.y)
        if not unseen.any():
            return None
        bins = np.rint((pose.heading_rad + PANS_RAD) * BEARINGS / math.tau).astype(int)
        gains = unseen[(bins - 1) % BEARINGS] + 1.1 * unseen[bins % BEARINGS] + unseen[(bins + 1) % BEARINGS]
        # Floor off to the side is about to be left behind, and what is ahead will get another chance.
        worth = (
            np.sqrt(gains)
            * (1 + 0.5 * np.abs(PANS_RAD))
            / (0.6 + np.abs(PANS_RAD - robot.head_rad[0]) / PAN_RAD_S)
        )
        return float(PANS_RAD[worth.argmax()]) if gains.any() else None

    def pan_towards(self, spot: Point) -> float:
        forward_m, left_m = self._robot.pose_soon.to_local(*spot)
        pan_rad = math.atan2(left_m, forward_m - self._robot.settings.camera.lens_forward_m)
        return min(max(pan_rad, -PAN_LIMIT_RAD), PAN_LIMIT_RAD)

    def watch(self, spot: Point) -> None:
        """Keep a spot in the frame: at the papers' tilt of -10 from half a metre, and lower from nearer."""
        robot = self._robot
        camera = robot.settings.camera
        range_m = math.dist(robot.pose_soon.to_world(camera.lens_forward_m, 0), spot)
        tilt_rad = math.radians(9) - math.atan2(camera.lens_height_m, range_m)
        robot.aim_head(self.pan_towards(spot), min(max(tilt_rad, LOWEST_TILT_RAD), math.radians(-10)))
