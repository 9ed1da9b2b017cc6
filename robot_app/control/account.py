"""The robot's own account of a mission. Only the simulator knows what is true."""

from typing import Any

from config.geometry import Point
from config.mission import Mission
from memory import Memory
from robot_app.control.calibration_account import calibration_account
from robot_app.control.incidents import Incidents
from robot_app.control.messages import Messages
from robot_app.control.search_account import SearchAccount
from skills.estimation.localiser import Localiser
from skills.world.world import World

Entry = dict[str, Any]


class Account:
    def __init__(self, mission: Mission, world: World, memory: Memory, localiser: Localiser) -> None:
        self._world, self._memory, self._localiser = world, memory, localiser
        self.incidents, self.search = Incidents(world, mission.start or mission.home), SearchAccount(world)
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
        world, memory = self._world, self._memory
        noted = {fact[1]: fact[-1] for fact in (*memory.facts("set-aside"), *memory.facts("gave-up"))}
        full = {zone for _, zone in memory.facts("zone-full")}
        left = []
        for item in world.litter.items.values():
            if world.zones.is_loose(item):
                zones = set(world.zones.taking(item.type))
                otherwise = "no-zone" if not zones else "zone-full" if zones <= full else "not-attempted"
                left.append(
                    {
                        "id": item.id,
                        "type": item.type,
                        "at": list(item.marked_at),
                        "why": noted.get(item.id, otherwise),
                    }
                )
        if load := world.litter.load:
            here = [round(world.pose.x, 2), round(world.pose.y, 2)]
            left.append({"id": load.id, "type": load.type, "at": here, "why": "still-held"})
        return left

    @property
    def _is_search_finished(self) -> bool:
        """Whether the planner has called the floor covered since the latest search began."""
        begun_s = max(map(self._memory.asserted_s, self._memory.facts("search-begun")), default=0.0)
        return ("floor-covered",) in self._memory or any(
            each.erased_s > begun_s for each in self._memory.history("floor-covered")
        )
