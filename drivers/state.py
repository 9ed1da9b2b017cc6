"""What the robot has reported, in metres, radians and seconds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from config.geometry import Pose

ORIGIN = Pose(0.0, 0.0, 0.0)


class SonarReading(NamedTuple):
    sonar: int
    mount: Pose  # the transducer in the robot's frame
    range_m: float | None  # None: it fired and heard no echo
    time_s: float  # best estimate of when it fired


class GripperState(NamedTuple):
    fully_open: bool = False
    lift_at_end: bool = False  # top or bottom: the switch cannot tell
    outer_beam_blocked: bool = False
    inner_beam_blocked: bool = False
    left_pressed: bool = False
    right_pressed: bool = False

    @property
    def is_pressed(self) -> bool:
        return self.left_pressed and self.right_pressed

    @property
    def grips_something(self) -> bool:
        """Closed on nothing, the paddles press each other, but leave the beams clear."""
        return self.is_pressed and (self.inner_beam_blocked or self.outer_beam_blocked)

    @property
    def is_ready(self) -> bool:
        return self.fully_open and self.lift_at_end


class CameraMoment(NamedTuple):
    """Where the robot and its camera head were at one instant."""

    odometry: Pose
    pan_rad: float  # positive left
    tilt_rad: float  # positive up
    head_settled: bool  # False while the head travels: the angles are then only estimates

    @property
    def bearing_rad(self) -> float:
        """Which way the head faced, in the odometry's frame."""
        return self.odometry.heading_rad + self.pan_rad


@dataclass
class RobotState:
    connected: bool = False  # handshake done, and status packets are arriving
    motors_enabled: bool = False
    status_time_s: float = 0.0  # when the last status packet arrived
    link_delay_s: float = 0.0  # best estimate, one way
    odometry: Pose = ORIGIN  # continuous across wraps and reconnections
    odometry_breaks: int = 0  # resets of the robot's counters; any motion meanwhile went uncounted
    speed_m_s: float = 0.0
    turn_rad_s: float = 0.0
    battery_v: float = 0.0
    battery_share: float | None = None  # of a full charge, if the robot tells it
    charging: bool = False
    head_answers: bool = False  # the camera head has replied to a command
    stalled: bool = False
    front_bumped: bool = False
    rear_bumped: bool = False
    emergency_button: bool = False
    gripper: GripperState | None = None  # None until the gripper has reported
    sonar_mounts: tuple[Pose, ...] = ()  # the whole ring, fitted or not
    sonar: dict[int, SonarReading] = field(default_factory=dict)  # the newest of each that was heard
    new_sonar: list[SonarReading] = field(default_factory=list)  # those that arrived in this cycle

    @property
    def is_still(self) -> bool:
        return abs(self.speed_m_s) < 0.03 and abs(self.turn_rad_s) < 0.1

    @property
    def switches(self) -> GripperState:
        """The gripper's, which are all off until it has reported."""
        return self.gripper or GripperState()
