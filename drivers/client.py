"""A Pioneer, as a deterministic function: bytes and time in, state and bytes out."""

import math

import numpy as np
from numpy.typing import NDArray

from config.geometry import Pose
from config.robot import MotionSettings, RobotSettings, SonarMount
from drivers.base import LiftOrder, PaddleOrder, Scan
from drivers.p2os import status as packets
from drivers.p2os.commands import GripperAction
from drivers.p2os.framing import PacketDecoder
from drivers.p2os.laser import LASER_TYPE
from drivers.p2os.status import Status
from drivers.parts.gripper import Gripper
from drivers.parts.handshake import Handshake, Phase
from drivers.parts.head import FixedHead, Head
from drivers.parts.laser import Laser
from drivers.parts.motors import Motors, limit_motion
from drivers.parts.odometry import Odometer
from drivers.parts.timing import LinkTiming
from drivers.state import CameraMoment, RobotState, SonarReading

_NOISE_MEMORY_S = 10.0
_FACTORY_WATCHDOG_S = 2.0
_SIMULATOR_RUN_ON_S = 0.3  # the maker's has no watchdog, but stops its robot when the connection ends
_PADDLE_ACTIONS = {
    "open": GripperAction.OPEN,
    "close": GripperAction.CLOSE,
    "stop": GripperAction.STOP_PADDLES,
}
_LIFT_ACTIONS = {"lower": GripperAction.LIFT_DOWN, "stop": GripperAction.STOP_LIFT}


def _mount_pose(mount: SonarMount) -> Pose:
    return Pose(*mount[:2], math.radians(mount[2]))


class PioneerClient:
    """Each cycle: `receive`, read `state`, give commands, then `transmit`.

    It connects, sets limits, enables the motors and reconnects by itself. With `uses_head` False it leaves
    the camera head alone, so that nothing moves unless it is told to.
    """

    def __init__(self, settings: RobotSettings, *, uses_head: bool = True) -> None:
        # ARIA's files put a socket that has no transducer at the robot's very centre.
        fitted = {number: mount for number, mount in enumerate(settings.sonar_ring) if any(mount[:2])}
        self._sonar_by_socket = {number: sonar for sonar, number in enumerate(fitted)}
        self.state = RobotState(sonar_mounts=tuple(map(_mount_pose, fitted.values())))
        self.handshake = Handshake(settings)
        self.decoder = PacketDecoder()
        self.scan: Scan | None = None  # the newest of those that arrived in this cycle
        self._settings = settings
        self._uses_head = uses_head and not settings.camera.is_fixed
        self._timing = LinkTiming()
        self._odometer = Odometer()
        self._motors = Motors(settings.motion)
        self._gripper = Gripper(settings.gripper.wiring)
        self._head = Head(settings.camera.head_settle_s)
        self._mount = (
            FixedHead(math.radians(settings.camera.fixed_tilt_deg))
            if settings.camera.is_fixed
            else self._head
        )
        self._laser = Laser(settings.laser.reach_m) if settings.laser else None
        self._status_made_s: float | None = None
        self._odometry_session = self._motors_session = 0
        self._noise_s = -math.inf

    @property
    def fault(self) -> str | None:
        """Why the client has given up on the robot, if it has."""
        return self.handshake.fault

    @property
    def motion(self) -> MotionSettings:
        """The limits in force: those of the settings, lowered to the robot's own."""
        return self._motors.motion

    @property
    def watchdog_s(self) -> float:
        """For how long the robot drives on without a packet. It reports 0 if that is for ever."""
        if self._is_makers_simulator:
            return _SIMULATOR_RUN_ON_S
        configuration = self.handshake.configuration
        return _FACTORY_WATCHDOG_S if configuration is None else configuration.watchdog_ms / 1000 or math.inf

    @property
    def can_bound_moves(self) -> bool:
        """Firmware too old to report its configuration may not know MOVE either.

        The maker's simulator knows it, but makes a short move at a fraction of the speed that it was set.
        """
        return self.handshake.configuration is not None and not self._is_makers_simulator

    def receive(self, now_s: float, data: bytes) -> None:
        state, handshake = self.state, self.handshake
        state.new_sonar = []
        handshake.begin_cycle(now_s)
        discarded_bytes = self.decoder.discarded_bytes
        statuses: list[Status] = []
        scanned = None
        for body in self.decoder.feed(data):
            if body[0] in packets.STATUS_TYPES:
                if (status := packets.decode_status(body)) and handshake.on_status():
                    statuses.append(status)
                    if self._laser:
                        self._laser.on_status()
            elif body[0] == LASER_TYPE:
                if self._laser and (ranges_m := self._laser.on_packet(body, now_s)) is not None:
                    scanned = len(statuses), ranges_m
            elif body[0] == packets.AUX_TYPE:
                self._head.on_replies(body[1:], now_s)
            elif body[0] == packets.GRIPPER_TYPE:
                self._gripper.on_gripper_packet(body)
            else:
                handshake.on_reply(body)
        if self.decoder.discarded_bytes > discarded_bytes:
            self._noise_s = now_s
        made_s = [self._status_made_s]  # a scan may come a cycle after the status packet that it follows
        for index, status in enumerate(statuses, 1):
            self._status_made_s = self._timing.status_time_s(now_s, len(statuses) - index)
            self._read_status(status, now_s, self._status_made_s)
            made_s.append(self._status_made_s)
        self.scan = scanned and self._place_scan(made_s[scanned[0]], scanned[1])
        state.gripper, state.head_answers = self._gripper.state, self._head.answers
        handshake.check_silence()
        self._follow_handshake()

    def drive(self, speed_m_s: float, turn_rad_s: float, bound_s: float | None = None) -> None:
        """For this cycle only: a cycle without it commands a stop.

        With a bound, the robot stops by itself where the speeds lead in that time, even if the link is cut.
        """
        self._motors.drive(speed_m_s, turn_rad_s, bound_s)

    def emergency_stop(self) -> None:
        """Brake as hard as the motors can, whatever `drive` asks in this cycle."""
        self._motors.emergency_stop()

    def move_gripper(self, paddles: PaddleOrder | None = None, lift: LiftOrder | None = None) -> None:
        """Give a timed lift once, since each order starts the time afresh. A negative time lowers it."""
        if paddles:
            self._gripper.move_paddles(_PADDLE_ACTIONS[paddles])
        if isinstance(lift, str):
            self._gripper.move_lift(_LIFT_ACTIONS[lift])
        elif lift:
            self._gripper.move_lift_for(lift)

    def aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        """Pan is positive left, to 100 degrees; tilt is positive up, to 25."""
        self._head.aim(pan_rad, tilt_rad)

    def odometry_at(self, time_s: float) -> Pose:
        return self._odometer.pose_at(time_s)

    def moment(self, time_s: float, head_speed: float = 1.0) -> CameraMoment:
        """The odometry and head angles at any instant of the last dozen seconds, or slightly ahead."""
        pan_rad, tilt_rad, is_settled = self._mount.angles_at(time_s, head_speed)
        return CameraMoment(self._odometer.pose_at(time_s), pan_rad, tilt_rad, is_settled)

    def headings_at(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._odometer.headings_at(times_s)

    def pans_at(self, times_s: NDArray[np.float64], head_speed: float) -> NDArray[np.float64]:
        return self._mount.pans_at(times_s, head_speed)

    def disconnect(self) -> None:
        """The next transmission stops the robot, disables its motors and closes; nothing follows it."""
        self.handshake.give_up(None)
        self._follow_handshake()

    def transmit(self, now_s: float) -> bytes:
        state = self.state
        if not state.connected:
            data = self.handshake.transmit(now_s)
            self._motors.forget_command()
            self._follow_handshake()
            return data
        data = self._motors.transmit(now_s, may_enable=not state.emergency_button)
        # The maker's simulator would take two of the gripper's commands for the laser's angles.
        if self._settings.gripper.fitted and not self._is_makers_simulator:
            data += self._gripper.transmit(now_s)
        if self._laser:
            data += self._laser.transmit(now_s)
        if self._uses_head:
            is_link_noisy = now_s - self._noise_s < _NOISE_MEMORY_S
            data += self._head.transmit(now_s, self._timing.command_delay_s, is_link_noisy)
        if self._motors.refuse_to_enable:
            self.handshake.give_up("the motors stay disabled: press the white MOTORS button on the robot")
        return data

    @property
    def _is_makers_simulator(self) -> bool:
        return self.handshake.identity is not None and self.handshake.identity.is_makers_simulator

    def _place_scan(self, time_s: float | None, ranges_m: NDArray[np.float64]) -> Scan | None:
        laser, settings = self._laser, self._settings.laser
        if time_s is None or laser is None or settings is None:
            return None
        fired_from = self._odometer.pose_at(time_s).compose(_mount_pose(settings.at))
        return Scan(fired_from, laser.bearings_rad, ranges_m, laser.reach_m)

    def _follow_handshake(self) -> None:
        state, handshake = self.state, self.handshake
        if state.connected == (handshake.phase is Phase.RUNNING):
            return
        state.connected = not state.connected
        if not state.connected:
            state.sonar.clear()
            return
        self._timing.calibrate(handshake.round_trip_s, handshake.configuration, self._settings.link.delay_s)
        state.link_delay_s = self._timing.status_delay_s
        motion = limit_motion(self._settings.motion, handshake.configuration)
        self._motors.begin(motion, is_new_session=self._motors_session != handshake.sessions)
        self._motors_session = handshake.sessions
        self._gripper.repeat_commands()
        self._head.lose_track()

    def _read_status(self, status: Status, now_s: float, made_s: float) -> None:
        state, odometer, units = self.state, self._odometer, self.handshake.units
        assert units is not None
        if self._odometry_session != self.handshake.sessions:
            self._odometry_session = self.handshake.sessions
            odometer.rebase()
        if not odometer.update(made_s, status, units):
            return
        state.status_time_s = now_s
        state.odometry, state.odometry_breaks = odometer.pose, odometer.breaks
        state.speed_m_s, state.turn_rad_s = odometer.speed_m_s, odometer.turn_rad_s
        state.battery_v = status.battery_dv / 10
        state.charging = (status.charge_state or 0) > 0
        rear, front = status.left_stall_and_rear_bumpers, status.right_stall_and_front_bumpers
        state.stalled = bool((rear | front) & packets.STALL_BIT)
        state.front_bumped = bool(front & packets.BUMPER_BITS)
        state.rear_bumped = bool(rear & packets.BUMPER_BITS)
        flags = status.flags if self._settings.link.trust_motors_flag else packets.MOTORS_FLAG
        state.motors_enabled = bool(flags & packets.MOTORS_FLAG)
        state.emergency_button = bool(flags & packets.EMERGENCY_FLAG)
        self._motors.on_status(state.motors_enabled, state.emergency_button)
        self._gripper.on_status(status.ports)
        mounts = state.sonar_mounts
        for (socket, counts), age_s in zip(
            status.sonar, self._timing.sonar_ages_s(status.sonar), strict=True
        ):
            if (sonar := self._sonar_by_socket.get(socket)) is not None:
                range_mm = counts * units.range_mm
                range_m = range_mm / 1000 if range_mm < packets.NO_ECHO_MM - 1 else None
                state.sonar[sonar] = reading = SonarReading(sonar, mounts[sonar], range_m, made_s - age_s)
                state.new_sonar.append(reading)
