"""Works out where a laser is mounted, by comparing its own motion with the odometry's."""

import math
from collections.abc import Iterable
from itertools import islice

import numpy as np

from config.geometry import Pose
from drivers.state import ORIGIN
from robot_app.mapping.recording import Sweep
from skills.estimation.mapping.pose_graph import steps_between
from skills.estimation.mapping.slam import Slam

_MOST_SCANS = 3000
_LEAST_M, _LEAST_RAD = 2.0, 2.0  # of driving and of turning, for the motion to tell
_FARTHEST_M, _USUAL_MISFIT_M = 1.0, 0.02


def estimate_mounting(sweeps: Iterable[Sweep]) -> Pose | None:
    """The scans are fired from the origin. Returns None if the robot's motion does not show the answer."""
    slam, last = Slam(ORIGIN), None
    by_wheels: list[Pose] = []  # at each keyframe
    for _, odometry, scan in islice(sweeps, _MOST_SCANS):
        if odometry is None:
            return None
        # Which way the laser moves is not known yet, but how far it turns is.
        slam.add(Pose(0.0, 0.0, (last or odometry).step_to(odometry).heading_rad), scan, is_measured=False)
        last = odometry
        if len(slam.keyframes) > len(by_wheels):
            by_wheels.append(odometry)
    if len(by_wheels) < 2:
        return None
    robot, laser = (
        steps_between(poses[:-1], poses[1:]) for poses in (np.array(by_wheels), slam.keyframes.graph.poses)
    )
    if np.hypot(*robot.T[:2]).sum() < _LEAST_M or np.abs(robot[:, 2]).sum() < _LEAST_RAD:
        return None
    # In complex numbers: robot's shift = facing * laser's shift - (turn - 1) * spot.
    terms = np.column_stack([laser[:, 0] + 1j * laser[:, 1], 1 - np.exp(1j * laser[:, 2])])
    shifts, weights = robot[:, 0] + 1j * robot[:, 1], np.ones(len(robot))
    for _ in range(10):
        facing, spot = solution = np.linalg.lstsq(terms * weights[:, None], shifts * weights)[0]
        misfits_m = np.abs(terms @ solution - shifts)
        weights = 1 / np.hypot(1, misfits_m / _USUAL_MISFIT_M)
    if abs(spot) > _FARTHEST_M or abs(abs(facing) - 1) > 0.15 or np.median(misfits_m) > 3 * _USUAL_MISFIT_M:
        return None
    return Pose(float(spot.real), float(spot.imag), math.atan2(facing.imag, facing.real))
