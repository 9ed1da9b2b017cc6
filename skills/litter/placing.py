"""Skills that put litter down."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import TYPE_CHECKING

from config.geometry import Point
from skills.litter.gripper import PADDLES_S
from skills.routine import Routine, Steps

if TYPE_CHECKING:
    from skills.navigation.goals import Goal

SLOT_MARGINS_M = (0.1, 0.07, 0.045)


class PutDown(Routine):
    """Carry the load to the far side of a zone, or with none to clear floor nearby; release it and back away.

    Fails: dropped, litter-in-the-way, zone-full, unknown-zone, no-path, blocked, stalled, gripper-stuck.
    """

    resources = ("base", "gripper")
    zone: str | None = None

    def run(self) -> Steps:
        robot, gripper = self.robot, self.robot.gripper
        if self.zone is not None and self.zone not in robot.zones.by_name:
            return "unknown-zone"
        carrying = self._carry()
        try:
            while gripper.load:
                next(carrying)
                yield
            return "dropped"
        except StopIteration as end:
            if end.value:
                return str(end.value)
        finally:
            carrying.close()
        robot.zones.found_room(self.zone)
        load = gripper.load
        yield from self.wait_until(lambda: gripper.switches.lift_at_end and robot.is_still, PADDLES_S)
        gripper.make_ready()
        gripper.let_go(load, self.zone)
        if not (yield from self.wait_until(lambda: not gripper.is_pressed, PADDLES_S)):
            return "gripper-stuck"
        yield from self.wait_until(lambda: gripper.switches.fully_open, 0.6)
        robot.grasping = [load] if load else []
        yield from robot.driver.straight(-0.22)
        return None

    def stop(self) -> None:
        super().stop()
        self.robot.grasping = []

    def _carry(self) -> Steps:
        robot = self.robot
        trouble, tried = None, list[Point]()
        for _ in range(5):
            goal = yield from self._free_slot(tried)
            if goal is None:
                return trouble or self._no_room()
            slot = (goal.x, goal.y)
            robot.gripper.lift()
            if trouble := (yield from robot.driver.travel(goal)):
                if trouble == "no-path" and (yield from self._find_litter_in_the_way(slot)):
                    return "litter-in-the-way"
                tried.append(slot)
                continue
            robot.gripper.lower()
            trouble = yield from robot.driver.straight(robot.pose.to_local(*slot)[0] - robot.gripper.reach_m)
            if self._is_well_inside(slot):
                return None
            tried.append(slot)
        return trouble or "blocked"

    def _is_well_inside(self, slot: Point) -> bool:
        """Whether the load may go down where it is, even if the robot could not quite reach the slot."""
        if self.zone is None:
            return True
        robot = self.robot
        load_at = robot.pose_soon.to_world(robot.gripper.reach_m, 0)
        load_m, slot_m = (robot.zones.depth_inside_m(self.zone, spot) for spot in (load_at, slot))
        return load_m > min(0.1 + robot.localiser.error_m, 0.65 * slot_m)

    def _find_litter_in_the_way(self, slot: Point) -> Generator[None, None, bool]:
        """Marks loose litter that plugs a narrow place on the map's best way to the slot."""
        robot = self.robot
        way = (yield from robot.driver.costs_from_here(on_map_alone=True)).way_from(*slot)
        narrows = [spot for spot in way if robot.obstacles.room_on_map_m(*spot) < 0.65]
        plugs = [
            item
            for item in robot.litter.items.values()
            if item.confirmed
            and not (item.in_the_way or robot.zones.sorted_into(item))
            and any(math.dist(spot, item.position) < 0.3 for spot in narrows)
        ]
        for item in plugs:
            item.in_the_way = True
        return bool(plugs)

    def _no_room(self) -> str:
        """Someone may only be standing there, so a zone counts as full after several tries."""
        return "zone-full" if self.zone and self.robot.zones.found_no_room(self.zone) else "blocked"

    def _free_slot(self, tried: list[Point]) -> Generator[None, None, Goal | None]:
        robot = self.robot
        slots = robot.zones.slots[self.zone] if self.zone else robot.zones.spots_outside(robot.pose)
        reach_m = robot.gripper.reach_m
        for margin_m in SLOT_MARGINS_M if self.zone else (0.2, *SLOT_MARGINS_M):
            for count, slot in enumerate(slots, 1):
                if all(math.dist(slot, other) > 0.25 for other in tried) and (
                    goal := robot.driver.run_in(slot, reach_m, reach_m + 0.3, margin_m, grasping=False)
                ):
                    return goal
                if count % 40 == 0:
                    yield
        return None


class OpenGripper(Routine):
    """Lower the lift and open the paddles. Fails: gripper-stuck."""

    resources = ("gripper",)

    def run(self) -> Steps:
        gripper = self.robot.gripper
        gripper.make_ready()
        gripper.let_go(gripper.load)
        return None if (yield from self.wait_until(lambda: gripper.is_ready, PADDLES_S)) else "gripper-stuck"
