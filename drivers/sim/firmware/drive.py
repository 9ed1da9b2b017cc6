"""The simulated firmware's motion control and dead reckoning."""

import math

from config.geometry import wrap_angle
from drivers.sim.body import STEP_S


class Axis:
    """Translation in metres or rotation in radians: a speed or a place to reach, within limits."""

    def __init__(self, max_speed: float, acceleration: float) -> None:
        self.max_speed = max_speed
        self.acceleration = self.deceleration = acceleration
        self.speed = 0.0  # what the wheels are being asked for
        self.position = 0.0  # by the encoders
        self.measured_speed = 0.0
        self._target_speed = 0.0
        self._target_position: float | None = None

    def run_at(self, speed: float) -> None:
        self._target_speed, self._target_position = speed, None

    def move_by(self, distance: float) -> None:
        self._target_position = self.position + distance

    def brake(self) -> None:
        self.run_at(0.0)
        self.speed = 0.0

    def step(self, is_halted: bool) -> float:
        target = self._target_speed
        if self._target_position is not None:
            left = self._target_position - self.position
            # Below what the brakes allow, and in proportion near the end, so that it does not overshoot.
            target = math.copysign(min(math.sqrt(1.6 * self.deceleration * abs(left)), 5 * abs(left)), left)
        if is_halted:
            target = 0.0
        elif abs(target) > self.max_speed:
            target = math.copysign(self.max_speed, target)
        change = target - self.speed
        if change:
            largest = (self.deceleration if change * self.speed < 0 else self.acceleration) * STEP_S
            self.speed = target if abs(change) <= largest else self.speed + math.copysign(largest, change)
        return self.speed


class Drive:
    def __init__(self, track_m: float, travel_m: tuple[float, float]) -> None:
        self.forward = Axis(0.75, 0.3)
        self.turn = Axis(math.radians(100), math.radians(100))
        self.x = self.y = 0.0
        self._track_m = track_m
        self._travel_m = travel_m
        self._zero_heading_rad = 0.0

    @property
    def heading_rad(self) -> float:
        return wrap_angle(self.turn.position - self._zero_heading_rad)

    def zero_odometry(self) -> None:
        self.x = self.y = 0.0
        self._zero_heading_rad = self.turn.position

    def stop(self) -> None:
        self.forward.run_at(0.0)
        self.turn.run_at(0.0)

    def brake(self) -> None:
        self.forward.brake()
        self.turn.brake()

    def wheel_speeds_m_s(self, is_halted: bool) -> tuple[float, float]:
        speed_m_s, rim_m_s = self.forward.step(is_halted), self.turn.step(is_halted) * self._track_m / 2
        return speed_m_s - rim_m_s, speed_m_s + rim_m_s

    def count(self, travel_m: tuple[float, float]) -> None:
        left_m, right_m = travel_m[0] - self._travel_m[0], travel_m[1] - self._travel_m[1]
        self._travel_m = travel_m
        forward_m, turn_rad = (left_m + right_m) / 2, (right_m - left_m) / self._track_m
        heading_rad = self.turn.position - self._zero_heading_rad + turn_rad / 2
        self.x += forward_m * math.cos(heading_rad)
        self.y += forward_m * math.sin(heading_rad)
        self.forward.position += forward_m
        self.turn.position += turn_rad
        self.forward.measured_speed, self.turn.measured_speed = forward_m / STEP_S, turn_rad / STEP_S
