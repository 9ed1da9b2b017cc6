"""Drives a lost robot to new ground, by what it has sensed and by the map at its likeliest pose."""

import math
from collections.abc import Callable, Generator

import cv2
import numpy as np

from config.geometry import Point, Pose
from config.kernels import Grid
from skills.actuation.base import BaseHandle
from skills.actuation.governor import ROAMING_M_S
from skills.grids.cells import CELL_M, Field, centres_of
from skills.grids.cost_field import NODE_M, CostField
from skills.grids.field import distance_at
from skills.navigation.driver import Driver, Steps
from skills.navigation.goals import within
from skills.world.world import World

HELD_S, REPLANNING_S = 0.4, 1.5
STRETCH_NODES, ARRIVED_M, SPARE_M = 13, 0.25, 0.05
WEAVE_RAD, WEAVE_S = math.radians(14), 3.0
HORIZON_M, AIM_M, ROOMY_M, SHUNNED_M = 6.0, 0.7, 0.5, 0.6
NEW_GROUND_M = 5.0  # further than this from where it has been, a spot is no newer


class Roamer:
    def __init__(self, world: World, base: BaseHandle, driver: Driver, pan: Callable[[float], None]) -> None:
        self._world, self._base, self._driver, self._pan = world, base, driver, pan
        self._been = list[Point]()
        self._goal: Point | None = None

    def drive_a_stretch(self, guess: Pose | None) -> Steps:
        """It ends early if the robot may roam no longer."""
        self._been.append(self._world.pose[:2])
        way = yield from self._way_to_new_ground(guess)
        trouble = yield from self._while_allowed(self._follow(way))
        self._goal = way[-1] if way and not trouble else None
        self._been += way[-1:] if trouble else []
        return trouble

    def _while_allowed(self, steps: Steps) -> Steps:
        while self._world.position.may_roam:
            try:
                next(steps)
            except StopIteration as end:
                trouble: str | None = end.value
                return trouble
            yield
        steps.close()
        return "held"

    def _follow(self, way: list[Point]) -> Steps:
        """Where there is room the robot weaves, and elsewhere it takes a route for its true shape."""
        driver, sensed = self._driver, self._world.obstacles.field
        if not way:
            return (yield from driver.go_to_open_floor())
        stretch = way[:STRETCH_NODES]
        is_roomy = all(distance_at(self._field, *spot) > ROOMY_M for spot in stretch[STRETCH_NODES // 4 :])
        if is_roomy and not (yield from self._weave_along(way)):
            return None
        return (yield from driver.travel(within(sensed, *stretch[-1], ARRIVED_M, facing=False), ROAMING_M_S))

    def _weave_along(self, way: list[Point]) -> Steps:
        """A smooth wall answers only a sonar that faces it squarely, so the robot swings to and fro."""
        world = self._world
        moving_s, until_s, index = world.clock_s, world.clock_s + REPLANNING_S, 0
        while world.clock_s < until_s:
            while index + 1 < len(way) and math.dist(world.pose[:2], way[index]) < AIM_M:
                index += 1
            forward_m, left_m = world.pose_soon.to_local(*way[index])
            if abs(bearing_rad := math.atan2(left_m, forward_m)) > 3 * WEAVE_RAD:
                if trouble := (yield from self._driver.turn(bearing_rad, 2 * WEAVE_RAD)):
                    return trouble
                moving_s, until_s = world.clock_s, world.clock_s + REPLANNING_S
                continue
            swing_rad = WEAVE_RAD * math.copysign(1, math.sin(math.tau * world.clock_s / WEAVE_S))
            self._base.drive(ROAMING_M_S, 1.5 * (bearing_rad + swing_rad))
            self._pan((bearing_rad + swing_rad) / 2)
            yield
            if self._base.allowed.speed_m_s:
                moving_s = world.clock_s
            elif world.clock_s > moving_s + HELD_S:
                return "blocked"
        return None

    def _way_to_new_ground(self, likeliest: Pose | None) -> Generator[None, None, list[Point]]:
        """To a spot that is far from where it has been, easy to reach, and ahead or at the last goal."""
        world = self._world
        for guess in likeliest, None:
            self._field = self._likely_obstacles(guess)
            costs = CostField.outward(self._field, world.pose[:2], world.body.roomy_m + SPARE_M)
            yield from costs.spread(slack_m=1.5 * HORIZON_M)
            spots = centres_of(self._field, 3 * NODE_M, *np.nonzero(np.isfinite(costs.costs[::3, ::3])))
            offsets = spots - world.pose[:2]
            if (is_far := np.hypot(*offsets.T) > 2 * AIM_M).any():
                seeds = [(*spot, 0.0) for spot in self._been if distance_at(self._field, *spot)]
                apart = CostField(self._field, seeds, world.pose[:2], costs.passable_m)
                yield from apart.spread(slack_m=NEW_GROUND_M)
                newness_m = apart.at_each(spots).clip(max=NEW_GROUND_M)
                ahead = np.cos(np.arctan2(offsets[:, 1], offsets[:, 0]) - world.pose.heading_rad)
                is_wanted = np.hypot(*(spots - (self._goal or world.pose[:2])).T) < AIM_M
                worths = newness_m + 0.7 * (ahead + is_wanted) - 0.3 * costs.at_each(spots)
                return costs.way_from(*spots[np.where(is_far, worths, -np.inf).argmax()])[::-1]
        return []

    def _likely_obstacles(self, guess: Pose | None) -> Field:
        """Round the robot: what it has sensed, and what the map shows if the guess is right."""
        world, side = self._world, round(2 * HORIZON_M / CELL_M)
        corner = Pose(world.pose.x - HORIZON_M, world.pose.y - HORIZON_M, 0.0)

        def cut_out(field: Field, at: Pose) -> Grid:
            cos, sin = math.cos(at.heading_rad), math.sin(at.heading_rad)
            to_field = np.array(
                [[cos, -sin, (at.x - field[1]) / CELL_M], [sin, cos, (at.y - field[2]) / CELL_M]]
            )
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
            return np.asarray(cv2.warpAffine(field[0], to_field, (side, side), flags=flags), np.float32)

        grid = cut_out(world.obstacles.field, corner)
        if guess:
            on_map = guess.compose(world.pose.step_to(corner))
            grid = np.minimum(grid, cut_out(world.plan.off_limits, on_map))
            if world.plan.forbidden:
                grid = np.minimum(grid, cut_out(world.plan.forbidden, on_map) - np.float32(SHUNNED_M))
        return grid, corner.x, corner.y
