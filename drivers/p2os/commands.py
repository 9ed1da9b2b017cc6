"""What a client can ask of the robot. Arguments are in millimetres, degrees and seconds."""

from enum import IntEnum
from functools import lru_cache

from drivers.p2os.framing import frame

_POSITIVE, _NEGATIVE, _STRING = 0x3B, 0x1B, 0x2B
GRIPPER_TICK_S = 0.02
MAX_GRIPPER_TICKS = 255


class Command(IntEnum):
    """The manual's names. Before the handshake, 0, 1 and 2 mean SYNC0, SYNC1 and SYNC2."""

    PULSE = 0
    OPEN = 1
    CLOSE = 2
    POLLING = 3
    ENABLE = 4
    SETA = 5
    SETV = 6
    SETO = 7
    MOVE = 8
    ROTATE = 9
    SETRV = 10
    VEL = 11
    HEAD = 12
    DHEAD = 13
    CONFIG = 18
    RVEL = 21
    SETRA = 23
    SONAR = 28
    STOP = 29
    VEL2 = 32
    GRIPPER = 33
    GRIPPERVAL = 36
    GRIPPERPACREQUEST = 37
    TTY2 = 42
    GETAUX = 43
    E_STOP = 55
    # Only simulators know these.
    LASER_ENABLE = 230
    LASER_FIRST = 231
    LASER_LAST = 232
    LASER_STEP = 233


class GripperAction(IntEnum):
    OPEN = 1
    CLOSE = 2
    STOP_PADDLES = 3
    LIFT_UP = 4
    LIFT_DOWN = 5
    STOP_LIFT = 6
    STORE = 7
    DEPLOY = 8
    HALT = 15
    SET_SQUEEZE = 16
    TIMED_LIFT = 17


class Request(IntEnum):
    STOP = 0
    ONCE = 1
    STREAM = 2


@lru_cache(maxsize=4096)
def encode(command: int, argument: int | bytes | None = None) -> bytes:
    if argument is None:
        return frame(bytes((command,)))
    if isinstance(argument, bytes):
        return frame(bytes((command, _STRING, len(argument))) + argument)
    sign = _NEGATIVE if argument < 0 else _POSITIVE
    return frame(bytes((command, sign)) + abs(argument).to_bytes(2, "little"))


def decode_argument(body: bytes) -> int | bytes | None:
    if len(body) >= 4 and body[1] in (_POSITIVE, _NEGATIVE):
        magnitude = body[2] | body[3] << 8
        return magnitude if body[1] == _POSITIVE else -magnitude
    if len(body) >= 3 and body[1] == _STRING:
        return body[3 : 3 + body[2]]
    return None


def split_wheel_speeds(argument: int) -> tuple[int, int]:
    """VEL2's left and right, which travel as the two signed bytes of one signed integer."""
    left, right = (argument & 0xFFFF).to_bytes(2)
    return (left ^ 0x80) - 0x80, (right ^ 0x80) - 0x80


SYNC = (encode(0), encode(1), encode(2))
# STOP comes first because one packet must cancel both speeds: any packet ends a watchdog halt.
FULL_STOP = encode(Command.STOP) + encode(Command.VEL, 0) + encode(Command.RVEL, 0)
HANG_UP = encode(Command.CLOSE, 1)
GOODBYE = FULL_STOP + encode(Command.GRIPPER, GripperAction.HALT) + encode(Command.ENABLE, 0) + HANG_UP
