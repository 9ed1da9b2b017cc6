"""The contract of whatever works out the robot's pose. It imports nothing heavy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from config.geometry import Pose
    from drivers.base import Scan
    from skills.world.floor_plan import FloorPlan
    from skills.world.position import Echo


class Localiser:
    """Subclass it in a `--skills` file and write `update`, and it takes the place of the shipped one.

    It must draw any random numbers from `seed`, or logs will not replay.
    """

    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        self.pose = start  # on the map
        self.error_m = 0.0  # one standard deviation of the position
        self.lost = False  # while this is set, the robot does nothing but look for itself
        self.may_roam = False  # it is lost, but surely far from what is forbidden, so it may drive about
        self.guess: Pose | None = None  # where it is likeliest to be meanwhile, by which it picks its way

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        """Called in each cycle with news: the odometry's step in the robot's frame, and the new echoes."""
        raise NotImplementedError(f"{type(self).__name__} has no update method")

    def hear_nothing(self, silences: Sequence[Echo]) -> None:
        """Called before `update`, with the sonars that fired and had no answer. Their range is infinite."""

    def see(self, scan: Scan) -> None:
        """Called after `update` in each cycle with a laser's scan, fired from a pose in the robot's frame."""

    def wheel_errors(self) -> tuple[float, float] | None:
        """If it knows them: the share of distance, and the radians left in a metre, that odometry misses."""
        return None

    def check(self) -> None:
        """The robot may have rolled a little without its odometry showing it."""

    def search(self, radius_m: float) -> None:
        """The robot is lost, and may be this far from `pose`."""
