"""The battery, and the skills that charge it at the dock."""

import math

from config.geometry import Pose, wrap_angle
from skills.routine import PioneerSkill, Routine, Steps

SAG_S = 3.0
RECHARGED_V, NEARLY_FULL_V = 0.6, 1.4  # above the low mark. Voltage recovers a little at rest.
LOW_BATTERY_SHARE, RECHARGED_SHARE, NEARLY_FULL_SHARE = 0.15, 0.25, 0.95
SMOOTHING, SHOWN_STEP = 0.03, 0.8  # a reading's weight; and how much of a last digit changes a fact
RUN_IN_M, RUN_IN_M_S, ON_THE_DOCK_M = 0.6, 0.15, 0.1
# For so long it waits for a rise: when nearly full; with no sign of a charger; and with one.
TOPPING_UP_S, UNPLUGGED_S, PLUGGED_IN_S = 10.0, 60.0, 1800.0


class WatchBattery(PioneerSkill):
    """Low means under the robot's `low_battery_v` for three seconds; or under 15%, if it reports a share."""

    always_on = True
    predicates = ("(battery ?volts)", "(battery-percent ?percent)", "(battery-low)", "(charging)")
    _healthy_s = 0.0
    _low = False

    def start(self) -> None:
        self._volts, self._percent = _Gauge(decimals=1), _Gauge(decimals=0)

    def step(self) -> None:
        state, low_v = self.robot.state, self.robot.world.settings.low_battery_v
        if state.battery_v:
            self.assert_fact("battery", self._volts.read(state.battery_v))
        if state.battery_share is None:
            is_healthy = not state.battery_v or state.battery_v >= low_v + RECHARGED_V * self._low
        else:
            self.assert_fact("battery-percent", self._percent.read(100 * state.battery_share))
            is_healthy = state.battery_share >= (RECHARGED_SHARE if self._low else LOW_BATTERY_SHARE)
        if is_healthy:
            self._healthy_s = self.now_s
        self._low = self.now_s - self._healthy_s > SAG_S
        if self._low:
            self.assert_fact("battery-low")
        if state.charging:
            self.assert_fact("charging")


class _Gauge:
    """Steadies a reading, so that the motors' load wakes no RAP."""

    def __init__(self, decimals: int) -> None:
        self._decimals = decimals
        self._smoothed: float | None = None
        self._shown = math.inf

    def read(self, value: float) -> float:
        self._smoothed = (
            value if self._smoothed is None else self._smoothed + SMOOTHING * (value - self._smoothed)
        )
        if abs(self._smoothed - self._shown) > SHOWN_STEP / 10**self._decimals:
            self._shown = round(self._smoothed, self._decimals)
        return self._shown


class DriveOntoDock(Routine):
    """Drive onto the mission's dock, along its heading if there is room.

    Fails: no-dock, no-path, blocked, stalled.
    """

    fails_with = ("no-dock", "no-path", "blocked", "stalled")
    resources = ("base",)
    rolling_start = True

    def run(self) -> Steps:
        world = self.robot.world
        if (dock := world.plan.dock) is None:
            return "no-dock"
        if math.dist(world.pose[:2], dock[:2]) > ON_THE_DOCK_M and (
            trouble := (yield from self._reach(dock))
        ):
            return trouble
        turn_rad = wrap_angle(dock.heading_rad - world.pose_soon.heading_rad)
        return (yield from self.robot.driver.turn(turn_rad, math.radians(12)))

    def _reach(self, dock: Pose) -> Steps:
        world, driver = self.robot.world, self.robot.driver
        start, halfway = dock.to_world(-RUN_IN_M, 0.0), dock.to_world(-RUN_IN_M / 2, 0.0)
        can_line_up = world.plan.room_m(*start) > world.body.swing_m + ON_THE_DOCK_M
        if not (can_line_up and world.plan.room_m(*halfway) > world.body.passable_m):
            return (yield from driver.go_within(*dock[:2], ON_THE_DOCK_M, facing=False))
        if trouble := (yield from driver.go_within(*start, ON_THE_DOCK_M, facing=False)):
            return trouble
        forward_m, left_m = world.pose_soon.to_local(*dock[:2])
        if trouble := (yield from driver.turn(math.atan2(left_m, forward_m), math.radians(4))):
            return trouble
        trouble = yield from driver.run_up_to(dock[:2], 0.0, RUN_IN_M_S)
        # Near the end, the charger itself may be what is in the way.
        return trouble if math.dist(world.pose[:2], dock[:2]) > RUN_IN_M / 2 else None


class WaitUntilCharged(Routine):
    """Stand until the battery is nearly full and has stopped rising, and for at least so many seconds.

    Fails: not-charging.
    """

    fails_with = ("not-charging",)
    resources = ("base",)
    at_least: float = 0.0

    def run(self) -> Steps:
        started_s = rose_s = self.now_s
        first = best = self._fullness()
        while True:
            yield
            if (fullness := self._fullness()) > best:
                best, rose_s = fullness, self.now_s
            is_charging = self.robot.state.charging
            patience_s = TOPPING_UP_S if best >= 1 else PLUGGED_IN_S if is_charging else UNPLUGGED_S
            if self.now_s - rose_s > patience_s and self.now_s - started_s >= self.at_least:
                has_charged = is_charging or best >= 1 or best - first > RECHARGED_V / NEARLY_FULL_V
                return None if has_charged and ("battery-low",) not in self.memory else "not-charging"

    def _fullness(self) -> float:
        """It is 0 at the low mark, and 1 when nearly full."""
        state = self.robot.state
        if state.battery_share is None:
            return (state.battery_v - self.robot.world.settings.low_battery_v) / NEARLY_FULL_V
        return (state.battery_share - LOW_BATTERY_SHARE) / (NEARLY_FULL_SHARE - LOW_BATTERY_SHARE)
