"""Files what the robot senses in a chart, and writes that into `World.plan`."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.geometry import Pose
from config.kernels import Floats
from config.occupancy import Grid
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.mapper import ObstacleMapper
from skills.estimation.mapping.chart import CAMERA, LASER, SONAR, Chart
from skills.estimation.mapping.evidence import Beams, Cells, Occupancy, beams_of
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.near_senses import NO_BEAMS, beams_of_echo, beams_of_frame
from skills.estimation.mapping.slam import Fix
from skills.grids.cells import CELL_M, cell_at, slices
from skills.grids.field import CAP_M, in_sight
from skills.world.world import World

READING_S, AT_REST_S = 0.5, 4.0  # a reading spans the first; a robot that stands takes one in the second
SAME_PLACE_M, SAME_PLACE_RAD = 0.05, 0.05
REDRAW_S, SHOW_S = 0.5, 2.0
VENTURE_M = 0.6  # routes may lead this far beyond the known floor
SCANNED_M = 0.1  # an echo this near to what the laser shows is of that
BEHIND_M = 0.2
FENCE_M = 0.08  # on each side of a forbidden line; thinner grey would be read as a gap between beams
_CONE_RAD = np.radians(np.linspace(-18, 18, 7))


class Charting:
    def __init__(self, world: World, localiser: MappingLocaliser, mapper: ObstacleMapper) -> None:
        self._world, self._localiser, self._mapper = world, localiser, mapper
        self.chart = Chart(world.plan.solid, localiser)
        self._fixes: list[tuple[float, Fix]] = []  # the robot's trajectory
        self._forbidden_m = world.plan.off_limits[0].copy()
        self._scanned_m = np.full_like(self._forbidden_m, CAP_M), *world.plan.solid[1:]
        self._beams: list[list[Beams]] = [[], [], []]
        self._scan: Scan | None = None
        self._filed_at, self._filed_s, self._rests = ORIGIN, -math.inf, 0
        self._drawn_s = self._shown_s = -math.inf
        world.plan.off_limits[0][:] = 0
        self.occupancy = self._redraw()
        mapper.redraw((0, self._forbidden_m.shape[0], 0, self._forbidden_m.shape[1]))

    def update(self) -> None:
        world, now_s = self._world, self._world.clock_s
        if fix := self._localiser.fix:
            if world.position.scan or not world.has_laser:
                self._fixes.append((world.observation.time_s, fix))
            self._gather()
            if now_s - self._filed_s > READING_S - 1e-3:
                self._file(fix)
        self.chart.correct()
        if now_s - self._drawn_s > REDRAW_S - 1e-3:
            self._drawn_s, self.occupancy = now_s, self._redraw()
            self._mapper.redraw(self.chart.window)
        if now_s - self._shown_s > SHOW_S:
            self._shown_s = now_s
            world.plan.walls = Grid(self.occupancy.solid, self.occupancy.origin, CELL_M).outlines()

    def finish(self) -> tuple[Occupancy, list[tuple[float, Pose]]]:
        """The map and the trajectory, with every correction made. What is forbidden is left unexplored."""
        solid, floor, origin = self.chart.finish()
        given, forbidden = self._world.plan.floor_map, Grid(np.zeros_like(floor), origin, CELL_M)
        for polygon in (*given.forbidden_areas, *np.reshape(given.forbidden_lines, (-1, 2, 2))):
            forbidden.fill(polygon)
        floor &= forbidden.clearance_m() > FENCE_M
        # Stray echoes leave islands of floor behind walls.
        islands, _ = ndimage.label(floor)
        floor &= np.isin(islands, islands[forbidden.cells(self.chart.way)])
        trajectory = [(time_s, self._localiser.pose_of(fix)) for time_s, fix in self._fixes]
        return Occupancy(solid, floor, origin), trajectory

    def _gather(self) -> None:
        """The beams are kept in the odometry's frame, which no correction moves."""
        world, localiser = self._world, self._localiser
        odometry = world.state.odometry
        from_map = odometry.compose(world.pose.step_to(ORIGIN))
        if scan := world.position.scan:
            self._scan = scan._replace(fired_from=odometry.compose(scan.fired_from))
        for _, mount, range_m in world.position.echoes:
            sonar = world.pose.compose(mount)
            beams = beams_of_echo(sonar, range_m, localiser.walls_rad or 0.0, localiser.half_cone_rad)
            if len(beams) and self._is_believable(sonar, range_m, beams):
                is_scanned = world.has_laser and self._is_scanned(sonar, range_m)
                self._beams[SONAR].append(
                    (Beams(NO_BEAMS, beams) if is_scanned else Beams(beams, NO_BEAMS)).placed(from_map)
                )
        picture = world.camera.picture if world.camera.is_new else None
        if picture and picture.floor and picture.timing_error_rad < 0.05:
            self._beams[CAMERA].append(beams_of_frame(picture.floor).placed(from_map))

    def _is_believable(self, sonar: Pose, range_m: float, beams: Floats) -> bool:
        """An echo from well behind a wall has come by way of another."""
        x, y = beams[len(beams) // 2, 2:]
        share = max(1 - BEHIND_M / range_m, 0.0)
        walls = self._scanned_m if self._world.has_laser else self._world.plan.solid
        return in_sight(
            walls, sonar.x, sonar.y, sonar.x + share * (x - sonar.x), sonar.y + share * (y - sonar.y)
        )

    def _is_scanned(self, sonar: Pose, range_m: float) -> bool:
        spots = (sonar.to_world(range_m * math.cos(angle), range_m * math.sin(angle)) for angle in _CONE_RAD)
        return any(self._scanned_m[0][cell_at(self._scanned_m, CELL_M, *spot)] < SCANNED_M for spot in spots)

    def _file(self, fix: Fix) -> None:
        world, odometry = self._world, self._world.state.odometry
        x, y, turn_rad = self._filed_at.step_to(odometry)
        self._rests = (
            self._rests + 1 if math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD else 0
        )
        if self._scan:
            self._beams[LASER], self._scan = [beams_of(self._scan)], None
        if self._rests < 4 or not self._rests % round(AT_REST_S / READING_S):
            to_robot = odometry.step_to(ORIGIN)
            joined = [
                Beams(*(np.vstack([NO_BEAMS, *(each[part] for each in sense)]) for part in (0, 1)))
                for sense in self._beams
            ]
            self.chart.add(fix, [each.placed(to_robot) for each in joined])
            self._filed_at = odometry
        self._beams, self._filed_s = [[], [], []], world.clock_s

    def _redraw(self) -> Occupancy:
        plan, cells = self._world.plan, slices(self.chart.window)
        solid, floor, origin = occupancy = self.chart.occupancy()

        def distances_m(to: Cells) -> NDArray[np.float32]:
            return np.asarray(np.minimum(Grid(to, origin, CELL_M).clearance_m() - CELL_M / 5, CAP_M))

        plan.solid[0][cells] = distances_m(solid)
        beyond_m = distances_m(distances_m(floor) > VENTURE_M)
        plan.off_limits[0][cells] = np.minimum(
            np.minimum(plan.solid[0][cells], beyond_m), self._forbidden_m[cells]
        )
        if self._world.has_laser:
            self._scanned_m[0][cells] = distances_m(self.chart.scanned(self.chart.window))
        return occupancy
