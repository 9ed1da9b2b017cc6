"""What the robot does to find out where it is."""

import math

from skills.framework.contract import Outcome
from skills.routine import Routine, Steps

LISTEN_S, PATIENCE_S = 1.0, 45.0
TURN_RAD_S, LOOK_DOWN_RAD = 0.5, math.radians(-16)


class Relocalise(Routine):
    """Listen, turn, and drive about where that is safe, until the robot knows where it is.

    The radius is for a localiser of your own, since the shipped one searches the whole floor.
    Fails: still-lost.
    """

    resources = ("base", "head")
    fails_with = ("still-lost",)
    radius: float | None = None

    def run(self) -> Steps:
        from skills.navigation.roaming import Roamer

        robot, world, localiser = self.robot, self.robot.world, self.robot.estimation.pose.localiser
        yield from self.wait_until(lambda: robot.state.is_still, 2.0)
        if self.radius and world.position.lost:
            localiser.search(self.radius)
        yield from self.wait_until(lambda: not world.position.lost, LISTEN_S)
        deadline_s, side = self.now_s + PATIENCE_S, 1
        roamer = Roamer(world, robot.base, robot.driver, self._pan)
        while world.position.lost:
            if self.now_s > deadline_s:
                return "still-lost"
            if world.position.may_roam:
                started_s = self.now_s
                yield from roamer.drive_a_stretch(localiser.guess)
                if self.now_s > started_s:
                    continue
            else:
                allowed = robot.base.allowed
                side *= -1 if allowed.held_by == "obstacle" and not allowed.turn_rad_s else 1
                robot.drive(0.0, side * TURN_RAD_S)
            yield
        return None

    def step(self) -> Outcome | None:
        self._pan(0.0)  # unless it weaves
        return super().step()

    def _pan(self, pan_rad: float) -> None:
        self.robot.aim_head(pan_rad, LOOK_DOWN_RAD)
