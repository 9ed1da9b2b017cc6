"""The gripper and what it carries."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from drivers.state import GripperState

if TYPE_CHECKING:
    from skills.litter.tracker import Item
    from skills.robot import Robot

CARRY_HEIGHT_M = 0.015  # clear of the floor, yet low enough for the camera to see over the load
SLIP_S = 0.25
PADDLES_S = 10.0  # longer than any move of the paddles or the lift takes


class Gripper:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._client = robot, robot.client
        settings = robot.settings.gripper
        self.reach_m = (
            settings.outer_beam_m + settings.inner_beam_m
        ) / 2 + 0.005  # axle to the middle of a load
        self.lift_s = CARRY_HEIGHT_M / settings.lift_speed_m_s
        self.load: Item | None = None
        self._gripped_s = 0.0
        self._orders: dict[str, Callable[[], None]] = {}  # the last for the paddles, and for the lift
        self._halted = False

    @property
    def switches(self) -> GripperState:
        return self._robot.state.gripper or GripperState()

    @property
    def is_pressed(self) -> bool:
        return self.switches.left_pressed and self.switches.right_pressed

    @property
    def grips_something(self) -> bool:
        """Closed on nothing, the paddles press each other, but leave the beams clear."""
        return self.is_pressed and (self.switches.inner_beam_blocked or self.switches.outer_beam_blocked)

    @property
    def is_ready(self) -> bool:
        return self.switches.fully_open and self.switches.lift_at_end

    def make_ready(self) -> None:
        self._order(paddles=self._client.open_paddles, lift=self._client.lower_lift)

    def close(self) -> None:
        self._order(paddles=self._client.close_paddles)

    def lower(self) -> None:
        self._order(lift=self._client.lower_lift)

    def lift(self) -> None:
        """To carrying height, if it is down."""
        self._order(
            lift=lambda: self._client.move_lift_for(self.lift_s) if self.switches.lift_at_end else None
        )

    def halt(self) -> None:
        self._client.halt_gripper()
        self._halted = True

    def resume(self) -> None:
        """Take up what a halt cut short."""
        if self._halted:
            self._order(**self._orders)
        self._halted = False

    def _order(self, **orders: Callable[[], None]) -> None:
        self._orders |= orders
        for order in orders.values():
            order()

    def take(self, item: Item) -> None:
        robot = self._robot
        robot.litter.items.pop(item.id, None)
        item.in_the_way, item.blocked_from_rad = False, []
        item.taken_from = item.taken_from or item.marked_at
        robot.obstacles.erase(*item.position)
        self.load, self._gripped_s = item, robot.clock_s

    def let_go(self, item: Item | None, zone: str | None = None) -> None:
        """Note that the item is on the floor between the paddles."""
        robot, self.load = self._robot, None
        if item:
            robot.litter.put(item, robot.pose.to_world(self.reach_m, 0), zone)
            if zone:
                robot.deliveries.append(item)

    def notice_drop(self) -> None:
        if self.grips_something or not self._robot.state.connected:
            self._gripped_s = self._robot.clock_s
        elif self._robot.clock_s - self._gripped_s > SLIP_S:
            self.make_ready()  # it may only hang by its edge, out of the beams: make the belief true
            self.let_go(self.load)
