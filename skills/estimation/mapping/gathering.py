"""Gathers what each sense shows as beams, until they are filed together as one reading."""

import math
from collections import deque
from itertools import chain

import numpy as np

from config.geometry import FRAME_WIDTH, Pose
from config.kernels import Floats
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.mapping.chart import CAMERA, LASER, SENSES, SHOWN, SONAR
from skills.estimation.mapping.compass import Line
from skills.estimation.mapping.echoes import beams_of_echo
from skills.estimation.mapping.evidence import BEFORE_END_M, NO_BEAMS, Beams, beams_of
from skills.estimation.mapping.frames import ALIKE, FrameReader
from skills.estimation.mapping.localisers import MappingLocaliser
from skills.estimation.mapping.wall_filter import Sighting
from skills.grids.cells import CELL_M, Field
from skills.grids.field import clear_share, distance_at, in_sight
from skills.grids.floor_view import FloorView, project
from skills.world.camera import Picture
from skills.world.world import World

NEAR_FOOT_M = 1.2  # nearer feet end the floor line, and so become obstacles at once
SCANNED_M, APART_M = 0.1, 0.3  # an echo, and a foot, this near to what the laser shows is of that
WORST_BEARING_RAD = 0.05  # the error of a frame that is mapped
MOST_WAITING = 100  # frames, while the localiser is not ready
_CONE_RAD = np.radians(np.linspace(-18, 18, 7))


class Gathering:
    """Beams wait in the odometry's frame, which no correction moves."""

    def __init__(self, world: World, localiser: MappingLocaliser, heard: Field, scanned_m: Field) -> None:
        """`heard` counts the mapped echoes, and `scanned_m` has the distances to what the laser shows."""
        self._world, self._localiser, self._scanned_m = world, localiser, scanned_m
        self._frames = FrameReader(world.settings.camera, heard)
        self._waiting = [deque[Beams](maxlen=MOST_WAITING) for _ in SENSES]
        self._scan: Scan | None = None
        self._from_home: dict[float, list[Line]] = {}  # by the camera's pan

    def update(self) -> None:
        world, picture = self._world, self._world.camera.picture
        if scan := world.position.scan:
            self._scan = scan._replace(fired_from=world.state.odometry.compose(scan.fired_from))
        if self._localiser.walls_rad is not None:
            self._hear(self._localiser.walls_rad)
        if world.camera.is_new and picture and picture.floor and picture.timing_error_rad < WORST_BEARING_RAD:
            beams, lines = self._frames.read(picture)
            beams = _within_floor_line(picture.floor, beams)
            _end_floor_line(picture.floor, beams.returned[:, 2:])
            self._keep(CAMERA, self._unscanned(beams) if world.has_laser else beams)
            self._keep(SHOWN, _short_of(world.plan.solid, beams))
            self._take_bearings(picture, lines)

    def take(self) -> list[Beams]:
        """For each sense, all since the last time, in the robot's frame. Of scans, only the newest."""
        if self._scan:
            self._waiting[LASER].append(beams_of(self._scan))
        joined = [
            Beams(*(np.vstack([NO_BEAMS, *(each[part] for each in sense)]) for part in (0, 1)))
            for sense in self._waiting
        ]
        self._scan = None
        for sense in self._waiting:
            sense.clear()
        return [each.placed(self._world.state.odometry.step_to(ORIGIN)) for each in joined]

    def sightings_from_home(self) -> list[Sighting]:
        """Those made before the robot first moved, by what is known of the camera now."""
        return [self._frames.sighting_of(line) for line in chain(*self._from_home.values())]

    def _keep(self, sense: int, on_map: Beams) -> None:
        to_odometry = self._world.state.odometry.compose(self._world.pose.step_to(ORIGIN))
        self._waiting[sense].append(on_map.placed(to_odometry))

    def _hear(self, walls_rad: float) -> None:
        world = self._world
        for _, mount, range_m in world.position.echoes:
            sonar = world.pose.compose(mount)
            if beams := beams_of_echo(sonar, range_m, walls_rad, self._localiser.half_cone_rad):
                is_scanned = world.has_laser and self._is_scanned(sonar, range_m)
                self._keep(SONAR, beams._replace(returned=NO_BEAMS) if is_scanned else beams)

    def _take_bearings(self, picture: Picture, lines: list[Line]) -> None:
        if self._world.state.odometry != ORIGIN:
            since_rad = self._world.pose.step_to(picture.pose).heading_rad
            for sighting in map(self._frames.sighting_of, lines):
                self._localiser.sight(sighting._replace(normal_rad=sighting.normal_rad + since_rad))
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
        scanned_m, beams = self._scanned_m, seen.returned.tolist()
        is_new = np.array(
            [distance_at(scanned_m, *beam[2:]) > APART_M and in_sight(scanned_m, *beam) for beam in beams],
            bool,
        )
        return Beams(seen.returned[is_new], np.vstack([seen.unanswered, seen.returned[~is_new]]))


def _short_of(solid: Field, seen: Beams) -> Beams:
    """A pattern on a near face can pass for a far foot, so no floor shows through what is mapped."""
    beams = np.vstack(seen)
    sights = beams[:, 2:] - beams[:, :2]
    shares = np.array([clear_share(solid, *beam) for beam in beams.tolist()])
    shares += BEFORE_END_M / np.maximum(np.hypot(*sights.T), CELL_M)
    beams[:, 2:] = beams[:, :2] + np.minimum(shares, 1)[:, None] * sights
    return Beams(NO_BEAMS, beams)


def _within_floor_line(floor: FloorView, seen: Beams) -> Beams:
    """The floor line follows a face's colour past its pattern, so a beam that goes well beyond it is cut."""
    beams, lens = np.vstack(seen), complex(*floor.lens)
    ends = beams.view(complex)[:, 1]
    is_sure = np.arange(len(beams)) < len(seen.returned)
    for index, end in enumerate(ends.tolist()):
        column = min(max(project(floor.homography, end.real, end.imag)[0], 0), FRAME_WIDTH - 1)
        tall_m = math.dist(project(floor.to_floor, column, floor.tall_to_row[int(column)]), floor.lens)
        if abs(end - lens) > ALIKE * tall_m:
            ends[index], is_sure[index] = lens + (end - lens) * tall_m / abs(end - lens), False
    return Beams(beams[is_sure], beams[~is_sure])


def _end_floor_line(floor: FloorView, feet: Floats) -> None:
    """With no map to stop it, the floor line may run up a skirting board."""
    for x, y in feet.tolist():
        if math.dist((x, y), floor.lens) < NEAR_FOOT_M:
            column, row = project(floor.homography, x, y)
            floor.stop_at(column - 2, column + 2, row)
