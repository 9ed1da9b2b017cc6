"""A time that no robot could beat: all litter known, one item at a time, always at the speed limit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import dijkstra

from config.floor_map import outline
from config.geometry import Point
from config.mission import Mission, Rectangle
from config.occupancy import rasterise

_CELL_M = 0.1
_STEPS = [(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)]
_LATTICE_DETOUR = 1.028  # the most by which those steps lengthen a straight line
_MOST_EXACT_ITEMS = 14


def best_tour_s(
    mission: Mission, obstacles: Sequence[Rectangle], litter: Sequence[tuple[str, Point]]
) -> float:
    """From home, through each item and a zone that takes it, and back. Turning and gripping are free."""
    if not litter:
        return 0.0
    grid = rasterise(mission.floor_map, _CELL_M, forbidden=True)
    grid.draw([side for area in obstacles for side in outline(area)])
    spots, graph = grid.lattice(grid.clearance_m() >= mission.robot.body.width_m / 2 - _CELL_M / 2, _STEPS)
    from_home = dijkstra(graph, indices=np.hypot(*(spots - mission.home[:2]).T).argmin())
    connected = np.flatnonzero(np.isfinite(from_home))
    stops = [connected[np.hypot(*(spots[connected] - at).T).argmin()] for _, at in litter]
    fields = np.vstack([from_home, dijkstra(graph, indices=stops)]) / _LATTICE_DETOUR

    # The axle can stop a gripper's length short of each item and each zone, coming and going.
    reach_m = mission.robot.gripper.tip_m
    fields[1:] = np.maximum(fields[1:] - reach_m, 0)
    legs_m = np.empty((len(fields), len(fields)))
    legs_m[0] = [0, *fields[1:, from_home.argmin()]]
    for stop, (litter_type, _) in enumerate(litter, 1):
        is_drop = np.zeros(len(spots), bool)
        for zone in mission.zones.values():
            if litter_type in zone.takes:
                low, high = np.reshape(zone.area, (2, 2))
                is_drop |= np.hypot(*(spots - spots.clip(low, high)).T) <= reach_m
        legs_m[stop] = (fields[stop, is_drop] + fields[:, is_drop]).min(1)
    return shortest_circuit(legs_m) / mission.robot.motion.max_speed_m_s


def shortest_circuit(legs: NDArray[np.float64]) -> float:
    """Through every stop once, given [from, to] costs. Exact for a few stops, and a lower bound for more."""
    count = len(legs) - 1
    if count > _MOST_EXACT_ITEMS:
        legs = np.where(np.eye(count + 1), np.inf, legs)
        return float(legs[linear_sum_assignment(legs)].sum())
    bits = 1 << np.arange(count)
    best = np.full((1 << count, count), np.inf)  # [stops visited, last stop]
    best[bits, np.arange(count)] = legs[0, 1:]
    for visited in range(1, 1 << count):
        left = np.flatnonzero(~visited & bits)
        best[visited | bits[left], left] = (best[visited, :, None] + legs[1:, 1 + left]).min(0)
    return float((best[-1] + legs[1:, 0]).min())
