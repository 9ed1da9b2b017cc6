"""A ROS 2 robot as a `Base`, and a Pioneer whose laser ROS 2 publishes. Commands are a `Twist`."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.robot import LaserSettings, RobotSettings
from drivers.base import Commands, Exposure, MotionHistory, Observation, Scan
from drivers.parts.track import Track
from drivers.pioneer import PioneerBase
from drivers.ros2 import messages
from drivers.ros2.messages import Message
from drivers.ros2.scans import ScanReader
from drivers.source import Senses
from drivers.state import ORIGIN, CameraMoment, RobotState

# The names in `Senses.messages`. A scan's stamp is on the session's clock, and the others count as new.
ODOMETRY_CHANNEL, SCAN_CHANNEL, BATTERY_CHANNEL = "odometry", "scan", "battery"
CYCLE_S = 0.1
_SILENT_S = 1.0
_BATTERY_SILENT_S, _BATTERY_SILENT_GAPS = 3.0, 3
_AT_ORIGIN, _LEAST_RESET = 0.005, 0.25  # in metres and in radians
_FASTEST_M_S, _FASTEST_RAD_S = 2.5, math.radians(500)


def as_ros2_robot(settings: RobotSettings) -> RobotSettings:
    """The same body and camera, with a laser, and without gripper, sonar or a head that moves."""
    data = settings.model_dump()
    data["sonar_ring"], data["laser"] = (), settings.laser or LaserSettings()
    data["gripper"]["fitted"], data["camera"]["head"] = False, "fixed"
    return RobotSettings.model_validate(data)


class Ros2Base:
    def __init__(self, settings: RobotSettings) -> None:
        self._settings = settings
        self._state = RobotState(link_delay_s=settings.link.delay_s or 0.0)
        self.history = self._odometry = _Odometry(math.radians(settings.camera.fixed_tilt_deg))
        self._scans = ScanReader(settings)
        self._battery_heard_s: list[float] = []
        self._battery_due_s, self._full_percentage = math.inf, 1
        self._connected_s = 0.0
        self._speeds = (0.0, 0.0)

    def observe(self, senses: Senses) -> Observation:
        state, settings, now_s, frame = self._state, self._settings, senses.time_s, senses.frame
        if odometry := _newest(senses, ODOMETRY_CHANNEL, messages.ODOMETRY):
            self._read_odometry(odometry, now_s)
        if battery := _newest(senses, BATTERY_CHANNEL, messages.BATTERY):
            self._read_battery(battery, now_s)
        has_odometry = now_s - self._odometry.heard_s <= _SILENT_S
        state.connected = state.motors_enabled = has_odometry and now_s <= self._battery_due_s
        fault = None
        if state.connected:
            self._connected_s = now_s
        elif now_s - self._connected_s > settings.link.reconnect_s:
            silent = "its battery's state" if has_odometry else "its odometry, or its subscriber to commands,"
            fault = f"the robot has been without {silent} for {settings.link.reconnect_s:g} s"
        return Observation(
            now_s,
            state,
            settings.motion,
            exposure=frame and Exposure(frame.time_s, frame.jpeg, self._odometry),
            fault=fault,
            watchdog_s=settings.ros2.command_timeout_s,
            scan=read_scan(senses, self._scans, self._odometry) if state.connected else None,
        )

    def command(self, commands: Commands) -> bytes:
        motion, (speed_m_s, turn_rad_s) = self._settings.motion, commands[:2]
        if commands.emergency_stop or not (self._state.connected and math.isfinite(speed_m_s + turn_rad_s)):
            speed_m_s = turn_rad_s = 0.0
        turn_limits = map(math.radians, (motion.max_turn_deg_s, motion.turn_acceleration_deg_s2))
        self._speeds = (
            _ramp(self._speeds[0], speed_m_s, motion.max_speed_m_s, motion.acceleration_m_s2),
            _ramp(self._speeds[1], turn_rad_s, *turn_limits),
        )
        return messages.encode(messages.twist(*self._speeds))

    def hang_up(self) -> bytes:
        return messages.STOP

    def _read_odometry(self, message: Message, now_s: float) -> None:
        state, odometry = self._state, self._odometry
        if odometry.update(message, now_s, state.link_delay_s):
            state.status_time_s, state.odometry_breaks = now_s, odometry.breaks
            state.odometry = odometry.pose
            state.speed_m_s, state.turn_rad_s = odometry.speed_m_s, odometry.turn_rad_s

    def _read_battery(self, message: Message, now_s: float) -> None:
        """Robots report it anywhere from once a minute to many times a second."""
        state, percentage = self._state, message.percentage
        state.battery_v = message.voltage if 0 < message.voltage < math.inf else 0.0
        state.charging = message.power_supply_status == messages.CHARGING
        # The standard says 0 to 1, and NaN if unmeasured. TurtleBot3 gives 0 to 100, and many leave it at 0.
        state.battery_share = None
        if 0 < percentage < math.inf:
            self._full_percentage = 100 if percentage > 1.05 else self._full_percentage
            state.battery_share = min(percentage / self._full_percentage, 1.0)
        self._battery_heard_s = [*self._battery_heard_s[-9:], now_s]
        if gaps_s := [later - earlier for earlier, later in pairwise(self._battery_heard_s)]:
            self._battery_due_s = now_s + max(_BATTERY_SILENT_S, _BATTERY_SILENT_GAPS * max(gaps_s))


class PioneerWithRos2Laser(PioneerBase):
    def __init__(self, settings: RobotSettings) -> None:
        super().__init__(settings.model_copy(update={"laser": None}))  # so that it asks for none on the wire
        self._scans = ScanReader(settings)

    def observe(self, senses: Senses) -> Observation:
        observation = super().observe(senses)
        if not observation.state.connected:
            return observation
        return observation._replace(scan=read_scan(senses, self._scans, self.history))


class _Odometry(Track):
    """One continuous track from the start, and the `MotionHistory` of a camera that is fixed."""

    def __init__(self, tilt_rad: float) -> None:
        super().__init__()
        self.breaks, self.heard_s = 0, -math.inf
        self._tilt_rad = tilt_rad
        self._reported: Pose | None = None

    def update(self, message: Message, now_s: float, delay_s: float) -> bool:
        """Return False for a message that is not made of numbers."""
        pose, twist = message.pose.pose, message.twist.twist
        reported = Pose(pose.position.x, pose.position.y, messages.heading_rad(pose.orientation))
        if not all(abs(each) < 1e9 for each in (*reported, twist.linear.x, twist.angular.z)):
            return False
        step = (self._reported or reported).step_to(reported)
        if _is_reset(reported, step, max(now_s - self.heard_s, 2 * CYCLE_S)):
            step, self.breaks = ORIGIN, self.breaks + 1
        self._reported, self.heard_s = reported, now_s
        self.record(now_s - delay_s, self.pose.compose(step), twist.linear.x, twist.angular.z)
        return True

    def moment(self, time_s: float, head_speed: float = 1.0) -> CameraMoment:
        return CameraMoment(self.pose_at(time_s), 0.0, self._tilt_rad, head_settled=True)

    def pans_at(self, times_s: NDArray[np.float64], head_speed: float) -> NDArray[np.float64]:
        return np.zeros_like(times_s)


def _is_reset(reported: Pose, step: Pose, interval_s: float) -> bool:
    """A driver that restarts begins at the origin, perhaps after time enough to have driven there."""
    if max(map(abs, reported)) < _AT_ORIGIN and max(map(abs, step)) > _LEAST_RESET:
        return True
    return math.hypot(*step[:2]) > _FASTEST_M_S * interval_s or abs(step[2]) > _FASTEST_RAD_S * interval_s


def _newest(senses: Senses, channel: str, kind: str) -> Message | None:
    data = dict(senses.messages).get(channel)
    return None if data is None else messages.decode(data, kind)


def read_scan(senses: Senses, reader: ScanReader, history: MotionHistory) -> Scan | None:
    message = _newest(senses, SCAN_CHANNEL, messages.SCAN)
    return None if message is None else reader.read(message, history)


def _ramp(last: float, wanted: float, top: float, acceleration: float) -> float:
    """Many robots jump to any speed that they are sent, so it is raised by steps. It falls at once."""
    so_far = abs(last) if last * wanted > 0 else 0.0
    return math.copysign(min(abs(wanted), top, so_far + acceleration * CYCLE_S), wanted) or 0.0
