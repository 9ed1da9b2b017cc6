"""Drives through made-up buildings with a made-up laser."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from config.floor_map import outline
from config.geometry import Pose, wrap_angle
from drivers.base import Scan
from robot_app.mapping.recording import Sweep


class Laser(NamedTuple):
    at: Pose = Pose(0.1, 0.0, 0.0)
    span_deg: float = 180
    beams: int = 181
    reach_m: float = 30.0

    @property
    def bearings_rad(self):
        return np.radians(np.linspace(-self.span_deg / 2, self.span_deg / 2, self.beams))


def ring(width_m, height_m, seed=0, cabinets_per_m=0.25):
    """The walls of a corridor that goes round a block, and the corners of a way along its middle."""
    random, walls = np.random.default_rng(seed), []
    for inset_m in (0.0, 2.4):
        for x1, y1, x2, y2 in outline((inset_m, inset_m, width_m - inset_m, height_m - inset_m)):
            walls.append((x1, y1, x2, y2))
            for share in random.random(round(cabinets_per_m * math.hypot(x2 - x1, y2 - y1))):
                x, y, (east, north) = (
                    x1 + share * (x2 - x1),
                    y1 + share * (y2 - y1),
                    random.uniform(0.1, 0.45, 2),
                )
                walls += outline((x - east, y - north, x + east, y + north))
    return np.array(walls), [side[:2] for side in outline((1.2, 1.2, width_m - 1.2, height_m - 1.2))]


def ring_with_pillars(width_m, height_m, pitch_m):
    """Along each side, every place looks like the next."""
    walls, corners = ring(width_m, height_m, cabinets_per_m=0)
    spots = [(x, y) for x in np.arange(pitch_m, width_m, pitch_m) for y in (0, height_m)]
    spots += [(x, y) for y in np.arange(pitch_m, height_m, pitch_m) for x in (0, width_m)]
    return np.vstack([walls, *(outline((x - 0.3, y - 0.3, x + 0.3, y + 0.3)) for x, y in spots)]), corners


def along(corners, step_m, turn_deg):
    """Poses that turn on the spot at each corner."""
    poses = []
    for (x1, y1), (x2, y2) in pairwise(corners):
        heading_rad = math.atan2(y2 - y1, x2 - x1)
        turn_rad = wrap_angle(heading_rad - poses[-1].heading_rad) if poses else 0.0
        for share in np.linspace(
            1, 0, math.ceil(abs(turn_rad) / math.radians(turn_deg) - 1e-6), endpoint=False
        ):
            poses.append(Pose(x1, y1, wrap_angle(heading_rad - share * turn_rad)))
        for share in np.linspace(
            0, 1, math.ceil(math.hypot(x2 - x1, y2 - y1) / step_m), endpoint=False
        ).tolist():
            poses.append(Pose(x1 + share * (x2 - x1), y1 + share * (y2 - y1), heading_rad))
    return poses


def ranges_m(walls, laser_pose, bearings_rad):
    starts, ends = (walls.view(complex) - complex(*laser_pose[:2])).T
    back = np.exp(-1j * (laser_pose.heading_rad + bearings_rad))[:, None]
    starts, ends = starts * back, ends * back  # each beam now runs along the real axis
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings_m = starts.real + (ends - starts).real * starts.imag / (starts - ends).imag
    return np.where((starts.imag * ends.imag <= 0) & (crossings_m > 0), crossings_m, np.inf).min(axis=1)


def record(walls, poses, laser=None, seed=0, drift_deg_m=1.0):
    """The odometry starts right, and then drifts, stretches and jitters."""
    random, laser, odometry, sweeps = np.random.default_rng(seed), laser or Laser(), poses[0], []
    for index, (before, pose) in enumerate(pairwise([poses[0], *poses])):
        x, y, turn_rad = before.step_to(pose)
        turn_rad = turn_rad * random.normal(1.03, 0.03) + math.radians(x * random.normal(drift_deg_m, 1))
        odometry = odometry.compose(Pose(x * random.normal(1.02, 0.02), y, turn_rad))
        measured_m = ranges_m(walls, pose.compose(laser.at), laser.bearings_rad) + random.normal(
            0, 0.01, laser.beams
        )
        measured_m[measured_m > laser.reach_m] = np.inf
        sweeps.append(
            Sweep(1000 + index / 2, odometry, Scan(laser.at, laser.bearings_rad, measured_m, laser.reach_m))
        )
    return sweeps


def errors_m(trajectory, poses):
    return np.hypot(*(np.array(trajectory)[:, :2] - np.array(poses)[:, :2]).T)
