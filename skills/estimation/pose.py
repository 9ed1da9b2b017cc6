"""Feeds the localiser, and writes `World.position`."""

import numpy as np

from config.geometry import PlainPose, Pose
from config.kernels import Floats, Series, typed_kernel
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.localiser import Localiser
from skills.grids.footprint import gap
from skills.world.position import Echo, Position
from skills.world.world import World

MOST_BEAMS = 600  # more would cost time, and show no thinner leg


@typed_kernel
def _blank_own_body(outline: Floats, laser: PlainPose, bearings_rad: Series, ranges_m: Series) -> None:
    """A laser with a wide view sees the robot's own posts and camera."""
    for beam in range(len(ranges_m)):
        range_m, angle_rad = ranges_m[beam], laser[2] + bearings_rad[beam]
        if range_m < 2 * outline[0, 2]:
            end = laser[0] + range_m * np.cos(angle_rad), laser[1] + range_m * np.sin(angle_rad)
            if range_m <= 0 or gap(outline, (0.0, 0.0, 0.0), end) < 0:
                ranges_m[beam] = np.nan


class PoseEstimator:
    def __init__(self, world: World, localiser: Localiser) -> None:
        self.localiser, self._world = localiser, world
        self._odometry, self._odometry_breaks = ORIGIN, 0

    def update(self) -> Pose:
        """Returns the step that the odometry has made."""
        world, localiser, state = self._world, self.localiser, self._world.state
        step = self._odometry.step_to(state.odometry)
        self._odometry = state.odometry
        if state.odometry_breaks != self._odometry_breaks:  # it may have rolled on, uncounted
            self._odometry_breaks = state.odometry_breaks
            localiser.check()
        readings = [
            Echo(sensor, state.odometry.step_to(fired_from), np.inf if range_m is None else range_m)
            for sensor, fired_from, range_m in world.observation.ranges
        ]
        echoes = tuple(each for each in readings if each.range_m < np.inf)
        localiser.hear_nothing([each for each in readings if each.range_m == np.inf])
        scan = world.observation.scan and self._in_own_frame(world.observation.scan)
        if world.observation.ranges or scan or step != ORIGIN:
            localiser.update(step, echoes)
        if scan:
            localiser.see(scan)
        ahead_m, turn_rad = state.speed_m_s * world.lag_s, state.turn_rad_s * world.lag_s
        pose_soon = localiser.pose.compose(Pose(ahead_m, ahead_m * turn_rad / 2, turn_rad))
        may_roam = localiser.lost and localiser.may_roam
        world.position = Position(
            localiser.pose, pose_soon, localiser.error_m, localiser.lost, echoes, scan, may_roam
        )
        return step

    def _in_own_frame(self, scan: Scan) -> Scan:
        laser, stride = self._odometry.step_to(scan.fired_from), 1 + len(scan.ranges_m) // MOST_BEAMS
        bearings_rad, ranges_m = np.array([scan.bearings_rad[::stride], scan.ranges_m[::stride]], float)
        _blank_own_body(self._world.body.outline, (*laser,), bearings_rad, ranges_m)
        return Scan(laser, bearings_rad, ranges_m, scan.reach_m)
