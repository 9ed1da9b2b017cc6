"""What the robot does to find out where it is."""

import math
from collections.abc import Generator

import cv2
import numpy as np

from config.geometry import Point, Pose
from config.kernels import Grid
from skills.framework.contract import Outcome
from skills.grids.cells import CELL_M, Field, centres_of
from skills.grids.cost_field import NODE_M, CostField
from skills.grids.field import distance_at
from skills.navigation.goals import within
from skills.routine import Routine, Steps

LISTEN_S, PATIENCE_S = 1.0, 45.0
TURN_RAD_S = 0.5
ROAM_M_S, HELD_S, REPLANNING_S = 0.3, 0.4, 1.5
STRETCH_NODES, ARRIVED_M, SPARE_M = 13, 0.25, 0.05
WEAVE_RAD, WEAVE_S, LOOK_DOWN_RAD = math.radians(14), 3.0, math.radians(-16)
HORIZON_M, AIM_M, ROOMY_M, SHUNNED_M = 6.0, 0.7, 0.5, 0.6
NEW_GROUND_M = 5.0  # further than this from where it has been, a spot is no newer


class Relocalise(Routine):
    """Listen, turn, and drive about where that is safe, until the robot knows where it is.

    The radius is for a localiser of your own, since the shipped one searches the whole floor.
    Fails: still-lost.
    """

    resources = ("base", "head")
    fails_with = ("still-lost",)
    radius: float | None = None

    def run(self) -> Steps:
        robot, world = self.robot, self.robot.world
        yield from self.wait_until(lambda: robot.state.is_still, 2.0)
        if self.radius and world.position.lost:
            robot.estimation.pose.localiser.search(self.radius)
        yield from self.wait_until(lambda: not world.position.lost, LISTEN_S)
        deadline_s, side, been, goal = self.now_s + PATIENCE_S, 1, list[Point](), None
        while world.position.lost:
            if self.now_s > deadline_s:
                return "still-lost"
            if world.position.may_roam:
                been.append(world.pose[:2])
                started_s, way = self.now_s, (yield from self._way_to_new_ground(been, goal))
                trouble = yield from self._while_roaming(self._follow(way))
                goal = way[-1] if way and not trouble else None
                been += way[-1:] if trouble else []
                if self.now_s > started_s:
                    continue
            else:
                allowed = robot.base.allowed
                side *= -1 if allowed.held_by == "obstacle" and not allowed.turn_rad_s else 1
                robot.drive(0.0, side * TURN_RAD_S)
            yield
        return None

    def step(self) -> Outcome | None:
        self.robot.aim_head(0.0, LOOK_DOWN_RAD)  # unless it weaves
        return super().step()

    def _while_roaming(self, steps: Steps) -> Steps:
        while self.robot.world.position.may_roam:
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
        driver, sensed = self.robot.driver, self.robot.world.obstacles.field
        if not way:
            return (yield from driver.go_to_open_floor())
        stretch = way[:STRETCH_NODES]
        is_roomy = all(distance_at(self._field, *spot) > ROOMY_M for spot in stretch[STRETCH_NODES // 4 :])
        if is_roomy and not (yield from self._weave_along(way)):
            return None
        return (yield from driver.travel(within(sensed, *stretch[-1], ARRIVED_M, facing=False), ROAM_M_S))

    def _weave_along(self, way: list[Point]) -> Steps:
        """A smooth wall answers only a sonar that faces it squarely, so the robot swings to and fro."""
        robot, world = self.robot, self.robot.world
        moving_s, until_s, index = self.now_s, self.now_s + REPLANNING_S, 0
        while self.now_s < until_s:
            while index + 1 < len(way) and math.dist(world.pose[:2], way[index]) < AIM_M:
                index += 1
            forward_m, left_m = world.pose_soon.to_local(*way[index])
            if abs(bearing_rad := math.atan2(left_m, forward_m)) > 3 * WEAVE_RAD:
                if trouble := (yield from robot.driver.turn(bearing_rad, 2 * WEAVE_RAD)):
                    return trouble
                moving_s, until_s = self.now_s, self.now_s + REPLANNING_S
                continue
            swing_rad = WEAVE_RAD * math.copysign(1, math.sin(math.tau * self.now_s / WEAVE_S))
            robot.drive(ROAM_M_S, 1.5 * (bearing_rad + swing_rad))
            robot.aim_head((bearing_rad + swing_rad) / 2, LOOK_DOWN_RAD)
            yield
            if robot.base.allowed.speed_m_s:
                moving_s = self.now_s
            elif self.now_s > moving_s + HELD_S:
                return "blocked"
        return None

    def _way_to_new_ground(self, been: list[Point], goal: Point | None) -> Generator[None, None, list[Point]]:
        """To a spot that is far from where it has been, easy to reach, and rather ahead or at the last goal."""
        world = self.robot.world
        for guess in self.robot.estimation.pose.localiser.guess, None:
            self._field = self._likely_obstacles(guess)
            costs = CostField.outward(self._field, world.pose[:2], world.body.roomy_m + SPARE_M)
            yield from costs.spread(slack_m=1.5 * HORIZON_M)
            spots = centres_of(self._field, 3 * NODE_M, *np.nonzero(np.isfinite(costs.costs[::3, ::3])))
            offsets = spots - world.pose[:2]
            if (is_far := np.hypot(*offsets.T) > 2 * AIM_M).any():
                seeds = [(*spot, 0.0) for spot in been if distance_at(self._field, *spot)]
                apart = CostField(self._field, seeds, world.pose[:2], costs.passable_m)
                yield from apart.spread(slack_m=NEW_GROUND_M)
                newness_m = apart.at_each(spots).clip(max=NEW_GROUND_M)
                ahead = np.cos(np.arctan2(offsets[:, 1], offsets[:, 0]) - world.pose.heading_rad)
                is_wanted = np.hypot(*(spots - (goal or world.pose[:2])).T) < AIM_M
                worths = newness_m + 0.7 * (ahead + is_wanted) - 0.3 * costs.at_each(spots)
                return costs.way_from(*spots[np.where(is_far, worths, -np.inf).argmax()])[::-1]
        return []

    def _likely_obstacles(self, guess: Pose | None) -> Field:
        """Round the robot: what it has sensed, and what the map shows if the guess is right."""
        world, side = self.robot.world, round(2 * HORIZON_M / CELL_M)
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
