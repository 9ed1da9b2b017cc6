"""Sets the stage for one mission: where the seed puts litter, distractors, blockages and the robot."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.errors import InputError
from config.floor_map import FloorMap, Segment, outline
from config.footprint import Footprint
from config.geometry import Point, Pose, wrap_angle
from config.mission import Mission, Zone
from config.occupancy import Grid, distances_to_segments, rasterise
from config.simulation import Blockage, Simulation
from drivers.sim.conditions import Conditions, happens
from drivers.sim.designs import Assortment
from drivers.sim.office.doorways import doorways, narrows
from drivers.sim.office.furniture import Furnisher
from drivers.sim.office.passages import Passages
from drivers.sim.office.reach import CELL_M, Reach
from drivers.sim.office.solids import encloses, extrude
from drivers.sim.office.spots import Spots, step_from
from drivers.sim.optics.scene import Part
from drivers.sim.things import Thing

_TRIES = 400
_APART_M = 0.35  # between things that are not meant to touch
_OFF_ZONES_M = 0.15
_OFF_ROBOT_M = 0.25
_DISTRACTOR_OFF_ROUTES_M = 0.9  # from doors, zones and home, which it could otherwise shut for good
_MOVE_M = (0.4, 1.0)
_BY_A_DOOR_SHARE = 0.25  # of the distractors that are put down carelessly
_IDEAL = Conditions()


@dataclass
class Prop:
    thing: Thing
    part: Part  # as it first lies
    lying: bool
    placement: str
    reachable: bool = False
    moves_to: Point | None = None  # where someone kicks it once the robot has seen it

    @property
    def at(self) -> Point:
        return self.part.position[:2]


class _Wish(NamedTuple):
    thing: Thing
    lying: bool

    @property
    def reach_m(self) -> float:
        return self.thing.reach_m(self.lying)


def _square(at: Point, reach_m: float) -> list[Segment]:
    """About as large as a thing that reaches so far."""
    (x, y), half_m = at, 0.8 * reach_m
    return outline((x - half_m, y - half_m, x + half_m, y + half_m))


class Stage:
    """`mission` and `simulation` are the true ones: the building's coordinates, and the real robot."""

    def __init__(
        self,
        mission: Mission,
        simulation: Simulation,
        rng: np.random.Generator,
        conditions: Conditions = _IDEAL,
    ) -> None:
        self._mission, self._simulation, self._rng, self._conditions = mission, simulation, rng, conditions
        self._assortment = Assortment(simulation.kinds)
        self._footprint = Footprint(mission.robot)
        self.solids = extrude(mission.floor_map, simulation.obstacles)
        self._survey(mission.floor_map)
        self.start = self._start_pose()
        self._check_places()
        self._robot_poses = [self.start, mission.home, *(kidnap.pose for kidnap in simulation.kidnaps)]
        self._furnish()
        self.props: list[Prop] = []
        self._reach = Reach(self.grid, self._keep_off, mission.robot, mission.home)
        self.standable = self._reach.standable
        self._floor_cells = np.argwhere(self.standable)
        self._spots = Spots(lambda: self.floor_spot(rng), self.faces, np.array(self._keep_off), rng)

        narrow = narrows(self.grid, self.clearance_m) & self.standable
        self.blockages = [*simulation.blockages, *self._blocked_doorways()]
        self._place_as_written()
        self._scatter_distractors(narrow)
        self._keep_off_distractors()
        for type_name, count in sorted(simulation.litter.items()):
            for _ in range(count):
                self._scatter_litter(self._make(type_name))
        for prop in self.props:
            prop.reachable = prop.thing.is_litter and self._reach.can_grasp(prop.at)
            if prop.reachable and prop.placement != "placed" and rng.random() < simulation.moved:
                prop.moves_to = self._kicked_to(prop)

    def floor_spot(self, rng: np.random.Generator) -> Point:
        """Anywhere that the robot can stand."""
        if not len(self._floor_cells):
            raise self._refusal("home", "the robot cannot leave it with 5 cm of clearance")
        x, y = self.grid.centres(*self._floor_cells[rng.integers(len(self._floor_cells))]).tolist()
        return x, y

    def walls(self) -> Grid:
        walls = self.grid._replace(occupied=np.zeros_like(self.standable))
        walls.draw([face for solid in self.solids if solid.kind == "wall" for face in solid.faces])
        return walls

    def _survey(self, drawn: FloorMap) -> None:
        """Work out all that follows from the solids. The grid also shows what `drawn` does."""
        outlines = [face for solid in self.solids for face in solid.faces]
        self.outlines: NDArray[np.float64] = np.reshape(outlines, (-1, 4))
        low = [
            (face, solid.kind in ("furniture", "chair"))
            for solid in self.solids
            for face in solid.low_faces()
        ]
        # Those at the robot's height.
        self.faces: NDArray[np.float64] = np.reshape([face for face, _ in low], (-1, 4))
        self.is_furniture = np.array([is_furniture for _, is_furniture in low], bool)  # for each of those
        self._keep_off = [*outlines, *drawn.fences()]
        self.grid: Grid = rasterise(drawn, CELL_M, forbidden=True)
        self.grid.draw(outlines)
        self.clearance_m = self.grid.clearance_m()

    def _furnish(self) -> None:
        conditions, floor_map, mapped = self._conditions, self._mission.floor_map, list(self.solids)
        placed = [thing.at for thing in self._simulation.placed]
        furnisher = Furnisher(self._mission, self.solids, self._robot_poses, placed, self._rng.spawn(1)[0])
        if conditions.furniture_moved_m:
            furnisher.move(conditions.furniture_moved_m)
        furnisher.open_desks(conditions.open_desk_share)
        # Those that realism drew are as many as fit.
        if conditions.chairs and furnisher.add_chairs(conditions.chairs) < (self._simulation.chairs or 0):
            raise self._refusal("simulation.chairs", "the floor has no room for so many")
        if self.solids != mapped:
            self._survey(floor_map.model_copy(update={"lines": outline(floor_map.bounds()), "points": ()}))

    def _make(self, type_name: str) -> Thing:
        return self._assortment.make(type_name, self._rng, self._conditions.new_design_share)

    def _refusal(self, key: str, cause: str) -> InputError:
        return InputError(f"{self._mission.source}: {key}: {cause}")

    def _start_pose(self) -> Pose:
        home, (off_m, off_deg) = self._mission.home, self._simulation.start_error
        if not (off_m or off_deg):
            return home
        for _ in range(_TRIES):
            x, y = step_from(home[:2], off_m, self._rng)
            start = Pose(
                x, y, wrap_angle(home.heading_rad + self._rng.choice((-1, 1)) * math.radians(off_deg))
            )
            on_this_side = (
                self.clearance_m[self.grid.cells(np.linspace(home[:2], (x, y), 100))].min() > CELL_M
            )
            if on_this_side and self._footprint.clearance_m(start, self.faces, 0.1) > 0.05:
                return start
        raise self._refusal("simulation.start_error", f"the robot fits nowhere {off_m:g} m from home")

    def _check_places(self) -> None:
        west, south, east, north = bounds = self._mission.floor_map.bounds()
        for number, patch in enumerate(self._simulation.patches or (), 1):
            if patch.area[0] > east or patch.area[1] > north or patch.area[2] < west or patch.area[3] < south:
                raise self._refusal(f"simulation.patches[{number}].area", "is outside the map")
        whole = Zone(area=bounds, takes=())
        for number, kidnap in enumerate(self._simulation.kidnaps, 1):
            key, pose = f"simulation.kidnaps[{number}].to", kidnap.pose
            if not whole.contains(pose[:2]):
                raise self._refusal(key, "is outside the map")
            if self._footprint.clearance_m(pose, self.faces, 0.1) < 0.01 or any(
                solid.covers(pose[:2]) for solid in self.solids
            ):
                raise self._refusal(
                    key,
                    "there the robot would stand in a wall, furniture or an obstacle",
                )

    def _blocked_doorways(self) -> Iterator[Blockage]:
        wanted = self._simulation.blocked_doorways
        if not wanted:
            return
        boxes = doorways(self.walls(), self.standable)
        for index in self._rng.permutation(len(boxes))[:wanted]:
            yield Blockage(
                area=boxes[index], start=self._rng.uniform(0, 240), duration=self._rng.uniform(30, 120)
            )

    def _add(self, wish: _Wish, at: Point, placement: str, rotation_deg: float | None = None) -> None:
        rotation_rad, roll_rad = self._rng.uniform(0, math.tau, 2).tolist()
        if rotation_deg is not None:
            rotation_rad = math.radians(rotation_deg)
        part = wish.thing.resting(at, rotation_rad, wish.lying, roll_rad)
        self.props.append(Prop(wish.thing, part, wish.lying and wish.thing.can_lie, placement))

    def _place_as_written(self) -> None:
        for number, placed in enumerate(self._simulation.placed, 1):
            wish = _Wish(self._make(placed.type), placed.lying)
            if (
                not self._footprint.distance_m(*self.start.to_local(*placed.at))
                and self.start.to_local(*placed.at)[0] < self._mission.robot.body.front_m
            ):
                raise self._refusal(f"simulation.placed[{number}]", "is under the robot")
            self._add(wish, placed.at, "placed", placed.rotation)

    def _scatter_distractors(self, narrow: NDArray[np.bool_]) -> None:
        if not self._simulation.distractors:
            return
        from_narrows_m = self.grid._replace(occupied=narrow).clearance_m()
        for _ in range(self._simulation.distractors):
            wish = _Wish(self._assortment.distractor(self._rng), self._rng.random() < self._simulation.lying)
            if happens(self._conditions.careless_share, self._rng) and self._leave_in_the_way(wish, narrow):
                continue
            # A small or cramped floor may have no spot far from every route.
            for off_m in (_DISTRACTOR_OFF_ROUTES_M, _OFF_ROBOT_M):
                spots = (
                    at
                    for at in self._draws(self._open_floor)
                    if self._is_vacant(at, wish, off_m, off_m) and self.standable[self.grid.cells(at)]
                )
                if at := next((at for at in spots if from_narrows_m[self.grid.cells(at)] > off_m), None):
                    self._add(wish, at, "open floor")
                    break
            else:
                raise self._refusal("simulation.distractors", "the floor has no room for so many")

    def _leave_in_the_way(self, wish: _Wish, narrow: NDArray[np.bool_]) -> bool:
        """Anywhere, a doorway included, where the robot can still get by. False if there is no room."""
        doors = (
            self.grid.centres(*np.nonzero(narrow)).tolist() if self._rng.random() < _BY_A_DOOR_SHARE else []
        )
        fixed, passages = np.array(self._keep_off + self._distractor_sides()), Passages(self._mission)
        for at in self._draws(
            lambda: self._spots.anywhere(doors[self._rng.integers(len(doors))] if doors else None)
        ):
            if self._is_vacant(at, wish) and passages.stay_open(fixed, [], _square(at, wish.reach_m), at):
                self._add(wish, at, "open floor")
                return True
        return False

    def _distractor_sides(self) -> list[Segment]:
        distractors = (prop for prop in self.props if not prop.thing.is_litter)
        return [side for prop in distractors for side in _square(prop.at, prop.thing.reach_m(prop.lying))]

    def _keep_off_distractors(self) -> None:
        """They must stay where they are, so litter behind one is out of reach."""
        if sides := self._distractor_sides():
            grid = self.grid._replace(occupied=self.grid.occupied.copy())
            grid.draw(sides)
            self._reach = Reach(grid, self._keep_off + sides, self._mission.robot, self._mission.home)

    def _scatter_litter(self, thing: Thing) -> None:
        rng, simulation = self._rng, self._simulation
        wish = _Wish(thing, rng.random() < simulation.lying)
        awkward: list[tuple[str, float, Callable[[], Point | None], float]] = [
            ("in a corner", simulation.in_corner, lambda: self._spots.corner(wish.reach_m), _APART_M),
            (
                "against a wall",
                simulation.against_wall,
                lambda: self._spots.wall_side(wish.reach_m),
                _APART_M,
            ),
            ("touching", simulation.touching, lambda: self._beside_litter(wish), 0.0),
        ]
        chosen = [(name, draw, apart_m) for name, chance, draw, apart_m in awkward if rng.random() < chance]
        if happens(self._conditions.gathered_share, rng):
            legs = [leg for solid in self.solids for leg in solid.legs]
            chosen.append(("by a wall or a leg", lambda: self._spots.gathered(wish.reach_m, legs), _APART_M))
        is_careless = happens(self._conditions.careless_share, rng)
        chosen.append(("open floor", self._spots.anywhere if is_careless else self._open_floor, _APART_M))
        for name, draw, apart_m in chosen:
            may_be_out_of_reach = name in ("in a corner", "by a wall or a leg") or (
                is_careless and name != "touching"
            )
            for at in self._draws(draw):
                if self._is_vacant(at, wish, apart_m=apart_m) and (
                    may_be_out_of_reach or self._reach.can_grasp(at)
                ):
                    return self._add(wish, at, name)
        raise self._refusal(
            "simulation.litter", "the reachable floor outside the zones has no room for so much"
        )

    def _kicked_to(self, prop: Prop) -> Point | None:
        spots = self._draws(lambda: step_from(prop.at, self._rng.uniform(*_MOVE_M), self._rng))
        wish = _Wish(prop.thing, prop.lying)
        return next(
            (at for at in spots if self._is_vacant(at, wish, apart_m=0.2) and self._reach.can_grasp(at)), None
        )

    def _draws(self, draw: Callable[[], Point | None]) -> Iterator[Point]:
        return filter(None, (draw() for _ in range(_TRIES)))

    def _open_floor(self) -> Point:
        return self._spots.open_floor(self._mission.robot.gripper.tip_m)

    def _beside_litter(self, wish: _Wish) -> Point | None:
        litter = [prop for prop in self.props if prop.thing.is_litter]
        if not litter:
            return None
        other = litter[self._rng.integers(len(litter))]
        return step_from(other.at, wish.reach_m + other.thing.reach_m(other.lying) + 0.001, self._rng)

    def _is_vacant(
        self,
        at: Point,
        wish: _Wish,
        off_zones_m: float = _OFF_ZONES_M,
        off_robot_m: float = _OFF_ROBOT_M,
        apart_m: float = _APART_M,
    ) -> bool:
        return bool(
            not any(zone.contains(at, off_zones_m) for zone in self._mission.zones.values())
            and not any(encloses(area, at) for area in self._mission.floor_map.forbidden_areas)
            and all(
                self._footprint.distance_m(*pose.to_local(*at)) > off_robot_m for pose in self._robot_poses
            )
            and all(
                math.dist(at, prop.at) > wish.reach_m + prop.thing.reach_m(prop.lying) + apart_m
                for prop in self.props
            )
            and distances_to_segments(at, self.faces).min(initial=1.0) > wish.reach_m + 0.01
        )
