"""What a mission's robot cannot get to, and why, by the same grids that it steers by."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from config.floor_map import FloorMap
from config.geometry import Point, Pose
from config.mission import Mission, Rectangle, Zone
from config.occupancy import rasterise, why_off_the_floor
from config.reading.mission_checks import find_problems
from config.simulation import Simulation
from skills.grids.cells import CELL_M, cell_at, cells_at, centres_of, slices, window_round
from skills.grids.cost_field import STRIDE
from skills.moving import NEAR_ENOUGH_M
from skills.world.body import Body
from skills.world.floor_plan import FloorPlan
from skills.world.interior import CRACK_M, find_interior
from skills.world.zones import Zones

SMALLEST_PATCH_M2 = 0.2
WITHIN_GRASP_M = 0.4  # from where the robot fits
Cells = NDArray[np.bool_]


class Problem(NamedTuple):
    key: tuple[str, ...]  # in the mission file, such as ("zones", "paper")
    why: str


class Patch(NamedTuple):
    """Floor that the robot cannot get to."""

    area_m2: float
    around: Point
    why: str
    outlines: list[list[Point]]  # its edge, then those of its holes


class Reach(NamedTuple):
    problems: list[Problem]
    patches: list[Patch]  # the largest first


def find_reach(mission: Mission) -> Reach:
    """The mission need not have been checked. With an unusable home, nothing else can be judged."""
    problems: dict[tuple[str, ...], str] = {}
    for place, why in find_problems(mission, Simulation()):
        problems.setdefault(tuple(map(str, place)), why)
    if ("home",) in problems and "is shut in" not in problems["home",]:
        return Reach([Problem(("home",), problems["home",])], [])
    zones = {name: zone for name, zone in mission.zones.items() if _is_on_map(mission.floor_map, zone.area)}
    floor = _Floor(mission.model_copy(update={"zones": zones}))
    for key, why in floor.problems():
        if key not in problems or "unreachable" in problems[key]:
            problems[key] = why
    return Reach([Problem(*each) for each in problems.items()], floor.patches())


def find_reach_without_home(mission: Mission) -> Reach:
    """Judges it from the roomiest spot of the largest floor on which the robot fits."""
    spot = _spot_on_main_floor(mission.floor_map, Body(mission.robot).passable_m)
    problems, patches = find_reach(mission.model_copy(update={"home": spot})) if spot else Reach([], [])
    return Reach([each for each in problems if each.key != ("home",)], patches)


def _spot_on_main_floor(floor_map: FloorMap, passable_m: float) -> Pose | None:
    grid = rasterise(floor_map, CELL_M, forbidden=True)
    room_m = grid.clearance_m()
    floors, _ = ndimage.label(room_m >= passable_m + CELL_M)
    spaces, _ = ndimage.label(rasterise(floor_map, CELL_M, forbidden=False).clearance_m() > CRACK_M)
    outside = set(spaces[[0, -1]].flat) | set(spaces[:, [0, -1]].flat)
    boxes, candidates = ndimage.find_objects(floors), []
    for number in np.argsort(-np.bincount(floors.ravel())[1:])[:20]:
        box = boxes[number]
        inside_m = np.where(floors[box] == number + 1, room_m[box], 0)
        row, column = np.add(np.unravel_index(inside_m.argmax(), inside_m.shape), [s.start for s in box])
        x, y = grid.centres(row, column).tolist()
        if not why_off_the_floor(floor_map, (x, y)):
            candidates.append((spaces[row, column] in outside and not floor_map.is_picture, Pose(x, y, 0.0)))
    return min(candidates, key=lambda each: each[0])[1] if candidates else None


def _is_on_map(floor_map: FloorMap, area: Rectangle) -> bool:
    whole = Zone(area=floor_map.bounds(), takes=())
    return whole.contains(area[:2], NEAR_ENOUGH_M) and whole.contains(area[2:], NEAR_ENOUGH_M)


class _Floor:
    def __init__(self, mission: Mission) -> None:
        self._mission, self._body = mission, Body(mission.robot)
        self._plan = plan = FloorPlan(mission, self._body)
        self._fits = np.zeros(plan.solid[0].shape, bool)
        self._fits[::STRIDE, ::STRIDE] = np.isfinite(plan.from_home.costs)
        self._open = self._joined_to_home(plan.solid[0] > CELL_M)
        self._allowed = self._joined_to_home(plan.off_limits[0] > CELL_M)

    def problems(self) -> Iterator[Problem]:
        mission, plan = self._mission, self._plan
        zones = Zones(mission.zones, plan.off_limits, plan.from_home, self._body.open_floor_m)
        for name, slots in zones.slots.items():
            if not slots:
                yield Problem(("zones", name), self._why_not_at(zones.centre(name)))
        spots = {("places", name): spot for name, spot in mission.places.items()}
        for key, spot in (spots | ({("dock",): mission.dock[:2]} if mission.dock else {})).items():
            if plan.from_home.near(*spot, NEAR_ENOUGH_M) == math.inf:
                yield Problem(key, self._why_not_at(spot))
        for name, (west, south, east, north) in mission.rooms.items():
            first, last = cell_at(plan.solid, CELL_M, west, south), cell_at(plan.solid, CELL_M, east, north)
            if not self._fits[first[0] : last[0] + 1, first[1] : last[1] + 1].any():
                yield Problem(("rooms", name), self._why_not_at(((west + east) / 2, (south + north) / 2)))

    def patches(self) -> list[Patch]:
        grid = self._plan.solid
        in_grasp = ndimage.binary_dilation(
            self._fits, np.ones((3, 3)), round(WITHIN_GRASP_M / CELL_M), mask=self._allowed
        )
        labels, _ = ndimage.label(find_interior(self._plan) & ~in_grasp)
        patches = []
        for number, box in enumerate(ndimage.find_objects(labels), 1):
            cells, corner = labels[box] == number, (box[1].start, box[0].start)
            if (area_m2 := np.count_nonzero(cells) * CELL_M**2) < SMALLEST_PATCH_M2:
                continue
            rows, columns = np.nonzero(cells)
            spots = centres_of(grid, CELL_M, rows + corner[1], columns + corner[0])
            middle = spots[np.hypot(*(spots - spots.mean(axis=0)).T).argmin()]
            edges = cv2.findContours(
                cells.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=corner
            )[0]
            outlines = [centres_of(grid, CELL_M, edge[:, 0, 1], edge[:, 0, 0]).round(2) for edge in edges]
            patches.append(
                Patch(
                    round(float(area_m2), 1),
                    tuple(middle.round(1).tolist()),
                    self._barrier(cells_at(grid, CELL_M, middle)),
                    [[(x, y) for x, y in outline.tolist()] for outline in outlines],
                )
            )
        return sorted(patches, key=lambda patch: -patch.area_m2)

    def _joined_to_home(self, cells: Cells) -> Cells:
        labels, _ = ndimage.label(cells)
        return np.asarray(cells & (labels == labels[cell_at(self._plan.solid, CELL_M, *self._plan.home[:2])]))

    def _why_not_at(self, spot: Point) -> str:
        if self._plan.beyond_edge_m(*spot):
            return "is outside the map"
        around = slices(window_round(self._plan.solid, CELL_M, *spot, 2 * CELL_M))
        return (
            why_off_the_floor(self._mission.floor_map, spot)
            or f"is unreachable from home: {self._barrier(around)}"
        )

    def _barrier(self, cells: tuple[slice, slice] | tuple[NDArray[np.intp], NDArray[np.intp]]) -> str:
        if self._allowed[cells].any():
            return (
                f"every way to it is narrower than the {2 * self._body.passable_m:g} m that the robot needs"
            )
        if self._open[cells].any():
            return "forbidden or unexplored areas shut it off"
        return "walls or furniture shut it off"
