"""The robot's own account of a mission. Only the simulator knows what is true."""

from typing import Any

import numpy as np

from config.geometry import Point
from config.mission import Mission
from memory import ANY, Memory
from robot_app.control.calibration_account import calibration_account
from robot_app.control.incidents import Incidents
from robot_app.control.messages import Messages
from robot_app.control.search_account import SearchAccount
from skills.estimation.localiser import Localiser
from skills.grids.cells import CELL_M
from skills.world.litter import Item
from skills.world.world import World

Entry = dict[str, Any]


class Account:
    def __init__(self, mission: Mission, world: World, memory: Memory, localiser: Localiser) -> None:
        self._world, self._memory, self._localiser = world, memory, localiser
        self.incidents, self.search = (
            Incidents(world, mission.start or mission.home),
            SearchAccount(world, memory),
        )
        self.messages = Messages()

    def report(self) -> dict[str, Any]:
        """The keys of the run report that come from the controller alone."""
        return {
            "uncollected": self.uncollected(),
            "searched_share": self.search.share,
            "unsearched": self.search.unsearched(self._is_search_finished),
            "incidents": self.incidents.listed(),
            "messages": self.messages.listed(),
            "calibration": calibration_account(self._world, self._localiser),
        }

    def mapped_m2(self) -> float | None:
        """The floor that is known so far, if the robot is making its map."""
        plan = self._world.plan
        return np.count_nonzero(plan.off_limits[0] > 0) * CELL_M**2 if plan.floor_map.uncharted else None

    def why_unsearched(self, spot: Point) -> str | None:
        return self.search.why_unsearched(spot, self._is_search_finished)

    def delivered(self) -> list[Entry]:
        """Each item that the robot has picked up and that now lies in its zone, however it got there."""
        litter, zones = self._world.litter, self._world.zones
        return [
            {
                "id": item.id,
                "type": item.type,
                "zone": zone,
                "start": list(item.taken_from),
                "at": list(item.marked_at),
            }
            for item in dict.fromkeys([*litter.deliveries, *litter.items.values()])
            if item.taken_from and item is not litter.load and (zone := zones.sorted_into(item))
        ]

    def uncollected(self) -> list[Entry]:
        world = self._world
        left = [
            self._entry(item, item.marked_at, self._why_left(item))
            for item in world.litter.items.values()
            if world.zones.is_loose(item)
        ]
        if load := world.litter.load:
            left.append(self._entry(load, (round(world.pose.x, 2), round(world.pose.y, 2)), "still-held"))
        return left

    def _entry(self, item: Item, spot: Point, why: str) -> Entry:
        room = next(iter(self._world.plan.rooms_at(*spot)), None)
        confidence = round(item.confidence, 2)
        return {
            "id": item.id,
            "type": item.type,
            "at": list(spot),
            "why": why,
            "room": room,
            "confidence": confidence,
        }

    def _why_left(self, item: Item) -> str:
        memory, zones = self._memory, self._world.zones.taking(item.type)
        for note in ("gave-up", "set-aside"):
            if reasons := memory.match((note, item.id, ANY)):
                return str(reasons[-1][-1])
        if ("surveying",) in memory:
            return "surveyed"
        if not zones:
            return "no-zone"
        if all(("zone-full", zone) in memory for zone in zones):
            return "zone-full"
        return "left-out" if self.search.is_left_out(np.array([item.marked_at]))[0] else "not-attempted"

    @property
    def _is_search_finished(self) -> bool:
        """Whether the planner has called the floor covered since the latest search began."""
        begun_s = max(map(self._memory.asserted_s, self._memory.facts("search-begun")), default=0.0)
        return ("floor-covered",) in self._memory or any(
            each.erased_s > begun_s for each in self._memory.history("floor-covered")
        )
