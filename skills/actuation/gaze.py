"""Where the camera looks when no skill aims it: first the route ahead, then unsearched floor."""

import math
from collections import deque
from functools import lru_cache

import numpy as np

from config.geometry import Point, wrap_angle
from config.kernels import Ints, Series
from memory import Fact, Memory
from skills.actuation.aiming import aim_at, pan_towards, sweep_rad, turn_to_show
from skills.actuation.base import BaseHandle
from skills.grids.field import in_sight
from skills.world.coverage import BEARINGS
from skills.world.world import World

PATROL_TILT_RAD = math.radians(-12)
PAN_RAD_S = math.radians(80)
PANS_RAD = np.arange(-100, 101, 10) * math.pi / 180
AHEAD_M = 1.2
UNDER_VIEW_M = 0.75  # nearer floor is below the frame, or behind the load
URGENCY = 30  # floor that no later viewpoint shows would need a trip of its own
FRESH_S = 8.0
GLANCE_M = UNDER_VIEW_M + 0.3  # from further off, the route itself may yet bring it into view
SAME_SPOT_M = 0.25
BACK_ON_COURSE_RAD = math.radians(10)
INSET_RAD = math.radians(12)  # from the side of the frame, to show what lies round the spot too
GLANCE_S = 4.0


class Gaze:
    def __init__(self, world: World, base: BaseHandle, memory: Memory) -> None:
        self._world, self._base, self._memory = world, base, memory
        self._cells_shown_from = lru_cache(512)(world.coverage.cells_shown_from)
        self._later_viewpoints: list[Fact] = []
        self._worth = np.full(world.coverage.owed.size, float(URGENCY))  # of looking at each cell now
        self._shown_later: list[Ints] = []
        # To the nearest floor on the route that the camera has never shown.
        self.uninspected_ahead_m = math.inf
        self.is_idle = False  # at its last choice, nothing asked for a look
        self._stale_spot: Point | None = None
        self._ahead: Point | None = None

    @property
    def uninspected_spot(self) -> Point | None:
        return self._stale_spot if self.uninspected_ahead_m < math.inf else None

    def can_spare_a_look_at(self, spot: Point) -> bool:
        """Not while the route is unseen, nor round a corner, behind which someone may stand."""
        world = self._world
        return self.uninspected_ahead_m == math.inf and in_sight(world.plan.fixed, *world.pose[:2], *spot)

    def check_route(self, now_s: float) -> None:
        world, here = self._world, self._world.pose[:2]
        self.uninspected_ahead_m, self._stale_spot, self._ahead = math.inf, None, None
        path, passed = self._base.route, self._base.passed
        # Near a route's end the swath is wider, since the next route will begin with a turn.
        straight_m, turning_m = world.body.passable_m + 0.03, world.body.swing_m + 0.05
        for spot in path[passed : passed + 48 : 2]:
            away_m = math.dist(here, spot)
            if away_m > AHEAD_M:
                return
            if away_m < UNDER_VIEW_M - straight_m:
                continue
            self._ahead = spot
            swath_m = turning_m if math.dist(spot, path[-1]) < turning_m else straight_m
            shown_s, x, y = world.obstacles.least_known(spot, swath_m, here, UNDER_VIEW_M)
            if shown_s < 0:
                self.uninspected_ahead_m, self._stale_spot = math.dist(here, (x, y)), (x, y)
                return
            if now_s - shown_s > FRESH_S:
                self._stale_spot = self._stale_spot or (x, y)

    def choose(self) -> tuple[float, float]:
        """The pan and tilt to ask for."""
        self.is_idle = False
        if self._world.camera.blindness == "head-stuck":  # only a pan can show that it obeys again
            return sweep_rad(self._world.observation.time_s), PATROL_TILT_RAD
        if spot := self._base.allowed.look_at:
            return aim_at(self._world, spot)
        if self._base.allowed.speed_m_s < 0 and not self._base.route:
            return 0.0, PATROL_TILT_RAD  # backing off shows what lay at the gripper
        if self._stale_spot:
            return pan_towards(self._world, self._stale_spot), PATROL_TILT_RAD
        for *_, x, y in self._memory.facts("next-frontier"):
            return pan_towards(self._world, (x, y)), PATROL_TILT_RAD
        pan_rad = self.best_search_pan()
        if pan_rad is None:
            self.is_idle = True
            pan_rad = pan_towards(self._world, self._ahead) if self._ahead else 0.0
        return pan_rad, PATROL_TILT_RAD

    def best_search_pan(self) -> float | None:
        """The most unsearched floor for the time that looking there takes; None if none is in reach."""
        world = self._world
        pose = world.pose_soon
        unseen = self._unseen_by_bearing(pose[:2])
        if not unseen.any():
            return None
        bins = np.rint((pose.heading_rad + PANS_RAD) * BEARINGS / math.tau).astype(int)
        gains = unseen[(bins - 1) % BEARINGS] + 1.1 * unseen[bins % BEARINGS] + unseen[(bins + 1) % BEARINGS]
        # Floor off to the side is about to be left behind, and what is ahead will get another chance.
        worth = (
            np.sqrt(gains)
            * (1 + 0.5 * np.abs(PANS_RAD))
            / (0.6 + np.abs(PANS_RAD - world.camera.head_rad[0]) / PAN_RAD_S)
        )
        return float(PANS_RAD[worth.argmax()]) if gains.any() else None

    def unseen_bearing(self) -> float | None:
        """The direction of the unsearched floor that is most worth a look from here."""
        by_bearing = self._unseen_by_bearing(self._world.pose[:2])
        return int(by_bearing.argmax()) * math.tau / BEARINGS if by_bearing.any() else None

    def unseen_bearings(self) -> Series:
        """List the directions of unsearched floor, leaving out what can wait if there is any that cannot."""
        by_bearing = self._unseen_by_bearing(self._world.pose[:2])
        bins = np.flatnonzero(by_bearing >= (URGENCY if by_bearing.max() >= URGENCY else 1))
        return np.asarray(bins * math.tau / BEARINGS, float)

    def _unseen_by_bearing(self, spot: Point) -> Series:
        if (facts := self._memory.facts("later-viewpoints")) != self._later_viewpoints:
            for cells in self._shown_later:
                self._worth[cells] = URGENCY
            self._later_viewpoints = facts
            self._shown_later = [self._cells_shown_from(*each) for _, spots in facts for each in spots]
            for cells in self._shown_later:
                self._worth[cells] = 1
        return self._world.coverage.unseen_by_bearing(*spot, self._worth)


class Glance:
    """A fixed camera looks aside by turning the whole robot, which then turns back to its route."""

    def __init__(self, world: World, base: BaseHandle, gaze: Gaze) -> None:
        self._world, self._base, self._gaze = world, base, gaze
        self._spot: Point | None = None  # until it has been looked at
        self._course_rad: float | None = None  # the heading to go back to
        self._deadline_s = 0.0
        self._tried: deque[Point] = deque(maxlen=16)

    def turn_rad_s(self) -> float | None:
        """Call it once a cycle. While it returns a rate, the robot should turn instead of driving on."""
        world, base = self._world, self._base
        if not (base.route and base.wish[0] > 0):
            self._spot = self._course_rad = None
        elif self._course_rad is None:
            self._begin()
        elif base.allowed.held_by == "obstacle" and not base.allowed.turn_rad_s:
            self._deadline_s = -math.inf  # there is no room to turn further
        if self._course_rad is None:
            return None
        if world.clock_s > self._deadline_s or self._has_looked():
            self._course_rad = self._course_rad if self._spot else None
            self._spot, self._deadline_s = None, world.clock_s + GLANCE_S
        if self._spot:
            return _rate_rad_s(turn_to_show(world, world.pose_soon, self._spot, INSET_RAD))
        if self._course_rad is not None:
            angle_rad = wrap_angle(self._course_rad - world.pose_soon.heading_rad)
            if abs(angle_rad) > BACK_ON_COURSE_RAD:
                return _rate_rad_s(angle_rad)
        self._course_rad = None
        return None

    def _begin(self) -> None:
        world, spot = self._world, self._gaze.uninspected_spot
        if (
            spot
            and math.dist(spot, world.pose[:2]) < GLANCE_M
            and turn_to_show(world, world.pose_soon, spot, 0.0)
            and all(math.dist(spot, each) > SAME_SPOT_M for each in self._tried)
            and in_sight(world.plan.solid, *world.pose[:2], *spot)
        ):
            self._tried.append(spot)
            self._spot, self._course_rad = spot, world.pose_soon.heading_rad
            self._deadline_s = world.clock_s + GLANCE_S

    def _has_looked(self) -> bool:
        picture, spot = self._world.camera.picture, self._spot
        return bool(picture and spot and not turn_to_show(self._world, picture.pose, spot, INSET_RAD / 2))


def _rate_rad_s(angle_rad: float) -> float:
    return math.copysign(min(0.3 + 3 * abs(angle_rad), 1.5), angle_rad) if angle_rad else 0.0
