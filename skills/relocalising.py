"""What the robot does to find out where it is."""

import math

from config.geometry import Point
from skills.framework.contract import Outcome
from skills.routine import Routine, Steps

LISTEN_S, PATIENCE_S = 1.0, 45.0
TURN_RAD_S = 0.5
STRIDE_M, WAYS = 2.4, 16
ROOMY_M, ROAM_M_S, HELD_S, GAINED_M = 0.55, 0.3, 0.4, 0.15
WEAVE_RAD, WEAVE_S, LOOK_DOWN_RAD = math.radians(16), 3.0, math.radians(-16)
NEW_GROUND_M = 3.0  # further than this from where it has been, a spot is no newer


class Relocalise(Routine):
    """Listen, turn, and drive about where that is safe, until the robot knows where it is.

    With a radius, it begins afresh and does not trust the last estimate. Fails: still-lost.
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
        deadline_s, side, tried = self.now_s + PATIENCE_S, 1, list[Point]()
        while world.position.lost:
            if self.now_s > deadline_s:
                return "still-lost"
            if world.position.may_roam:
                tried += [world.pose[:2], self._most_open_spot(tried)]
                for _ in self._weave_to(tried[-1]):
                    yield
                    if not world.position.may_roam or self.now_s > deadline_s:
                        break
            else:
                allowed = robot.base.allowed
                side *= -1 if allowed.held_by == "obstacle" and not allowed.turn_rad_s else 1
                robot.drive(0.0, side * TURN_RAD_S)
            yield
        return None

    def step(self) -> Outcome | None:
        self.robot.aim_head(0.0, LOOK_DOWN_RAD)  # unless it weaves
        return super().step()

    def _weave_to(self, spot: Point) -> Steps:
        """A smooth wall answers only a sonar that faces it squarely, so the robot swings to and fro."""
        robot, world = self.robot, self.robot.world
        forward_m, left_m = world.pose.to_local(*spot)
        if abs(bearing_rad := math.atan2(left_m, forward_m)) > 2 * WEAVE_RAD:
            yield from robot.driver.turn(bearing_rad, WEAVE_RAD)
        moving_s, start = self.now_s, world.pose[:2]
        while math.dist(world.pose[:2], spot) > ROOMY_M and self.now_s < moving_s + HELD_S:
            forward_m, left_m = world.pose_soon.to_local(*spot)
            swing_rad = WEAVE_RAD * math.copysign(1, math.sin(math.tau * self.now_s / WEAVE_S))
            robot.drive(ROAM_M_S, 2 * (math.atan2(left_m, forward_m) + swing_rad))
            robot.aim_head(swing_rad / 2, LOOK_DOWN_RAD)
            yield
            if robot.base.allowed.held_by != "obstacle":
                moving_s = self.now_s
        if math.dist(start, world.pose[:2]) < GAINED_M:
            yield from robot.driver.go_to_open_floor()
        return None

    def _most_open_spot(self, tried: list[Point]) -> Point:
        """A spot that has a clear line to it, on new ground, and rather ahead than behind."""
        world = self.robot.world

        def along(way: int, distance_m: float) -> Point:
            angle_rad = way * math.tau / WAYS
            return world.pose.to_world(distance_m * math.cos(angle_rad), distance_m * math.sin(angle_rad))

        def worth(way: int) -> float:
            room_m = min(world.obstacles.room_m(*along(way, STRIDE_M * step / 8)) for step in range(2, 9))
            newness_m = min([NEW_GROUND_M, *(math.dist(along(way, STRIDE_M), spot) for spot in tried)])
            return 6 * min(room_m, ROOMY_M) + newness_m + 0.5 * math.cos(way * math.tau / WAYS)

        return along(max(range(WAYS), key=worth), STRIDE_M)
