"""The seam between the simulated firmware and the machine that it drives."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from drivers.state import GripperState

STEP_S = 0.02


class Body(Protocol):
    def advance(self, left_m_s: float, right_m_s: float, paddles: int, lift: int) -> None:
        """Run for `STEP_S`. Paddles: +1 close, -1 open. Lift: +1 up, -1 down. 0 holds, grip included."""

    def aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        """Put the camera head there at once; the firmware paces its travel. Pan is positive left."""

    def wheel_travel_m(self) -> tuple[float, float]:
        """Left and right distance since the start as the encoders count it, errors included."""

    def encoder_track_m(self) -> float:
        """The wheel spacing that the firmware should assume."""

    def wheels_stalled(self) -> tuple[bool, bool]: ...

    def ping(self, forward_m: float, left_m: float, heading_rad: float) -> float | None:
        """Fire a sonar mounted there in the robot's frame: the range in metres, or None without an echo."""

    def scan(self, bearings_rad: NDArray[np.float64]) -> NDArray[np.float64]:
        """Fire the laser along evenly spaced bearings. A range is infinite where nothing answers."""

    def gripper_switches(self) -> GripperState: ...

    def battery_v(self) -> float: ...

    def is_charging(self) -> bool | None:
        """None means that the robot has no charger."""
