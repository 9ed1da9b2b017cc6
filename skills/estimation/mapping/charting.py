"""Files what the robot senses in a chart, and writes that into `World.plan`."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.geometry import Pose
from config.occupancy import Grid
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.mapper import ObstacleMapper
from skills.estimation.mapping.chart import CAMERA, LASER, SONAR, Chart
from skills.estimation.mapping.evidence import NO_BEAMS, Beams, Cells, Occupancy, beams_of
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.near_senses import FrameReader, beams_of_echo
from skills.estimation.mapping.slam import Fix
from skills.grids.cells import CELL_M, slices, window_round
from skills.grids.field import CAP_M, distance_at, in_sight
from skills.world.world import World

READING_S, AT_REST_S = 0.5, 4.0  # a reading spans the first; a robot that stands takes one in the second
SAME_PLACE_M, SAME_PLACE_RAD, FIRST_AT_REST = 0.05, 0.05, 4  # so many readings are taken on stopping
REDRAW_S, NEARBY_M, SHOW_S = 0.5, 2.0, 3.0  # beyond that distance, the obstacles follow the map less often
VENTURE_M = 0.2  # routes may lead this far beyond the known floor
SCANNED_M = 0.1  # an echo this near to what the laser shows is of that
WORST_BEARING_RAD = 0.05  # the error of a frame that is mapped
CRACK_M, WALL_M = 0.16, 0.16  # half of a crack's width; and how far from the floor anything is drawn
SPECK_M2 = 0.5
FENCE_M = 0.08  # on each side of a forbidden line; thinner grey would be read as a gap between beams
_CONE_RAD = np.radians(np.linspace(-18, 18, 7))


class Charting:
    def __init__(self, world: World, localiser: MappingLocaliser, mapper: ObstacleMapper) -> None:
        self._world, self._localiser, self._mapper = world, localiser, mapper
        self.chart = Chart(world.plan.solid, localiser)
        self._fixes: list[tuple[float, Fix]] = []  # the robot's trajectory
        self._forbidden_m = world.plan.off_limits[0].copy()
        self._scanned_m = np.full_like(self._forbidden_m, CAP_M), *world.plan.solid[1:]
        self._heard = np.zeros_like(self._forbidden_m), *world.plan.solid[1:]
        self._frames = FrameReader(self._heard)
        self._beams: list[list[Beams]] = [[], [], []]
        self._scan: Scan | None = None
        self._filed_at, self._filed_s, self._rests = ORIGIN, -math.inf, 0
        self._drawn_s = self._shown_s = -math.inf
        world.plan.off_limits[0][:] = 0
        self.occupancy = self._redraw()
        mapper.redraw((0, self._forbidden_m.shape[0], 0, self._forbidden_m.shape[1]))

    def update(self) -> None:
        world, now_s = self._world, self._world.observation.time_s
        if fix := self._localiser.fix:
            if world.position.scan or not world.has_laser:
                self._fixes.append((now_s, fix))
            self._gather()
            if now_s - self._filed_s > READING_S - 1e-3:
                self._file(fix)
        self.chart.correct()
        if now_s - self._drawn_s > REDRAW_S - 1e-3:
            self._drawn_s, self.occupancy = now_s, self._redraw()
            self._mapper.redraw(window_round(world.plan.solid, CELL_M, *world.pose[:2], NEARBY_M))
        if now_s - self._shown_s > SHOW_S:
            self._shown_s = now_s
            self._mapper.redraw(self.chart.window)
            world.plan.walls = Grid(self.occupancy.solid, self.occupancy.origin, CELL_M).outlines()

    def finish(self) -> tuple[Occupancy, list[tuple[float, Pose]]]:
        """The map and the trajectory, with every correction made. What is forbidden is left unexplored."""
        self.chart.finish()
        solid, floor, origin = self._redraw()
        # A mission would keep well away from each speck of grey, and senses what stands there anyway.
        unexplored, _ = ndimage.label(~(solid | floor))
        floor |= ~solid & (np.bincount(unexplored.ravel()) * CELL_M**2 < SPECK_M2)[unexplored]
        given, forbidden = self._world.plan.floor_map, Grid(np.zeros_like(floor), origin, CELL_M)
        for polygon in (*given.forbidden_areas, *np.reshape(given.forbidden_lines, (-1, 2, 2))):
            forbidden.fill(polygon)
        floor &= forbidden.clearance_m() > FENCE_M
        # Stray echoes leave floor behind walls, which at most a crack joins to the rest.
        wide, _ = ndimage.label(Grid(~floor, origin, CELL_M).clearance_m() > CRACK_M)
        driven = np.isin(wide, np.setdiff1d(wide[forbidden.cells(self.chart.way)], [0]))
        floor &= ndimage.binary_dilation(driven, np.ones((3, 3)), round(2 * CRACK_M / CELL_M), mask=floor)
        solid &= Grid(floor, origin, CELL_M).clearance_m() < WALL_M
        trajectory = [(time_s, self._localiser.pose_of(fix)) for time_s, fix in self._fixes]
        return Occupancy(solid, floor, origin), trajectory

    def _gather(self) -> None:
        """The beams are kept in the odometry's frame, which no correction moves."""
        world, localiser = self._world, self._localiser
        odometry = world.state.odometry
        from_map = odometry.compose(world.pose.step_to(ORIGIN))
        if scan := world.position.scan:
            self._scan = scan._replace(fired_from=odometry.compose(scan.fired_from))
        walls_rad = localiser.walls_rad or 0.0
        for _, mount, range_m in world.position.echoes:
            sonar = world.pose.compose(mount)
            if beams := beams_of_echo(sonar, range_m, walls_rad, localiser.half_cone_rad):
                if world.has_laser and self._is_scanned(sonar, range_m):
                    beams = beams._replace(returned=NO_BEAMS)
                self._beams[SONAR].append(beams.placed(from_map))
        picture = world.camera.picture if world.camera.is_new else None
        if picture and picture.floor and picture.timing_error_rad < WORST_BEARING_RAD:
            beams = self._frames.beams(picture.floor, walls_rad, may_guess=not world.has_laser)
            self._beams[CAMERA].append(beams.placed(from_map))

    def _is_scanned(self, sonar: Pose, range_m: float) -> bool:
        """Whether the laser shows what echoed, or a wall in front of that."""
        spots = [sonar.to_world(range_m * math.cos(angle), range_m * math.sin(angle)) for angle in _CONE_RAD]
        return not in_sight(self._scanned_m, sonar.x, sonar.y, *sonar.to_world(range_m, 0)) or any(
            distance_at(self._scanned_m, *spot) < SCANNED_M for spot in spots
        )

    def _file(self, fix: Fix) -> None:
        world, odometry = self._world, self._world.state.odometry
        x, y, turn_rad = self._filed_at.step_to(odometry)
        self._rests = (
            self._rests + 1 if math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD else 0
        )
        if self._scan:
            self._beams[LASER], self._scan = [beams_of(self._scan)], None
        if self._rests < FIRST_AT_REST or not self._rests % round(AT_REST_S / READING_S):
            to_robot = odometry.step_to(ORIGIN)
            joined = [
                Beams(*(np.vstack([NO_BEAMS, *(each[part] for each in sense)]) for part in (0, 1)))
                for sense in self._beams
            ]
            self.chart.add(fix, [each.placed(to_robot) for each in joined])
            self._filed_at = odometry
        self._beams, self._filed_s = [[], [], []], world.observation.time_s

    def _redraw(self) -> Occupancy:
        plan, cells = self._world.plan, slices(self.chart.window)
        solid, floor, origin = occupancy = self.chart.occupancy(self._world.camera.is_fitted)

        def distances_m(to: Cells) -> NDArray[np.float32]:
            return np.asarray(np.minimum(Grid(to, origin, CELL_M).clearance_m() - CELL_M / 5, CAP_M))

        plan.solid[0][cells] = distances_m(solid)
        beyond_m = distances_m(distances_m(floor) > VENTURE_M)
        plan.off_limits[0][cells] = np.minimum(
            np.minimum(plan.solid[0][cells], beyond_m), self._forbidden_m[cells]
        )
        self._heard[0][cells] = self.chart.heard()
        if self._world.has_laser:
            self._scanned_m[0][cells] = distances_m(self.chart.scanned())
        return occupancy
