"""A P2OS server: what a Pioneer's microcontroller does with the bytes that it is sent."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle

from config.geometry import wrap_angle
from config.robot import SUBTYPE_UNITS, RobotSettings
from drivers.p2os import status as packets
from drivers.p2os.commands import SYNC, Command, GripperAction, Request, decode_argument, split_wheel_speeds
from drivers.p2os.configuration import Identity, encode_configuration, encode_identity
from drivers.p2os.framing import BAUD_BY_CODE, PacketDecoder, frame
from drivers.sim.body import STEP_S, Body
from drivers.sim.firmware.aux_port import AuxPort
from drivers.sim.firmware.drive import Axis, Drive
from drivers.sim.firmware.gripper import GripperServer
from drivers.sim.firmware.head import Head
from drivers.sim.firmware.laser import LaserServer
from drivers.sim.firmware.variant import FACTORY, Variant

_STATUS_STEPS = round(packets.STATUS_PERIOD_S / STEP_S)
_SONAR_STEPS = round(packets.SONAR_PERIOD_S / STEP_S)
_ANALOG_PORT = 5
_SYNCHRONISED = len(SYNC)


class Firmware:
    def __init__(self, body: Body, settings: RobotSettings, variant: Variant | None = None) -> None:
        variant = variant or Variant()
        self.emergency_button = False
        self.front_bumpers = self.rear_bumpers = 0  # one bit each, of up to seven
        self.motors_enabled = False
        self.is_open = False
        self._body, self._variant = body, variant
        self._wiring = settings.gripper.wiring if variant.gripper_wiring == "auto" else variant.gripper_wiring
        if not settings.gripper.fitted:
            self._wiring = None
        subtype = variant.subtype or settings.subtype or FACTORY.subtype
        self._units = settings.units or SUBTYPE_UNITS.get(subtype.casefold(), SUBTYPE_UNITS[FACTORY.subtype])
        self._configuration = FACTORY._replace(
            subtype=subtype,
            gripper=self._wiring is not None,
            rear_sonar=variant.has_rear_sonar,
            baud_code=sum(baud <= variant.baud for baud in BAUD_BY_CODE[1:]),
            watchdog_ms=round(1000 * variant.watchdog_s),
        )
        self._watchdog_steps = round(variant.watchdog_s / STEP_S)
        ring = settings.sonar_ring[: None if variant.has_rear_sonar else packets.SONARS_PER_ARRAY]
        self._mounts = [(x, y, math.radians(heading_deg)) for x, y, heading_deg in ring]
        self._decoder = PacketDecoder()
        self._drive = Drive(body.encoder_track_m(), body.wheel_travel_m())
        self._gripper = GripperServer(body, settings.gripper)
        self._head = Head(body, settings.camera, variant)
        self._aux = AuxPort()
        self._laser = LaserServer(body)
        self._handlers = (self._laser.commands() if settings.laser else {}) | self._integer_commands()
        if self._wiring is not None or not settings.laser:
            self._handlers |= self._gripper_commands()
        self._sync_stage = self._steps = self._quiet_steps = 0
        self._output = b""
        self._polled: list[int] = []
        self._arrays: list[Iterator[int]] = []
        self._is_sonar_on = False
        self._echoes: list[tuple[int, int]] = []
        self._gripper_request: int = Request.STOP

    def receive(self, data: bytes) -> None:
        for body in self._decoder.feed(data):
            self._quiet_steps = 0  # any packet feeds the watchdog, and so resumes the motion that it halted
            if self._sync_stage < _SYNCHRONISED:
                self._synchronise(body[0])
                continue
            argument = decode_argument(body)
            if isinstance(argument, bytes):
                self._obey_string(body[0], argument)
            elif handler := self._handlers.get(body[0]):
                handler(argument or 0)

    def step(self) -> bytes:
        """Run for `STEP_S`, and return what the robot sends meanwhile."""
        body, drive, gripper = self._body, self._drive, self._gripper
        self._steps += 1
        self._quiet_steps += 1
        if self.emergency_button:
            self._enable(0)
        if replies := self._head.step():
            self._aux.collect(replies)
        self._output += self._aux.report()
        left_m_s, right_m_s = drive.wheel_speeds_m_s(
            not self.motors_enabled or self._quiet_steps > self._watchdog_steps
        )
        body.advance(left_m_s, right_m_s, gripper.paddles, gripper.lift)
        drive.count(body.wheel_travel_m())
        gripper.after_step()
        if self.is_open:
            if self._is_sonar_on and self._steps % _SONAR_STEPS == 0:
                self._fire_sonars()
            if self._steps % _STATUS_STEPS == 0:
                self._report()
        output, self._output = self._output, b""
        return output

    def reset(self) -> None:
        """As CLOSE or the RESET button does: stop, and await SYNC0."""
        self._sync_stage, self.is_open, self._gripper_request = 0, False, Request.STOP
        self._enable(0)
        self._gripper.act(GripperAction.HALT)
        self._laser.reset()

    def _synchronise(self, number: int) -> None:
        if number not in (0, self._sync_stage):
            return
        self._sync_stage = number + 1
        if self._sync_stage < _SYNCHRONISED:
            self._output += SYNC[number]
        else:
            configuration = self._configuration
            self._output += encode_identity(
                Identity(configuration.name, configuration.type, configuration.subtype)
            )

    def _integer_commands(self) -> dict[int, Callable[[int], None]]:
        drive, forward, turn = self._drive, self._drive.forward, self._drive.turn
        radians, metres = math.radians(1), 0.001
        return {
            Command.OPEN: lambda _: self._open(),
            Command.CLOSE: lambda _: self.reset(),
            Command.ENABLE: self._enable,
            Command.SETA: lambda value: _set_ramp(forward, value, FACTORY.acceleration_ceiling, metres),
            Command.SETRA: lambda value: _set_ramp(turn, value, FACTORY.turn_acceleration_ceiling, radians),
            Command.SETV: lambda value: _set_top_speed(forward, value, FACTORY.speed_ceiling, metres),
            Command.SETRV: lambda value: _set_top_speed(turn, value, FACTORY.turn_ceiling, radians),
            Command.SETO: lambda _: drive.zero_odometry(),
            Command.VEL: lambda value: forward.run_at(value * metres),
            Command.RVEL: lambda value: turn.run_at(value * radians),
            Command.ROTATE: lambda value: turn.run_at(value * radians),
            Command.VEL2: self._run_wheels,
            Command.MOVE: lambda value: forward.move_by(value * metres),
            Command.HEAD: lambda value: turn.move_by(wrap_angle(value * radians - drive.heading_rad)),
            Command.DHEAD: lambda value: turn.move_by(value * radians),
            Command.STOP: lambda _: drive.stop(),
            Command.E_STOP: lambda _: drive.brake(),
            Command.CONFIG: lambda _: self._send_configuration(),
            Command.SONAR: self._switch_sonar,
            Command.GETAUX: self._aux.request,
        }

    def _gripper_commands(self) -> dict[int, Callable[[int], None]]:
        return {
            Command.GRIPPER: self._gripper.act,
            Command.GRIPPERVAL: self._gripper.set_value,
            Command.GRIPPERPACREQUEST: self._request_gripper_packets,
        }

    def _obey_string(self, command: int, string: bytes) -> None:
        if command == Command.POLLING:
            self._poll(number - 1 for number in string)
        elif command == Command.TTY2:
            self._aux.collect(self._head.receive(string))

    def _open(self) -> None:
        if self.is_open:
            return
        self.is_open = self._is_sonar_on = True
        self._echoes = []
        self._poll(range(len(self._mounts)))
        self._drive.zero_odometry()
        self._drive.stop()
        for command, value in (
            (Command.SETV, FACTORY.max_speed),
            (Command.SETRV, FACTORY.max_turn),
            (Command.SETA, FACTORY.acceleration),
            (Command.SETA, -FACTORY.deceleration),
            (Command.SETRA, FACTORY.turn_acceleration),
            (Command.SETRA, -FACTORY.turn_deceleration),
        ):
            self._handlers[command](value)

    def _enable(self, value: int) -> None:
        self.motors_enabled = bool(value) and self.is_open and not self.emergency_button
        if self.emergency_button:
            self._drive.brake()
        elif not value:
            self._drive.stop()

    def _run_wheels(self, value: int) -> None:
        left_mm_s, right_mm_s = (
            counts * self._units.wheel_command_mm_s for counts in split_wheel_speeds(value)
        )
        self._drive.forward.run_at((left_mm_s + right_mm_s) / 2000)
        self._drive.turn.run_at((right_mm_s - left_mm_s) / 2 * self._units.turn_rad_per_mm)

    def _send_configuration(self) -> None:
        if self._variant.answers_config:
            self._output += encode_configuration(self._configuration)

    def _switch_sonar(self, value: int) -> None:
        self._is_sonar_on = bool(value)

    def _request_gripper_packets(self, value: int) -> None:
        self._gripper_request = value

    def _poll(self, sonars: Iterable[int]) -> None:
        polled = [sonar for sonar in sonars if 0 <= sonar < len(self._mounts)]
        if polled != self._polled:
            self._polled = polled
            arrays: dict[int, list[int]] = {}
            for sonar in polled:
                arrays.setdefault(sonar // packets.SONARS_PER_ARRAY, []).append(sonar)
            self._arrays = [cycle(members) for members in arrays.values()]

    def _fire_sonars(self) -> None:
        for array in self._arrays:
            sonar = next(array)
            range_m = self._body.ping(*self._mounts[sonar])
            range_mm = packets.NO_ECHO_MM if range_m is None else 1000 * range_m
            counts = round(max(0.0, min(range_mm, packets.NO_ECHO_MM)) / self._units.range_mm)
            self._echoes.append((sonar, min(counts, 0xFFFF)))

    def _report(self) -> None:
        drive, units = self._drive, self._units
        speed = 1000 * drive.forward.measured_speed / units.speed_mm_s
        rim_speed = drive.turn.measured_speed / units.turn_rad_per_mm / units.speed_mm_s
        left_speed, right_speed = round(speed - rim_speed), round(speed + rim_speed)
        heading = round(drive.heading_rad / units.angle_rad)
        is_left_stalled, is_right_stalled = self._body.wheels_stalled()
        sonar_flags = packets.FRONT_SONAR_FLAG | packets.REAR_SONAR_FLAG * self._variant.has_rear_sonar
        status = packets.Status(
            packets.MOVING if left_speed or right_speed else packets.STOPPED,
            round(1000 * drive.x / units.distance_mm) & 0x7FFF,
            round(1000 * drive.y / units.distance_mm) & 0x7FFF,
            heading,
            left_speed,
            right_speed,
            max(0, min(255, round(10 * self._body.battery_v()))),
            is_left_stalled | self.rear_bumpers << 1,
            is_right_stalled | self.front_bumpers << 1,
            heading,
            self.motors_enabled
            | sonar_flags * self._is_sonar_on
            | packets.EMERGENCY_FLAG * self.emergency_button,
            0,
            self._echoes,
            self._report_gripper(),
            self._body.is_charging(),
        )
        self._output += packets.encode_status(status) + self._laser.report()
        self._echoes = []

    def _report_gripper(self) -> bytes:
        """Send a gripper packet if one is due, and return the status packet's port bytes."""
        switches, state = self._gripper.report()
        if self._wiring is None:
            kind, ports = packets.NO_GRIPPER, (_ANALOG_PORT, 0, 0, 0xFF, 0)
        elif self._wiring == "general-io-first-byte":
            kind, ports = packets.GENERAL_IO, (switches, _ANALOG_PORT, 0, 0xFF, 0)
        elif self._wiring == "general-io-second-byte":
            kind, ports = packets.GENERAL_IO, (_ANALOG_PORT, switches, 0, 0xFF, 0)
        else:
            kind, ports = packets.USER_IO, (_ANALOG_PORT, state, 0, switches & packets.SWITCH_BITS, 0)
        if self._gripper_request != Request.STOP:
            self._output += frame(bytes((packets.GRIPPER_TYPE, kind, switches, self._gripper.squeeze_steps)))
            if self._gripper_request == Request.ONCE:
                self._gripper_request = Request.STOP
        return bytes(ports)


def _set_ramp(axis: Axis, value: int, ceiling: int, unit: float) -> None:
    if value > 0:
        axis.acceleration = min(value, ceiling) * unit
    elif value < 0:
        axis.deceleration = min(-value, ceiling) * unit


def _set_top_speed(axis: Axis, value: int, ceiling: int, unit: float) -> None:
    axis.max_speed = min(abs(value), ceiling) * unit
