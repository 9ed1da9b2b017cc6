"""Which litter the robot could reach, decided from the truth before the run.

An item is reachable when a collision-free grasp pose with 5 cm of clearance connects to home.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from config.floor_map import Segment
from config.footprint import Footprint
from config.geometry import Point, Pose
from config.occupancy import Grid, distances_to_segments
from config.robot import RobotSettings

CELL_M = 0.05
CLEARANCE_M = 0.05
_HEADINGS = 16
_GRASP_HEADINGS = 48
_RUN_UPS_M = (0.0, 0.1, 0.2)


class Reach:
    """`grid` holds all that the robot must keep off, and `segments` are the same things exactly."""

    def __init__(self, grid: Grid, segments: Sequence[Segment], robot: RobotSettings, home: Pose) -> None:
        self._grid, self._segments = grid, np.reshape(segments, (-1, 4))
        self._footprint = Footprint(robot)
        self._grip_m = robot.gripper.tip_m - robot.gripper.paddle_length_m / 2
        self._headings = self._connected_headings(home)
        self.standable = self._headings > 0  # cells where the axle can be

    def can_grasp(self, at: Point) -> bool:
        near = self._segments[distances_to_segments(at, self._segments)[0] < 1.5]
        for turn in range(_GRASP_HEADINGS):
            item = Pose(*at, turn * math.tau / _GRASP_HEADINGS)
            # The grid is too coarse for the last few centimetres, so the pose itself is measured exactly.
            run_up = [item.to_world(-self._grip_m - back_m, 0.0) for back_m in _RUN_UPS_M]
            connected = self._headings[self._grid.cells(run_up)] >> _heading_index(item.heading_rad) & 1
            if connected.any() and all(
                self._footprint.clearance_m(Pose(*spot, item.heading_rad), near, CLEARANCE_M) >= CLEARANCE_M
                for spot in run_up[: connected.argmax() + 1]
            ):
                return True
        return False

    def _connected_headings(self, home: Pose) -> NDArray[np.uint16]:
        """For each cell, one bit for each heading at which the robot can get there."""
        by_heading = pose_regions(self._grid, self._footprint)
        # A home hard by a wall has less than the clearance, so start from the nearest pose that has it.
        index = _heading_index(home.heading_rad)
        labels = by_heading[index][0].reshape(self._grid.occupied.shape)
        offsets = sorted(
            ((x / 20, y / 20) for x in range(-3, 4) for y in range(-3, 4)), key=lambda d: math.hypot(*d)
        )
        start = next(filter(None, labels[self._grid.cells(np.add(offsets, home[:2]))].tolist()), None)
        headings = np.zeros(labels.size, np.uint16)
        if start is not None:
            home_floor = by_heading[index][1][start]
            for index, (regions, floors) in enumerate(by_heading):
                headings |= ((floors == home_floor).astype(np.uint16) << index).take(regions)
        return headings.reshape(labels.shape)


def pose_regions(grid: Grid, footprint: Footprint) -> list[tuple[NDArray[np.integer], NDArray[np.intp]]]:
    """For each heading, the region of each cell, flattened, and the floor of each region.

    The robot can drive and turn between all the poses of one floor. Region 0 and floor 0 are blocked.
    """
    regions, firsts = [], [0]
    for index in range(_HEADINGS):
        blocked = cv2.dilate(grid.occupied.view(np.uint8), _stamp(footprint, grid.cell_m, index))
        count, labels = cv2.connectedComponents((blocked == 0).view(np.uint8), connectivity=4)
        regions.append(labels.astype(np.min_scalar_type(count)).ravel())
        firsts.append(firsts[-1] + count)
    turns = []
    for index in range(_HEADINGS):
        here, turned = regions[index], regions[before := (index - 1) % _HEADINGS]
        changes = np.flatnonzero((here[1:] != here[:-1]) | (turned[1:] != turned[:-1])) + 1
        pairs = zip(here[changes].tolist(), turned[changes].tolist(), strict=True)
        turns += [(firsts[index] + one, firsts[before] + other) for one, other in set(pairs) if one and other]
    links = np.array(turns, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), (firsts[-1],) * 2)
    components = connected_components(graph, directed=False)[1]
    floors = components.astype(np.intp) + 1
    floors[firsts[:-1]] = 0
    return list(zip(regions, np.split(floors, firsts[1:-1]), strict=True))


@lru_cache(maxsize=2 * _HEADINGS)
def _stamp(footprint: Footprint, cell_m: float, heading_index: int) -> NDArray[np.uint8]:
    """The cells, round the axle's, that the robot and its clearance cover."""
    half = math.ceil((footprint.radius_m + CLEARANCE_M) / cell_m)
    north, east = np.mgrid[-half : half + 1, -half : half + 1] * cell_m
    local = (east + 1j * north) * np.exp(-1j * heading_index * math.tau / _HEADINGS)
    return (footprint.distance_m(local.real, local.imag) < CLEARANCE_M).view(np.uint8)


def _heading_index(heading_rad: float) -> int:
    return round(heading_rad / math.tau * _HEADINGS) % _HEADINGS
