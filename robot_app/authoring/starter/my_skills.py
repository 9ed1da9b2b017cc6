"""Your skills. With `--skills my_skills.py`, RAPs can call `(nod)` or `(nod :times 3)`."""

import math

from robot_app import Outcome, Skill


class Nod(Skill):
    """Tip the camera down and up again, once a second."""

    resources = ("head",)

    times: int = 2

    def start(self) -> None:
        self._started_s = self.now_s

    def step(self) -> Outcome | None:
        elapsed_s = self.now_s - self._started_s
        if elapsed_s >= self.times:
            return self.succeed()
        self.robot.aim_head(0.0, math.radians(-20 if elapsed_s % 1 < 0.5 else 0))
        return None
