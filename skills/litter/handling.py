"""Skills that fetch litter and put it down."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import TYPE_CHECKING

from config.geometry import Point
from skills.routine import Routine, Steps

if TYPE_CHECKING:
    from skills.litter.tracker import Item
    from skills.navigation.goals import Goal
    from skills.robot import Robot

CONFIRM_M = 0.5  # from the paddle tips
WATCH_M = 1.6
GRASP_MARGINS_M = (0.05, 0.03, 0.012)
SLOT_MARGINS_M = (0.09, 0.05)
RUN_IN_M_S, CONTACT_M_S = 0.4, 0.11
PADDLES_S = 10.0
LOST = "lost-target"


def _target(robot: Robot, litter_type: str, item_id: str | None) -> Item | None:
    """The named item, or else the nearest of its type that is not in its zone."""
    if item_id is not None:
        return robot.litter.items.get(item_id)
    loose = [
        item for item in robot.litter.items.values() if item.confirmed and not robot.zones.sorted_into(item)
    ]
    wanted = [item for item in loose if litter_type in (item.type, "any")]
    return min(wanted, key=lambda item: math.dist(item.position, robot.pose[:2]), default=None)


class Approach(Routine):
    """Line up on litter, half a metre off, from a side that leaves room to grasp it.

    Fails: lost-target, out-of-reach, no-path, blocked, stalled.
    """

    resources = ("base", "head")
    signals = ("(lost-target)",)
    type: str
    id: str | None = None

    def run(self) -> Steps:
        robot = self.robot
        yield from self.wait_until(lambda: _target(robot, self.type, self.id), 1.5)
        item = _target(robot, self.type, self.id)
        trouble = (yield from self._line_up(item)) if item else LOST
        if trouble == LOST:
            self.signal(LOST)
        return trouble

    def _line_up(self, item: Item) -> Steps:
        robot = self.robot
        for _ in range(12):
            goal = self._goal(item)
            if goal is None and math.dist(item.position, robot.pose[:2]) < 1.3:
                return "out-of-reach"
            # Seen from afar it may only seem to be out of reach.
            trip = (
                robot.driver.travel(goal)
                if goal
                else robot.driver.go_within(*item.position, 1.2, facing=True)
            )
            trouble = yield from self._watching(item, trip)
            if trouble != "moved" and (trouble or goal):
                return trouble
        return LOST

    def _goal(self, item: Item) -> Goal | None:
        robot = self.robot
        robot.grasping = item
        robot.refresh_obstacles()
        stand_off_m = robot.settings.gripper.tip_m + CONFIRM_M
        goals = (
            robot.driver.run_in(item.position, stand_off_m, margin_m, grasping=True)
            for margin_m in GRASP_MARGINS_M
        )
        goal = next((goal for goal in goals if goal), None)
        robot.grasping = None
        robot.refresh_obstacles()
        return goal

    def _watching(self, item: Item, trip: Steps) -> Steps:
        robot, aimed_at = self.robot, item.position
        try:
            while item.id in robot.litter.items:
                range_m = math.dist(item.position, robot.pose[:2])
                if math.dist(item.position, aimed_at) > max(0.1, 0.08 * range_m):
                    return "moved"
                next(trip)
                if range_m < WATCH_M and robot.gaze.uninspected_ahead_m == math.inf:
                    robot.gaze.watch(item.position)
                robot.steer_by_sight()
                yield
        except StopIteration as end:
            trouble: str | None = end.value
            return trouble
        finally:
            trip.close()
        return LOST


class Pickup(Routine):
    """Confirm the litter ahead with the camera at -10 degrees, drive until it breaks the beams, grip and lift it.

    Fails: lost-target, wrong-type, already-sorted, missed, slipped, blocked, gripper-full, gripper-stuck.
    """

    resources = ("base", "gripper", "head")
    type: str
    id: str | None = None

    def run(self) -> Steps:
        robot, gripper = self.robot, self.robot.gripper
        if gripper.load:
            return "gripper-full"
        item = _target(robot, self.type, self.id)
        if item is None:
            return LOST
        gripper.make_ready()
        if trouble := (yield from self._confirm(item)):
            return trouble
        if not (yield from self.wait_until(lambda: gripper.is_ready, PADDLES_S)):
            return "gripper-stuck"
        robot.grasping = item
        if trouble := (yield from self._run_in(item)):
            return trouble
        gripper.close()
        yield from self.wait_until(lambda: gripper.is_pressed, PADDLES_S)
        yield from self.pause(0.2)
        if gripper.grips_something:
            gripper.lift()
            yield from self.pause(0.7 * gripper.lift_s)
        if not gripper.grips_something:
            item.place(robot.pose.to_world(gripper.reach_m, 0))
            return "slipped"
        gripper.take(item)
        yield  # for the gripper skill to assert that it is held
        return None

    def stop(self) -> None:
        super().stop()
        self.robot.grasping = None

    def _confirm(self, item: Item) -> Steps:
        robot, hits = self.robot, item.hits
        deadline_s = self.now_s + 3
        while item.hits < hits + 2:
            if self.now_s > deadline_s or item.id not in robot.litter.items:
                return LOST
            robot.gaze.watch(item.position)
            yield
        if self.type not in (item.type, "any"):
            return "wrong-type"
        return "already-sorted" if robot.zones.sorted_into(item) and self.id is None else None

    def _run_in(self, item: Item) -> Steps:
        robot, gripper = self.robot, self.robot.gripper
        deadline_s, moving_s = self.now_s + 25, self.now_s
        entered_at = None
        while not gripper.switches.inner_beam_blocked:
            forward_m, left_m = robot.pose_soon.to_local(*item.position)
            gap_m = forward_m - robot.settings.gripper.tip_m
            if gripper.switches.outer_beam_blocked:
                entered_at = entered_at or robot.state.odometry
                if entered_at.to_local(*robot.state.odometry[:2])[0] > 0.05:
                    break
            elif gap_m < -0.17 or self.now_s > deadline_s:
                return "missed"
            if robot.command.speed_m_s or robot.command.turn_rad_s or robot.command.held_by != "obstacle":
                moving_s = self.now_s
            if self.now_s - moving_s > 0.8 or robot.state.stalled:
                return None if entered_at else "blocked"
            bearing_rad = math.atan2(left_m, forward_m) if gap_m > 0.04 else 0.0
            speed_m_s = min(max(CONTACT_M_S, 1.8 * gap_m), RUN_IN_M_S) * max(0.0, 1 - abs(bearing_rad) / 0.25)
            robot.drive(speed_m_s, 2 * bearing_rad)
            robot.steer_by_sight()
            if gap_m > 0.1:
                robot.gaze.watch(item.position)
            yield
        return None


class PutDown(Routine):
    """Carry the load to the far side of a zone, or with none to clear floor nearby; release it and back away.

    Fails: dropped, zone-full, unknown-zone, no-path, blocked, stalled, gripper-stuck.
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
        load = gripper.load
        yield from self.wait_until(lambda: gripper.switches.lift_at_end and robot.is_still, PADDLES_S)
        gripper.make_ready()
        gripper.let_go(delivered=self.zone is not None, item=load)
        if not (yield from self.wait_until(lambda: not gripper.is_pressed, PADDLES_S)):
            return "gripper-stuck"
        yield from self.wait_until(lambda: gripper.switches.fully_open, 0.6)
        robot.grasping = load
        yield from robot.driver.straight(-0.22)
        return None

    def stop(self) -> None:
        super().stop()
        self.robot.grasping = None

    def _carry(self) -> Steps:
        robot = self.robot
        trouble, tried = None, list[Point]()
        for _ in range(5):
            goal = yield from self._free_slot(tried)
            if goal is None:
                return trouble or self._no_room()
            slot = (goal.x, goal.y)
            if trouble := (yield from robot.driver.travel(goal)):
                tried.append(slot)
                continue
            robot.gripper.lower()
            trouble = yield from robot.driver.straight(robot.pose.to_local(*slot)[0] - robot.gripper.reach_m)
            load_at = robot.pose_soon.to_world(robot.gripper.reach_m, 0)
            if (
                self.zone is None
                or robot.zones.depth_inside_m(self.zone, load_at) > 0.1 + robot.localiser.error_m
            ):
                return None
            robot.gripper.lift()
            tried.append(slot)
        return trouble or "blocked"

    def _no_room(self) -> str:
        if self.zone is None:
            return "blocked"
        self.robot.zones.crammed.add(self.zone)
        return "zone-full"

    def _free_slot(self, tried: list[Point]) -> Generator[None, None, Goal | None]:
        robot = self.robot
        slots = robot.zones.slots[self.zone] if self.zone else robot.zones.spots_outside(robot.pose[:2])
        for margin_m in SLOT_MARGINS_M:
            for count, slot in enumerate(slots, 1):
                if all(math.dist(slot, other) > 0.25 for other in tried) and (
                    goal := robot.driver.run_in(slot, robot.gripper.reach_m + 0.3, margin_m, grasping=False)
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
        gripper.let_go(delivered=False, item=gripper.load)
        return None if (yield from self.wait_until(lambda: gripper.is_ready, PADDLES_S)) else "gripper-stuck"


HANDLING_SKILLS = (Approach, Pickup, PutDown, OpenGripper)
