"""Chooses between fetching known litter and searching more floor, by path cost."""

from __future__ import annotations

from collections.abc import Generator
from itertools import chain
from typing import NamedTuple

import numpy as np

from config.geometry import Point
from skills.kernel import Floats, Series
from skills.litter.tracker import Item
from skills.mapping.coverage import LOOK_M
from skills.mapping.field import CELL_M
from skills.navigation.cost_field import CostField
from skills.robot import Robot

SPOT_PITCH = 8  # nodes of the distance field between candidate viewpoints
ROOMY_M, NARROW_M = 0.45, 0.32
SPOTS_PER_SLICE = 150
ENOUGH_SPOTS = 120
STOP_M = 2.0  # a stop to look round takes as long as driving this far
LITTER_PER_M2 = 0.06  # a guess, used only to judge whether a region will need a visit anyway


class Plan(NamedTuple):
    item: Item | None = None
    viewpoint: Point | None = None
    floor_covered: bool = False


class Viewpoints(NamedTuple):
    spots: Floats
    gains: Series  # unsearched cells that show from each
    costs_m: Series

    def best(self) -> Point:
        # The root favours finishing off what is near over going far for much: leftovers cost a return trip.
        x, y = self.spots[(self.gains**0.3 / (self.costs_m + STOP_M)).argmax()].round(2).tolist()
        return x, y


class Planner:
    """Its methods pause after each slice of work, so that no cycle runs long."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        free, origin_x, origin_y = robot.obstacles.off_limits
        self._rows, self._columns = (
            SPOT_PITCH * each for each in np.nonzero(free[::SPOT_PITCH, ::SPOT_PITCH] > NARROW_M)
        )
        self._spots = np.column_stack([self._columns, self._rows]) * CELL_M + (origin_x, origin_y)
        self._unused = np.ones(len(self._spots), bool)
        self._to_zones: CostField | None = None

    def retire(self, viewpoint: Point) -> None:
        """Never offer it again, and write off half of what it promised, so that every patrol ends."""
        self._unused &= np.hypot(*(self._spots - viewpoint).T) > CELL_M
        self._robot.coverage.write_off(*viewpoint, 0.5)

    def plan(self, items: list[Item], last_resorts: list[Item]) -> Generator[None, None, Plan]:
        robot = self._robot
        here = robot.pose[:2]
        if plugs := [item for item in items if item.in_the_way]:
            return Plan(plugs[0])
        promising = self._unused & (robot.coverage.owed_area_m2(self._spots, LOOK_M) > 0)
        # What is cut off for now, by a closed door perhaps, comes after all that is not.
        for field in (robot.obstacles.field, robot.obstacles.off_limits):
            costs = CostField(field, [(*here, 0.0)], here)
            for finished in chain((False for _ in costs.spread()), [True]):
                viewpoints = yield from self._viewpoints(costs, promising)
                trips_m = [costs.near(*item.position) for item in items]
                if min(trips_m, default=np.inf) < np.inf:
                    item = items[int(np.argmin(trips_m))]
                    if viewpoints is None:
                        unvisited = promising & np.isfinite(robot.from_home.at_each(self._spots))
                        return Plan(item, floor_covered=finished and not unvisited.any())
                    return (yield from self._fetch_or_look(item, min(trips_m), items, viewpoints))
                if viewpoints:
                    return Plan(viewpoint=viewpoints.best())
                yield
        return Plan(next(iter(items + last_resorts), None), floor_covered=True)

    def _viewpoints(
        self, costs: CostField, promising: np.ndarray
    ) -> Generator[None, None, Viewpoints | None]:
        """The nearest that show unsearched floor. Those that show none are struck from `promising`."""
        room_m = self._robot.obstacles.field[0][self._rows, self._columns]
        promising &= room_m > NARROW_M
        costs_m = costs.at_each(self._spots) + 3.0 * (room_m < ROOMY_M)
        order = np.flatnonzero(promising & np.isfinite(costs_m))
        order = order[np.argsort(costs_m[order], kind="stable")]
        gains = np.zeros(len(self._spots))
        for first in range(0, len(order), SPOTS_PER_SLICE):
            if first:
                yield
            batch = order[first : first + SPOTS_PER_SLICE]
            gains[batch] = self._robot.coverage.gains(self._spots[batch])
            promising[batch] = gains[batch] > 0
            if np.count_nonzero(gains) >= ENOUGH_SPOTS:
                break
        useful = gains > 0
        return Viewpoints(self._spots[useful], gains[useful], costs_m[useful]) if useful.any() else None

    def _fetch_or_look(
        self, item: Item, trip_m: float, items: list[Item], viewpoints: Viewpoints
    ) -> Generator[None, None, Plan]:
        """Look first where the detour now is shorter than coming back from the zones is likely to be."""
        robot, spots = self._robot, viewpoints.spots
        walls = robot.obstacles.off_limits
        if self._to_zones is None:
            slots = [(*slot, 0.0) for slots in robot.zones.slots.values() for slot in slots]
            to_zones = CostField(walls, slots, robot.pose[:2])
            yield from to_zones.spread()
            self._to_zones = to_zones
        yield
        to_item = CostField(walls, [(*item.position, 0.0)], item.position)
        next(to_item.spread(), None)  # one slice reaches further than any worthwhile detour
        detour_m = viewpoints.costs_m + to_item.at_each(spots) - trip_m
        outward_m = self._to_zones.at_each(spots)
        later_m = 2 * outward_m
        for other in items:
            if other is not item:
                onward_m = 1.3 * np.hypot(*(spots - other.position).T)
                later_m = np.fmin(
                    later_m, np.maximum(outward_m + onward_m - self._to_zones.near(*other.position), 0)
                )
        later_m = later_m * np.exp(-LITTER_PER_M2 * robot.coverage.owed_area_m2(spots, 3.0))
        worthwhile = detour_m + 1.0 < 0.7 * later_m
        if not worthwhile.any():
            return Plan(item)
        return Plan(viewpoint=Viewpoints(*(column[worthwhile] for column in viewpoints)).best())
