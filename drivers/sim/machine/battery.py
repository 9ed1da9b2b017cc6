"""The battery, which runs down with time and charges while the robot stands on its dock."""

import math

from config.geometry import Pose, wrap_angle
from config.simulation import Simulation
from drivers.sim.body import STEP_S

_FULL_V = 12.8
_SAG_V = 0.1  # while the motors turn
_DOCKED_M, _DOCKED_RAD, _STANDING_M_S = 0.3, math.radians(30), 0.05


class Battery:
    def __init__(self, simulation: Simulation, dock: Pose | None) -> None:
        self.is_charging = False if dock else None  # None: there is no charger
        self._simulation, self._dock = simulation, dock
        self._full_v = max(_FULL_V, simulation.battery_volts)
        self._charged_v, self._steps_since_charged = simulation.battery_volts, 0

    def volts(self, *, is_driving: bool) -> float:
        drained_v = self._simulation.battery_drain * self._steps_since_charged * STEP_S / 3600
        return max(0.0, self._charged_v - drained_v - _SAG_V * is_driving)

    def step(self, robot: Pose, left_m_s: float, right_m_s: float) -> None:
        if dock := self._dock:
            self.is_charging = (
                max(abs(left_m_s), abs(right_m_s)) < _STANDING_M_S
                and math.dist(robot[:2], dock[:2]) < _DOCKED_M
                and abs(wrap_angle(robot.heading_rad - dock.heading_rad)) < _DOCKED_RAD
            )
        self._steps_since_charged += not self.is_charging
        if self.is_charging:
            gained_v = self._simulation.charge_rate * STEP_S / 3600
            self._charged_v = min(self.volts(is_driving=False) + gained_v, self._full_v)
            self._steps_since_charged = 0
