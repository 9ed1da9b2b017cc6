"""Drives planned routes. Each routine is a generator that steps once a cycle and returns why it failed."""

import math
from collections.abc import Generator
from itertools import groupby

import numpy as np

from config.geometry import Point, Pose, wrap_angle
from config.kernels import Floats
from skills.actuation.base import BaseHandle
from skills.actuation.gaze import UNDER_VIEW_M, Gaze
from skills.grids.cells import Field
from skills.grids.cost_field import CostField
from skills.grids.footprint import is_squeezed
from skills.navigation import chokepoints, reachability
from skills.navigation.goals import Goal, lined_up, open_floor, seeds_of, within
from skills.navigation.reachability import Impasse
from skills.navigation.search import AT_REST, CLEARANCE, FORWARD, GEAR, HEADING, SPIN, NoRoute, find_route
from skills.world.litter import Item
from skills.world.obstacles import is_known_behind
from skills.world.world import World

Steps = Generator[None, None, str | None]

REVERSE_M_S = 0.35
CRAWL_M_S = 0.07
PATIENCE_S = 1.2
STUCK_S = 7.0  # without getting anywhere
CHECKED_POSES = 30
# A way that has just closed is often a person's doing. Before a long way round, the robot waits a little.
DETOUR_M, WAIT_S_PER_M, LONGEST_WAIT_S, REPLANNING_S = 6.0, 0.6, 16.0, 1.0
BLOCKED = "blocked"


class Driver:
    def __init__(self, world: World, base: BaseHandle, gaze: Gaze) -> None:
        self._world, self._base, self._gaze = world, base, gaze
        self._moving_s = 0.0
        self._beyond_gap: list[Point] = []  # the rest of the way, if a tight gap stopped the last search

    def travel(self, goal: Goal, end_speed_m_s: float = 0.0) -> Steps:
        """An end speed suits a goal that leaves a run ahead. Fails with `no-path`, `blocked` or `stalled`."""
        world = self._world
        progress_at, progress_s = world.pose[:2], world.clock_s
        left_m, closed_s = math.inf, 0.0  # of the last route, when it closed
        try:
            while world.clock_s - progress_s < STUCK_S:  # plan again whenever the route closes
                gear = FORWARD if world.state.speed_m_s > 0.1 else AT_REST
                route = yield from find_route(world.obstacles, world.body, world.pose_soon, gear, goal)
                if isinstance(route, NoRoute):
                    self._beyond_gap = route.rest_of_way
                    return "no-path"
                started_s, extra_m = world.clock_s, _length_m(route) - left_m
                if extra_m > DETOUR_M and started_s - closed_s < min(WAIT_S_PER_M * extra_m, LONGEST_WAIT_S):
                    while world.clock_s < started_s + REPLANNING_S:
                        yield
                    progress_s = world.clock_s
                    continue
                trouble = yield from self._follow(route, end_speed_m_s)
                left_m, closed_s = _length_m(route[self._base.passed :]), world.clock_s
                if trouble is None and goal.facing:
                    return (yield from self._face(goal.x, goal.y, math.radians(10 if end_speed_m_s else 5)))
                if trouble != BLOCKED:
                    return trouble
                if math.dist(progress_at, world.pose[:2]) > 0.3:
                    progress_at, progress_s = world.pose[:2], world.clock_s
                if world.clock_s == started_s:
                    yield
            return BLOCKED
        finally:
            self._base.route, self._base.passed = [], 0

    def go_within(self, x: float, y: float, radius_m: float, *, facing: bool) -> Steps:
        return self.travel(within(self._world.plan.solid, x, y, min(radius_m, 10.0), facing=facing))

    def go_to_open_floor(self) -> Steps:
        """Drive to the nearest spot that has room to turn, and to spare."""
        world, body = self._world, self._world.body
        return self.travel(
            open_floor(world.obstacles.field, *world.pose[:2], body.roomy_m, body.swing_m + 0.4)
        )

    def run_in(
        self,
        field: Field,
        circles: Floats,
        spot: Point,
        span_m: tuple[float, float],
        margin_m: float,
        reach: CostField | None = None,
    ) -> Goal | None:
        """Where to start from, to drive straight at a spot, ending and starting at the distances of `span_m`.

        The start must be within `reach`, which by default is what the map connects to home.
        """
        goal = lined_up(field, circles, *spot, *span_m, margin_m)
        starts = seeds_of(goal, field, self._world.body.passable_m)[:, :2]
        return goal if np.isfinite((reach or self._world.plan.from_home).at_each(starts)).any() else None

    def costs_from_here(self) -> Generator[None, None, CostField]:
        return reachability.costs_from_here(self._world)

    def way_on_map(self, spot: Point) -> Generator[None, None, list[Point]]:
        return reachability.way_on_map(self._world, spot)

    def shuts_a_way(self, slot: Point) -> bool:
        return chokepoints.shuts_a_way(self._world, slot)

    def cuts_off_work(self, slot: Point) -> bool:
        return chokepoints.cuts_off_work(self._world, slot)

    def from_this_side(self, goal: Goal) -> Goal:
        return chokepoints.from_this_side(self._world, goal)

    def find_impasse(self, spot: Point, target: Item | None = None) -> Generator[None, None, Impasse]:
        """After `no-path` on the way to a spot, find what stopped the search."""
        return reachability.find_impasse(self._world, spot, self._beyond_gap, target)

    def _face(self, x: float, y: float, tolerance_rad: float) -> Steps:
        forward_m, left_m = self._world.pose_soon.to_local(x, y)
        trouble = yield from self.turn(math.atan2(left_m, forward_m), tolerance_rad)
        return None if trouble == BLOCKED else trouble  # as near as it could get

    def turn(self, angle_rad: float, tolerance_rad: float) -> Steps:
        world = self._world
        braking_rad_s2 = 0.6 * math.radians(self._world.observation.motion.turn_acceleration_deg_s2)
        heading_rad = world.pose.heading_rad
        self._moving_s = world.clock_s
        while True:
            angle_rad -= wrap_angle(world.pose_soon.heading_rad - heading_rad)
            heading_rad = world.pose_soon.heading_rad
            if abs(angle_rad) < tolerance_rad:
                return None
            if trouble := self._trouble():
                return trouble
            rate_rad_s = min(math.sqrt(2 * braking_rad_s2 * abs(angle_rad)), 3.5 * abs(angle_rad))
            self._base.drive(0.0, math.copysign(rate_rad_s, angle_rad))
            yield

    def straight(self, distance_m: float, speed_m_s: float = REVERSE_M_S) -> Steps:
        """Drive by odometry, backwards if the distance is negative. Fails with `blocked` or `stalled`."""
        world, sign = self._world, math.copysign(1, distance_m)
        start = world.state.odometry
        self._moving_s = world.clock_s
        while True:
            done_m = start.to_local(*world.state.odometry[:2])[0] + world.state.speed_m_s * world.lag_s
            if (left_m := sign * (distance_m - done_m)) < 0.01:
                return None
            if trouble := self._trouble():
                return trouble
            obstacles, stops_at = world.obstacles, world.pose_soon.compose(Pose(-0.08, 0, 0))
            if sign < 0 and not is_known_behind(
                obstacles.field,
                obstacles.inspected_s,
                (world.body.rear_m, world.body.half_width_m),
                *stops_at,
            ):
                return BLOCKED
            self._base.drive(sign * min(speed_m_s, self.speed_to_stop_in(left_m)), 0.0)
            yield

    def run_up_to(self, spot: Point, reach_m: float, speed_m_s: float) -> Steps:
        """Drive until a spot roughly ahead is `reach_m` from the axle. Fails with `blocked` or `stalled`."""
        self._moving_s = self._world.clock_s
        while (left_m := self._world.pose_soon.to_local(*spot)[0] - reach_m) > 0.025:
            if trouble := self._trouble():
                return trouble
            self.steer_at(spot, min(speed_m_s, self.speed_to_stop_in(left_m - 0.02)))
            yield
        return None

    def steer_at(self, spot: Point, speed_m_s: float) -> float:
        """Steer for one cycle, more slowly the further off the spot's bearing is. Returns that bearing."""
        forward_m, left_m = self._world.pose_soon.to_local(*spot)
        bearing_rad = math.atan2(left_m, forward_m)
        self._base.drive(speed_m_s * max(0.0, 1 - (bearing_rad / 0.25) ** 2), 2.5 * bearing_rad)
        return bearing_rad

    def speed_to_stop_in(self, distance_m: float, end_speed_m_s: float = 0.0) -> float:
        braking_m_s2 = 0.7 * self._world.observation.motion.deceleration_m_s2
        return max(math.sqrt(end_speed_m_s**2 + 2 * braking_m_s2 * max(distance_m, 0.0)), CRAWL_M_S)

    @property
    def _is_refused(self) -> bool:
        """Whether an obstacle made the governor stop the last wish altogether."""
        allowed = self._base.allowed
        return allowed.held_by == "obstacle" and not (allowed.speed_m_s or allowed.turn_rad_s)

    def _trouble(self) -> str | None:
        world = self._world
        if world.state.stalled or world.state.front_bumped:
            return "stalled" if self._base.allowed.held_by in ("stall", "bump") else None
        # Silent sensors are no fault of the route: wait for them.
        if not self._is_refused:
            self._moving_s = world.clock_s
        return BLOCKED if world.clock_s - self._moving_s > PATIENCE_S else None

    def _follow(self, route: Floats, end_speed_m_s: float) -> Steps:
        world = self._world
        self._base.route, self._base.passed = [(x, y) for x, y in route[:, :2].tolist()], 0
        self._moving_s = world.clock_s
        legs, version = self._drive_legs(route, end_speed_m_s), world.obstacles.version
        while True:
            if version != world.obstacles.version:
                version = world.obstacles.version
                ahead = route[self._base.passed + 1 : self._base.passed + CHECKED_POSES]
                if is_squeezed(world.obstacles.field, world.body.outline, ahead):
                    return BLOCKED
            try:
                next(legs)
            except StopIteration as end:
                trouble: str | None = end.value
                return trouble
            yield

    def _drive_legs(self, route: Floats, end_speed_m_s: float) -> Steps:
        rows = route.tolist()
        for gear, indices in groupby(range(1, len(rows)), lambda index: rows[index][GEAR]):
            leg = list(indices)
            first, last = leg[0] - 1, leg[-1]
            if gear == SPIN:
                planned_rad = rows[last][HEADING] - rows[first][HEADING]
                angle_rad = planned_rad + wrap_angle(rows[first][HEADING] - self._world.pose_soon.heading_rad)
                room_m = min(row[CLEARANCE] for row in rows[last : last + 4])
                drives_off = last + 6 < len(rows) and rows[last + 6][GEAR] == FORWARD
                tolerance_deg = 4 if room_m < 0.2 else 30 if drives_off else 14
                trouble = yield from self.turn(angle_rad, math.radians(tolerance_deg))
                self._base.passed = last
            else:
                rolls_on = gear == FORWARD and last == len(rows) - 1
                trouble = yield from self._pursue(rows, first, last, end_speed_m_s * rolls_on)
            if trouble:
                return trouble
        return None

    def _pursue(self, rows: list[list[float]], first: int, last: int, end_speed_m_s: float) -> Steps:
        """Steer for a point some way along the leg: nearer, and more slowly, where the route is tight."""
        world, sign = self._world, rows[last][GEAR]
        poses = [Pose(*row[:3]) for row in rows[first : last + 1]]
        to_end_m = [0.0]
        for later, earlier in zip(poses[::-1], poses[-2::-1], strict=False):
            to_end_m.append(to_end_m[-1] + math.dist(earlier[:2], later[:2]))
        to_end_m.reverse()
        index, straight_until_s = 0, -math.inf
        while True:
            pose = world.pose_soon
            while index + 1 < len(poses) and sign * poses[index + 1].to_local(pose.x, pose.y)[0] > 0:
                index += 1
            self._base.passed = first + index
            along_m, astray_m = poses[index].to_local(pose.x, pose.y)
            left_m = to_end_m[index] - sign * along_m
            if left_m < 0.015:
                return None
            if trouble := BLOCKED if abs(astray_m) > 0.3 else self._trouble():
                return trouble
            room_m = min(
                row[CLEARANCE] for row in rows[self._base.passed : min(self._base.passed + 5, last) + 1]
            )
            aim_m = left_m - min(max(0.15 + 2 * room_m, 0.25), 0.35 + 0.7 * abs(world.state.speed_m_s))
            aim = next(
                (ahead for ahead in range(index, len(poses)) if to_end_m[ahead] <= aim_m), len(poses) - 1
            )
            forward_m, aside_m = pose.to_local(*poses[aim].to_world(sign * (to_end_m[aim] - aim_m), 0))
            curvature = 2 * aside_m / (forward_m**2 + aside_m**2)
            if (
                self._is_refused
                and abs(aside_m) < abs(forward_m) / 2
                and world.clock_s > straight_until_s + 0.15
            ):
                straight_until_s = world.clock_s + 0.4  # to cut the corner may swing the tail into something
            if world.clock_s < straight_until_s:
                curvature = 0.0
            speed_m_s = min(
                self._world.observation.motion.max_speed_m_s if sign > 0 else REVERSE_M_S,
                self.speed_to_stop_in(left_m, end_speed_m_s),
                self.speed_to_stop_in(self._gaze.uninspected_ahead_m - UNDER_VIEW_M - 0.1)
                if sign > 0
                else math.inf,
                max(0.06 + 2.6 * room_m, 0.12),
                0.9 / max(abs(curvature), 1e-6),
            )
            self._base.drive(sign * speed_m_s, sign * speed_m_s * curvature)
            yield


def _length_m(route: Floats) -> float:
    return float(np.hypot(*np.diff(route[:, :2], axis=0).T).sum())
