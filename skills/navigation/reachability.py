"""Where the robot can get to, and what stops it. Each answer pauses after every slice of work."""

import math
from collections.abc import Generator
from typing import NamedTuple

from config.geometry import Point
from skills.grids.cells import CELL_M, slices, window_round
from skills.grids.cost_field import CostField
from skills.navigation.goals import seeds_of, within
from skills.world.litter import Item
from skills.world.world import World

BESIDE_M = 0.5
IMPASSE_NODES = 7
BLOCKER_M = 0.5  # from an impasse


class Impasse(NamedTuple):
    at: Point | None  # None if that cannot be told
    blocker: Item | None  # loose litter that lies there
    is_on_the_map: bool = False  # nothing that could move away is near it


def costs_from_here(world: World) -> Generator[None, None, CostField]:
    costs = CostField.outward(world.obstacles.field, world.pose[:2], world.body.passable_m)
    yield from costs.spread()
    return costs


def way_on_map(world: World, spot: Point) -> Generator[None, None, list[Point]]:
    """The way from here to beside a spot, by the map alone. It is empty if there is none."""
    walls, here, passable_m = world.plan.off_limits, world.pose[:2], world.body.passable_m
    beside = within(walls, *spot, BESIDE_M, facing=False)
    costs = CostField(walls, seeds_of(beside, walls, passable_m), here, passable_m)
    yield from costs.spread(slack_m=0.0)
    return costs.way_from(*here) if costs.at(*here) < math.inf else []


def find_impasse(
    world: World, spot: Point, beyond_gap: list[Point], target: Item | None
) -> Generator[None, None, Impasse]:
    """`beyond_gap` is the rest of the way, if a tight gap stopped the search. The target is no blocker."""
    stretch = beyond_gap[:IMPASSE_NODES]
    if not stretch:
        way = yield from way_on_map(world, spot)
        costs = yield from costs_from_here(world)
        cut = next((index for index, node in enumerate(way) if costs.near(*node, 0.4) == math.inf), 0)
        if not cut:
            return Impasse(None, None)
        stretch = way[max(cut - IMPASSE_NODES, 0) : cut + 1]
    apart_m = {
        item: min(math.dist(node, item.position) for node in stretch)
        for item in world.litter.items.values()
        if item is not target and world.zones.is_loose(item)
    }
    nearest = min(apart_m, key=apart_m.__getitem__, default=None)
    field, on_map = world.obstacles.field, world.obstacles.on_map
    around = [slices(window_round(field, CELL_M, *node, BLOCKER_M)) for node in stretch]
    is_on_the_map = all((field[0][cells] >= on_map[0][cells]).all() for cells in around)
    return Impasse(stretch[0], nearest if nearest and apart_m[nearest] <= BLOCKER_M else None, is_on_the_map)
