"""Where the robot can get to, and what stops it. Each answer pauses after every slice of work."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import TYPE_CHECKING

from config.geometry import Point
from skills.navigation.cost_field import CostField
from skills.navigation.goals import seeds_of, within

if TYPE_CHECKING:
    from skills.litter.tracker import Item
    from skills.robot import Robot

BESIDE_M = 0.5
IMPASSE_NODES = 7
PLUG_M = 0.5  # from an impasse


class Ways:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self.beyond_gap: list[Point] = []  # from the last search for a route that failed

    def costs_from_here(self) -> Generator[None, None, CostField]:
        costs = CostField.outward(self._robot.obstacles.field, self._robot.pose[:2])
        yield from costs.spread()
        return costs

    def on_map_to(self, spot: Point) -> Generator[None, None, list[Point]]:
        """From here to beside a spot, by the map alone; empty if there is no way."""
        walls, here = self._robot.obstacles.off_limits, self._robot.pose[:2]
        beside = within(walls, *spot, BESIDE_M, facing=False)
        costs = CostField(walls, seeds_of(beside, walls), here)
        yield from costs.spread(slack_m=0.0)
        return costs.way_from(*here) if costs.at(*here) < math.inf else []

    def impasse_before(self, spot: Point) -> Generator[None, None, list[Point]]:
        """After `no-path`: the stretch of the way that stopped the search, if that can be told."""
        if self.beyond_gap:
            return self.beyond_gap[:IMPASSE_NODES]
        way = yield from self.on_map_to(spot)
        costs = yield from self.costs_from_here()
        cut = next((index for index, node in enumerate(way) if costs.near(*node, 0.4) == math.inf), 0)
        return way[max(cut - IMPASSE_NODES, 0) : cut + 1] if cut else []

    def mark_plug(self, impasse: list[Point], target: Item | None = None) -> bool:
        """Notes the loose litter nearest to an impasse, other than the target, as in the way, if any is."""
        robot = self._robot
        apart_m = {
            item: min((math.dist(spot, item.position) for spot in impasse), default=math.inf)
            for item in robot.litter.items.values()
            if item is not target and robot.zones.is_loose(item)
        }
        plug = min(apart_m, key=apart_m.__getitem__, default=None)
        if plug is None or apart_m[plug] > PLUG_M:
            return False
        plug.in_the_way = True
        return True
