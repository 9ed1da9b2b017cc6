"""People who stroll about the office. Most keep out of the robot's way, and all step over litter."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from config.floor_map import Segment, outline
from config.footprint import Footprint
from config.geometry import Point, Pose
from config.occupancy import Grid
from drivers.sim.conditions import happens
from drivers.sim.office.staging import Stage
from drivers.sim.optics import meshes
from drivers.sim.optics.decor import draw_colour
from drivers.sim.optics.meshes import Mesh

RADIUS_M = 0.18
_SHIN_M, _STANCE_M, _SWING_M, _STRIDE_M = 0.045, 0.085, 0.08, 1.2  # the first three are half widths
_NODE_CELLS = 3
_OFF_WALLS_M = 0.24
_OFF_ROBOT_M = RADIUS_M + 0.25  # they take no step that ends nearer than this, unless it leads away
_BERTH_M = _OFF_ROBOT_M + 0.15
_HEEDLESS_OFF_M, _HEEDLESS_OFF_S = RADIUS_M + 0.08, 0.3  # the second is times the robot's speed
_LONGEST_WALK_M = 15.0
_PAUSE_S = (2.0, 15.0)
_PATIENCE_S = 1.0
_OUTLINE = RADIUS_M * np.exp(1j * math.tau / 8 * (np.arange(8)[:, None] + (0, 1)))  # the ends of each face


def person_mesh(rng: np.random.Generator) -> Mesh:
    trousers, shirt = draw_colour(rng, (0, 0.6), (0.1, 0.5)), draw_colour(rng, (0, 0.8), (0.3, 0.9))
    shoes = draw_colour(rng, (0, 0.5), (0.05, 0.8))
    pieces = [meshes.lathe([(0.17, 0.85), (0.2, 1.45), (0.07, 1.5), (0.1, 1.62), (0, 1.75)], shirt)]
    for side in (-1, 1):
        leg = meshes.lathe([(0.05, 0.06), (0.085, 0.9)], trousers)
        leg[:, : meshes.UVS] += np.tile((0.03 * side - 0.04, 0.09 * side, 0), 4)
        pieces += [leg, meshes.box((0.24, 0.09, 0.07), shoes, at=(0.03 * side, 0.09 * side, 0.035))]
    return np.concatenate(pieces)


class Walkways:
    """A lattice over the floor, on which people plan."""

    def __init__(self, stage: Stage, footprint: Footprint) -> None:
        self._footprint = footprint
        walkable = (stage.standable & (stage.clearance_m > _OFF_WALLS_M))[::_NODE_CELLS, ::_NODE_CELLS]
        coarse = Grid(~walkable, stage.grid.origin, stage.grid.cell_m * _NODE_CELLS)
        self.spots, self._graph = coarse.lattice(walkable, ((0, 1), (1, 0), (1, 1), (1, -1)))

    def gap_m(self, robot: Pose, at: Point) -> float:
        far_m = math.dist(robot[:2], at) - self._footprint.radius_m
        return far_m if far_m > _BERTH_M else float(self._footprint.distance_m(*robot.to_local(*at)))

    def route(
        self, start: Point, robot: Pose, berth_m: float, blocked: list[Segment], rng: np.random.Generator
    ) -> list[Point]:
        """A walk to anywhere that gives the robot a berth and avoids blocked areas, last step first."""
        local = (self.spots.view(complex)[:, 0] - complex(*robot[:2])) * np.exp(-1j * robot.heading_rad)
        gaps_m = self._footprint.distance_m(local.real, local.imag)
        first = int(np.hypot(*(self.spots - start).T).argmin())
        shut = gaps_m < min(berth_m, gaps_m[first])
        for area in blocked:
            shut |= (
                (self.spots > np.subtract(area[:2], RADIUS_M)) & (self.spots < np.add(area[2:], RADIUS_M))
            ).all(1)
        graph = self._graph.copy()
        graph.data[shut[graph.indices]] = 2 * _LONGEST_WALK_M
        lengths_m, before = dijkstra(graph, indices=first, return_predecessors=True, limit=_LONGEST_WALK_M)
        node, route = rng.choice(np.flatnonzero(np.isfinite(lengths_m))), []
        while node != first:
            route.append(tuple(self.spots[node].tolist()))
            node = before[node]
        return route


class Person:
    """On a heedless walk they give the robot no berth, stop only just short of it, and may stay there."""

    def __init__(
        self, walkways: Walkways, robot: Pose, heedless_share: float, rng: np.random.Generator
    ) -> None:
        self._walkways, self._heedless_share, self._rng = walkways, heedless_share, rng
        self._is_heedless = False
        from_robot_m = np.hypot(*(walkways.spots - robot[:2]).T)
        x, y = rng.choice(walkways.spots[from_robot_m >= min(2.0, from_robot_m.max())]).tolist()
        self.pose = Pose(x, y, 0.0)
        self._speed_m_s = rng.uniform(0.8, 1.2)
        self._route: list[Point] = []
        self._rest_s = 0.0

    def faces(self) -> NDArray[np.float64]:
        x, y, heading_rad = self.pose
        return (_OUTLINE * cmath.rect(1, heading_rad) + complex(x, y)).view(np.float64)

    def legs(self) -> list[Segment]:
        """Outline both shins. They swing with the distance covered, so that no draw is needed."""
        swing_m = _SWING_M * math.sin(math.tau * (self.pose.x + self.pose.y) / _STRIDE_M)
        shins = (self.pose.to_world(side * swing_m, side * _STANCE_M) for side in (1, -1))
        return [
            face for x, y in shins for face in outline((x - _SHIN_M, y - _SHIN_M, x + _SHIN_M, y + _SHIN_M))
        ]

    def think_again(self) -> None:
        self._route, self._rest_s = [], _PATIENCE_S

    def walk(self, seconds: float, robot: Pose, robot_m_s: float, blocked: list[Segment]) -> None:
        here = self.pose[:2]
        gap_m = self._walkways.gap_m(robot, here)
        if not self._route:
            makes_way = gap_m < _BERTH_M and not self._is_heedless
            self._rest_s = (min(self._rest_s, _PATIENCE_S) if makes_way else self._rest_s) - seconds
            if self._rest_s <= 0:
                self._is_heedless = happens(self._heedless_share, self._rng)
                berth_m = 0.0 if self._is_heedless else _BERTH_M
                self._route = self._walkways.route(here, robot, berth_m, blocked, self._rng)
                self._rest_s = self._rng.uniform(*_PAUSE_S)
            return
        stride_m = self._speed_m_s * seconds
        if math.dist(here, self._route[-1]) <= stride_m:
            self._route.pop()
        if self._route:
            x, y = self._route[-1]
            facing = Pose(*here, math.atan2(y - here[1], x - here[0]))
            ahead = facing.to_world(stride_m, 0.0)
            nearest_m = min(_OFF_ROBOT_M, gap_m - 0.02)
            if self._is_heedless:
                nearest_m = min(_OFF_ROBOT_M, _HEEDLESS_OFF_M + _HEEDLESS_OFF_S * robot_m_s, gap_m)
            if self._walkways.gap_m(robot, ahead) < nearest_m:
                self.think_again()
            else:
                self.pose = Pose(*ahead, facing.heading_rad)
