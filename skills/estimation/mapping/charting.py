"""Files what the robot senses in a chart, and writes that into `World.plan`."""

import math
from collections import deque
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.kernels import Floats
from config.occupancy import Grid
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.mapper import ObstacleMapper
from skills.estimation.mapping.chart import CAMERA, LASER, SONAR, Chart
from skills.estimation.mapping.compass import Line
from skills.estimation.mapping.echoes import beams_of_echo
from skills.estimation.mapping.evidence import NO_BEAMS, Beams, Cells, Occupancy, beams_of
from skills.estimation.mapping.finishing import finished
from skills.estimation.mapping.frames import FrameReader
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.slam import Fix
from skills.grids.cells import CELL_M, slices, window_round
from skills.grids.field import CAP_M, distance_at, in_sight
from skills.grids.floor_view import FloorView, project
from skills.world.world import World

READING_S, AT_REST_S = 0.5, 4.0  # a reading spans the first; a robot that stands takes one in the second
SAME_PLACE_M, SAME_PLACE_RAD, FIRST_AT_REST = 0.05, 0.05, 4  # so many readings are taken on stopping
NEARBY_M, SHOW_S = 2.5, 3.0  # beyond that distance, the obstacles follow the map less often
NEAR_FOOT_M = 1.2  # nearer feet end the floor line, and so become obstacles at once
SCANNED_M, APART_M = 0.1, 0.3  # an echo, and a foot, this near to what the laser shows is of that
WORST_BEARING_RAD = 0.05  # the error of a frame that is mapped
MOST_WAITING = 100  # frames, while the localiser is not ready
_CONE_RAD = np.radians(np.linspace(-18, 18, 7))


class Charting:
    def __init__(self, world: World, localiser: MappingLocaliser, mapper: ObstacleMapper) -> None:
        self._world, self._localiser, self._mapper = world, localiser, mapper
        self.chart = Chart(world.plan.solid, localiser)
        self._fixes: list[tuple[float, Fix]] = []  # the robot's trajectory
        self._forbidden_m = world.plan.off_limits[0].copy()
        self._scanned_m = np.full_like(self._forbidden_m, CAP_M), *world.plan.solid[1:]
        self._heard = np.zeros_like(self._forbidden_m), *world.plan.solid[1:]
        self._frames = FrameReader(world.settings.camera, self._heard)
        self._beams = [deque[Beams](maxlen=MOST_WAITING) for _ in (LASER, SONAR, CAMERA)]
        self._from_home: dict[float, list[Line]] = {}  # by the camera's pan
        self._scan: Scan | None = None
        self._filed_at, self._filed_s, self._rests = ORIGIN, -math.inf, 0
        self._shown_s = -math.inf
        world.plan.off_limits[0][:] = 0
        self.occupancy = self._redraw()
        mapper.redraw((0, self._forbidden_m.shape[0], 0, self._forbidden_m.shape[1]))

    def update(self) -> None:
        world, now_s = self._world, self._world.observation.time_s
        self._look()
        if fix := self._localiser.fix:
            if world.position.scan or not world.has_laser:
                self._fixes.append((now_s, fix))
            self._hear()
            if now_s - self._filed_s > READING_S - 1e-3:
                self._file(fix)
                self.occupancy = self._redraw()
                self._mapper.redraw(window_round(world.plan.solid, CELL_M, *world.pose[:2], NEARBY_M))
        self.chart.correct()
        if now_s - self._shown_s > SHOW_S:
            self._shown_s = now_s
            self._mapper.redraw(self.chart.window)
            world.plan.walls = Grid(self.occupancy.solid, self.occupancy.origin, CELL_M).outlines()

    def finish(self) -> tuple[Occupancy, list[tuple[float, Pose]]]:
        """The map and the trajectory, with every correction made."""
        self._localiser.finish([self._frames.sighting_of(line) for line in chain(*self._from_home.values())])
        self.chart.finish()
        floor_map, passable_m = self._world.plan.floor_map, self._world.body.passable_m
        occupancy = finished(self._redraw(), self.chart.scanned(), self.chart.way, floor_map, passable_m)
        trajectory = [(time_s, self._localiser.pose_of(fix)) for time_s, fix in self._fixes]
        return occupancy, trajectory

    @property
    def _to_odometry(self) -> Pose:
        """Beams wait for their reading in the odometry's frame, which no correction moves."""
        return self._world.state.odometry.compose(self._world.pose.step_to(ORIGIN))

    def _hear(self) -> None:
        world, localiser, to_odometry = self._world, self._localiser, self._to_odometry
        if scan := world.position.scan:
            self._scan = scan._replace(fired_from=world.state.odometry.compose(scan.fired_from))
        for _, mount, range_m in world.position.echoes:
            sonar = world.pose.compose(mount)
            if beams := beams_of_echo(sonar, range_m, localiser.walls_rad or 0.0, localiser.half_cone_rad):
                if world.has_laser and self._is_scanned(sonar, range_m):
                    beams = beams._replace(returned=NO_BEAMS)
                self._beams[SONAR].append(beams.placed(to_odometry))

    def _look(self) -> None:
        world, picture = self._world, self._world.camera.picture
        if not (
            world.camera.is_new and picture and picture.floor and picture.timing_error_rad < WORST_BEARING_RAD
        ):
            return
        beams, lines = self._frames.read(picture)
        _end_floor_line(picture.floor, beams.returned[:, 2:])
        self._beams[CAMERA].append(
            (self._unscanned(beams) if world.has_laser else beams).placed(self._to_odometry)
        )
        if world.state.odometry != ORIGIN:
            since_rad = world.pose.step_to(picture.pose).heading_rad
            for line in lines:
                self._localiser.sight(
                    self._frames.sighting_of(line._replace(axis_rad=line.axis_rad + since_rad))
                )
        elif picture.is_steady:
            self._from_home[round(picture.view.pan_rad, 1)] = lines

    def _is_scanned(self, sonar: Pose, range_m: float) -> bool:
        """Whether the laser shows what echoed, or a wall in front of that."""
        spots = [sonar.to_world(range_m * math.cos(angle), range_m * math.sin(angle)) for angle in _CONE_RAD]
        return not in_sight(self._scanned_m, sonar.x, sonar.y, *sonar.to_world(range_m, 0)) or any(
            distance_at(self._scanned_m, *spot) < SCANNED_M for spot in spots
        )

    def _unscanned(self, seen: Beams) -> Beams:
        """The laser knows better where a face is, if it shows it."""
        is_new = np.array([self._is_new(*beam) for beam in seen.returned.tolist()], bool)
        return Beams(seen.returned[is_new], np.vstack([seen.unanswered, seen.returned[~is_new]]))

    def _is_new(self, from_x: float, from_y: float, x: float, y: float) -> bool:
        return distance_at(self._scanned_m, x, y) > APART_M and in_sight(
            self._scanned_m, from_x, from_y, x, y
        )

    def _file(self, fix: Fix) -> None:
        world, odometry = self._world, self._world.state.odometry
        viewpoint = odometry.compose(Pose(0.0, 0.0, world.camera.head_rad[0]))
        x, y, turn_rad = self._filed_at.step_to(viewpoint)
        self._rests = (
            self._rests + 1 if math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD else 0
        )
        if self._scan:
            self._beams[LASER].append(beams_of(self._scan))
            self._scan = None
        if self._rests < FIRST_AT_REST or not self._rests % round(AT_REST_S / READING_S):
            to_robot = odometry.step_to(ORIGIN)
            joined = [
                Beams(*(np.vstack([NO_BEAMS, *(each[part] for each in sense)]) for part in (0, 1)))
                for sense in self._beams
            ]
            self.chart.add(fix, [each.placed(to_robot) for each in joined])
            self._filed_at = viewpoint
        self._filed_s = world.observation.time_s
        for waiting in self._beams:
            waiting.clear()

    def _redraw(self) -> Occupancy:
        self.window = self.chart.window  # that of `occupancy` and `room_m`
        plan, cells = self._world.plan, slices(self.window)
        solid, floor, origin = occupancy = self.chart.occupancy(self._world.camera.is_fitted)

        def distances_m(to: Cells) -> NDArray[np.float32]:
            return np.asarray(np.minimum(Grid(to, origin, CELL_M).clearance_m() - CELL_M / 5, CAP_M))

        plan.solid[0][cells] = distances_m(solid)
        plan.off_limits[0][cells] = np.minimum(distances_m(~floor), self._forbidden_m[cells])
        self.room_m = np.minimum(plan.solid[0][cells], self._forbidden_m[cells])  # if the unknown is open
        self._heard[0][cells] = self.chart.heard()
        if self._world.has_laser:
            self._scanned_m[0][cells] = distances_m(self.chart.scanned())
        return occupancy


def _end_floor_line(floor: FloorView, feet: Floats) -> None:
    """With no map to stop it, the floor line may run up a skirting board."""
    for x, y in feet.tolist():
        if math.dist((x, y), floor.lens) < NEAR_FOOT_M:
            column, row = project(floor.homography, x, y)
            floor.stop_at(column - 2, column + 2, row)
