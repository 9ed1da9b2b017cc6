"""The skills of a robot that has no map."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from skills.routine import PioneerSkill, Routine, Steps

if TYPE_CHECKING:
    from config.geometry import Point

LOOK_S = 1.0
NEAREST_M, ANY_DISTANCE_M = 1.0, 10.0  # the range of `within`; from the second up, it need not pass near
PANS_DEG = (0, 30, 60, 90, 100, 75, 45, 15, -15, -45, -75, -100, -90, -60, -30)
NOTES = ("explored-from", "frontier-unreached")


class NoteMapping(PioneerSkill):
    """Whether the robot began with no map, and is making one."""

    always_on = True
    predicates = ("(mapping)",)

    def step(self) -> None:
        if self.robot.world.plan.floor_map.uncharted:
            self.assert_fact("mapping")


class PlanExploring(Routine):
    """Say where to go next and what to look at there, until no edge of the known floor can be reached.

    A robot with sonar passes within `within` metres of all floor, to hear the glass that a laser misses. It
    gives up those noted as `explored-from` or `frontier-unreached`.
    Fails: already-mapped, no-camera-or-laser.
    """

    fails_with = ("already-mapped", "no-camera-or-laser")
    predicates = ("(next-frontier ?x ?y ?target-x ?target-y)", "(all-explored)")
    within: float = 1.6

    def run(self) -> Steps:
        from skills.estimation.mapping.estimation import MappingEstimation  # heavy, as is the next
        from skills.exploring.frontiers import Frontier, Frontiers

        world, estimation = self.robot.world, self.robot.estimation
        if not isinstance(estimation, MappingEstimation):
            return "already-mapped"
        if not (world.camera.is_fitted or world.has_laser):
            return "no-camera-or-laser"  # a smooth wall mirrors a ping, so no echo shows floor to be free
        within_m = (
            max(self.within, NEAREST_M)
            if world.state.sonar_mounts and self.within < ANY_DISTANCE_M
            else math.inf
        )
        frontier: Frontier | None = None
        while True:
            notes = self._notes()
            frontiers = Frontiers(world, estimation.charting, within_m, [Frontier(*each) for each in notes])
            if frontier is None or frontier in notes or not frontiers.is_open(frontier):
                frontier = yield from frontiers.nearest()
            chart = estimation.charting.occupancy
            while estimation.charting.occupancy is chart and self._notes() == notes:
                if frontier:
                    self.assert_fact("next-frontier", *frontier.viewpoint, *frontier.target)
                else:
                    self.assert_fact("all-explored")
                yield

    def _notes(self) -> list[tuple[Point, Point]]:
        return [((x, y), (to_x, to_y)) for name in NOTES for _, x, y, to_x, to_y in self.memory.facts(name)]


class LookAt(Routine):
    """Turn to a spot, as far as there is room to, and watch it for a moment."""

    fails_with = ()
    resources = ("base", "head")
    x: float
    y: float

    def run(self) -> Steps:
        from skills.actuation.aiming import pan_towards  # heavy, as is the next
        from skills.actuation.gaze import PATROL_TILT_RAD

        robot = self.robot
        forward_m, left_m = robot.pose.to_local(self.x, self.y)
        yield from robot.driver.turn(math.atan2(left_m, forward_m), math.radians(20))
        deadline_s = self.now_s + LOOK_S
        while self.now_s < deadline_s:
            robot.aim_head(pan_towards(robot.world, (self.x, self.y)), PATROL_TILT_RAD)
            yield
        return None


class PanInSteps(Routine):
    """Point the camera each way in turn, and let it rest there, so that its bearings are sure."""

    fails_with = ()
    resources = ("head",)

    def run(self) -> Steps:
        from skills.actuation.gaze import PATROL_TILT_RAD  # heavy

        for pan_deg in () if self.robot.world.settings.camera.is_fixed else PANS_DEG:
            deadline_s = self.now_s + LOOK_S
            while self.now_s < deadline_s:
                self.robot.aim_head(math.radians(pan_deg), PATROL_TILT_RAD)
                yield
        return None


EXPLORING_SKILLS = (NoteMapping, PlanExploring, LookAt, PanInSteps)
