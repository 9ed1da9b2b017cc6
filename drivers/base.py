"""The contract between the controller and a robot of any make: observations in, commands out."""

from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.robot import MotionSettings
from drivers.source import Senses
from drivers.state import CameraMoment, RobotState

PaddleOrder = Literal["open", "close", "stop"]
LiftOrder = Literal["lower", "stop"] | float  # a number raises the lift for that many seconds


class RangeReading(NamedTuple):
    sensor: int  # its index in `RobotState.sonar_mounts`
    fired_from: Pose  # where the sensor was at that moment, in the odometry's frame
    range_m: float | None  # None if nothing answered


class Scan(NamedTuple):
    """A laser's range readings, which are too many to be a `RangeReading` each."""

    fired_from: Pose  # where the laser was at that moment, in the odometry's frame
    bearings_rad: NDArray[np.float64]  # of each beam, counter-clockwise from the laser's own heading
    ranges_m: NDArray[np.float64]  # infinite where nothing answered
    reach_m: float  # the furthest that it can measure


class MotionHistory(Protocol):
    """Where the robot and its head were in the last few seconds. `head_speed` is a share of the rated one."""

    def moment(self, time_s: float, head_speed: float = 1.0) -> CameraMoment: ...

    def headings_at(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """The odometry's, with no jump of a full turn among them."""

    def pans_at(self, times_s: NDArray[np.float64], head_speed: float) -> NDArray[np.float64]: ...


class Exposure(NamedTuple):
    """A camera frame, and the means to find where it was taken from."""

    time_s: float  # by the configured latency, which may be wrong
    jpeg: bytes
    history: MotionHistory  # ask it in this cycle


class Observation(NamedTuple):
    """All that one cycle tells of the robot."""

    time_s: float  # on the session's clock, which runs on during a hold
    state: RobotState  # odometry, gripper switches, bumpers, battery and link
    motion: MotionSettings  # the limits in force: those of the settings, lowered to the robot's own
    ranges: tuple[RangeReading, ...] = ()  # those that are new
    exposure: Exposure | None = None  # if a frame has arrived
    fault: str | None = None  # why the robot has been given up on, if it has
    watchdog_s: float = 0.0  # for how long it keeps its last speeds if the link is cut
    can_bound_moves: bool = False  # it obeys `Commands.bound_s`
    scan: Scan | None = None  # if the robot has a laser, and a scan has arrived


class Commands(NamedTuple):
    """The speeds last for one cycle. The head and the gripper go on with their last order."""

    speed_m_s: float = 0.0
    turn_rad_s: float = 0.0
    head_rad: tuple[float, float] | None = None  # pan, positive left, and tilt, positive up
    paddles: PaddleOrder | None = None
    lift: LiftOrder | None = None
    emergency_stop: bool = False  # brake as hard as the motors can, whatever the speeds say
    bound_s: float | None = None  # if nothing follows, stop where the speeds lead in this time


class Base(Protocol):
    """It reads no clock and touches no port, so that a log can stand in for the robot."""

    def observe(self, senses: Senses) -> Observation:
        """Decode what has arrived. This is called once a cycle, before `command`."""

    def command(self, commands: Commands) -> bytes:
        """Encode what the robot is to do."""

    def hang_up(self) -> bytes:
        """Encode a last message, which stops the robot and disables its motors."""
