"""The gripper and what it carries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from drivers.state import GripperState

if TYPE_CHECKING:
    from skills.litter.tracker import Item
    from skills.robot import Robot

CARRY_HEIGHT_M = 0.015  # clear of the floor, yet low enough for the camera to see over the load
SLIP_S = 0.25


class Gripper:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        settings = robot.settings.gripper
        self.reach_m = (
            settings.outer_beam_m + settings.inner_beam_m
        ) / 2 - 0.01  # axle to the middle of a load
        self.lift_s = CARRY_HEIGHT_M / settings.lift_speed_m_s
        self.load: Item | None = None
        self._gripped_s = 0.0

    @property
    def switches(self) -> GripperState:
        return self._robot.state.gripper or GripperState()

    @property
    def grips_something(self) -> bool:
        """Closed on nothing, the paddles press each other, but leave the beams clear."""
        switches = self.switches
        return (
            switches.left_pressed
            and switches.right_pressed
            and (switches.inner_beam_blocked or switches.outer_beam_blocked)
        )

    @property
    def is_ready(self) -> bool:
        return self.switches.fully_open and self.switches.lift_at_end

    def make_ready(self) -> None:
        self._robot.client.open_paddles()
        self._robot.client.lower_lift()

    def take(self, item: Item) -> None:
        robot = self._robot
        robot.litter.items.pop(item.id, None)
        robot.obstacles.erase(*item.position)
        self.load, self._gripped_s = item, robot.clock_s

    def let_go(self, *, delivered: bool, item: Item | None) -> None:
        """Note that the item is on the floor between the paddles."""
        robot, self.load = self._robot, None
        if item:
            robot.litter.put(item, robot.pose.to_world(self.reach_m, 0), delivered=delivered)
            if delivered:
                robot.deliveries.append(item)

    def notice_drop(self) -> None:
        if self.grips_something or not self._robot.state.connected:
            self._gripped_s = self._robot.clock_s
        elif self._robot.clock_s - self._gripped_s > SLIP_S:
            self.let_go(delivered=False, item=self.load)
