"""The status packet (SIP), in the robot's own counts, and the gripper's switch byte."""

import struct
from typing import NamedTuple

from drivers.p2os.framing import frame
from drivers.state import GripperState

STOPPED, MOVING = 0x32, 0x33
STATUS_TYPES = (STOPPED, MOVING)
GRIPPER_TYPE, AUX_TYPE = 0xE0, 0xB0
NO_GRIPPER, USER_IO, GENERAL_IO = 0, 1, 2

MOTORS_FLAG, FRONT_SONAR_FLAG, REAR_SONAR_FLAG, EMERGENCY_FLAG = 0x01, 0x02, 0x04, 0x20
STALL_BIT, BUMPER_BITS = 0x01, 0xFE

STATUS_PERIOD_S = 0.1
SONAR_PERIOD_S = 0.04
SONARS_PER_ARRAY = 8
NO_ECHO_MM = 5000

_FIXED = struct.Struct("<BHHhhhBBBhHBB")
_SONAR = struct.Struct("<BH")
_CHARGE = struct.Struct("<Hb")
_TURN = struct.Struct("<h")
_PORT_BYTES = 5


class Status(NamedTuple):
    type: int
    x: int
    y: int
    heading: int
    left_speed: int
    right_speed: int
    battery_dv: int
    left_stall_and_rear_bumpers: int
    right_stall_and_front_bumpers: int
    heading_setpoint: int
    flags: int
    compass: int
    sonar: list[tuple[int, int]]  # number and range, oldest first
    ports: bytes  # the timer word's two bytes, analog, digin, digout; empty if the packet ends early
    # Only later firmware sends these.
    charge_state: int | None = None  # the charger's stage, from 1; 0 without power and -1 if unknown
    turn_ddeg_s: int | None = None


def decode_status(body: bytes) -> Status | None:
    """None if it is too short for what it claims to hold."""
    if len(body) < _FIXED.size:
        return None
    ports_start = _FIXED.size + _SONAR.size * body[_FIXED.size - 1]
    if len(body) < ports_start:
        return None
    sonar = list(_SONAR.iter_unpack(body[_FIXED.size : ports_start]))
    ports_end = ports_start + _PORT_BYTES
    ports = body[ports_start:ports_end] if len(body) >= ports_end else b""
    status = Status._make((*_FIXED.unpack_from(body)[:-1], sonar, ports, None, None))
    charge_end = ports_end + _CHARGE.size
    if len(body) < charge_end:
        return status
    battery_dv, charge_state = _CHARGE.unpack_from(body, ports_end)
    turn_ddeg_s = _TURN.unpack_from(body, charge_end)[0] if len(body) >= charge_end + _TURN.size else None
    return status._replace(battery_dv=battery_dv, charge_state=charge_state, turn_ddeg_s=turn_ddeg_s)


def encode_status(status: Status) -> bytes:
    """A packet of P2OS's length, followed by the charger's state if there is one."""
    sonar = b"".join([_SONAR.pack(*reading) for reading in status.sonar])
    charge = b"" if status.charge_state is None else _CHARGE.pack(status.battery_dv, status.charge_state)
    return frame(_FIXED.pack(*status[:12], len(status.sonar)) + sonar + status.ports + charge)


SWITCH_BITS = 0x3F
SWITCH_STATES = tuple(
    GripperState(
        fully_open=not byte & 0x01,
        lift_at_end=not byte & 0x02,
        outer_beam_blocked=bool(byte & 0x04),
        inner_beam_blocked=bool(byte & 0x08),
        left_pressed=not byte & 0x10,
        right_pressed=not byte & 0x20,
    )
    for byte in range(SWITCH_BITS + 1)
)
SWITCH_BYTES = {state: byte for byte, state in enumerate(SWITCH_STATES)}
