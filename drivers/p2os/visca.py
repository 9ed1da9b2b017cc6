"""The Sony EVI-D30's commands, and how its head travels. They pass through the robot as TTY2 strings.

Angles use Sony's scale, since ARIA's is out by a tenth in pan and a sixth in tilt.
"""

import math

PAN_COUNTS_PER_RAD = -math.degrees(8.8)  # the camera counts to the right
TILT_COUNTS_PER_RAD = math.degrees(12)
MAX_PAN_COUNTS, MAX_TILT_COUNTS = 880, 300
PAN_SPEED_RAD_S, TILT_SPEED_RAD_S = math.radians(80), math.radians(50)

CLEAR_ALL, SET_ADDRESS = bytes.fromhex("88010001ff"), bytes.fromhex("883001ff")
INITIALISE = CLEAR_ALL + SET_ADDRESS
CLEAR = bytes.fromhex("81010001ff")  # drops the command in progress, and the one that waits
_AIM = bytes.fromhex("81010602")
_FULL_SPEEDS = bytes.fromhex("1814")
_ZOOM = bytes.fromhex("81010447")
END = b"\xff"

BUFFERS = 2
ACCEPTED, COMPLETED, FAILED = 0x40, 0x50, 0x60  # kinds of reply
BUFFERS_FULL, CANCELLED, NO_SOCKET = 3, 4, 5  # causes of a failure
REPLY_BYTES = 3  # a failure has its cause as well
_FROM_CAMERA = 0x90


def _nibbles(value: int) -> bytes:
    return bytes((value >> 12 & 15, value >> 8 & 15, value >> 4 & 15, value & 15))


def _value(nibbles: bytes) -> int:
    word = (nibbles[0] << 12 | nibbles[1] << 8 | nibbles[2] << 4 | nibbles[3]) & 0xFFFF
    return (word ^ 0x8000) - 0x8000


def _within_travel(pan_counts: int, tilt_counts: int) -> tuple[int, int]:
    return (
        max(-MAX_PAN_COUNTS, min(MAX_PAN_COUNTS, pan_counts)),
        max(-MAX_TILT_COUNTS, min(MAX_TILT_COUNTS, tilt_counts)),
    )


def to_counts(pan_rad: float, tilt_rad: float) -> tuple[int, int]:
    """The nearest position that the head can take."""
    return _within_travel(round(pan_rad * PAN_COUNTS_PER_RAD), round(tilt_rad * TILT_COUNTS_PER_RAD))


def to_angles(pan_counts: int, tilt_counts: int) -> tuple[float, float]:
    return pan_counts / PAN_COUNTS_PER_RAD + 0.0, tilt_counts / TILT_COUNTS_PER_RAD


def aim(pan_counts: int, tilt_counts: int) -> bytes:
    return _AIM + _FULL_SPEEDS + _nibbles(pan_counts) + _nibbles(tilt_counts) + END


def zoom(counts: int) -> bytes:
    return _ZOOM + _nibbles(counts) + END


def decode_aim(message: bytes) -> tuple[int, int] | None:
    """The pan and tilt counts of an absolute move; None for any other message."""
    if len(message) != 15 or not message.startswith(_AIM):
        return None
    return _within_travel(_value(message[6:10]), _value(message[10:14]))


def split(stream: bytes) -> list[bytes]:
    """List the whole messages in a stream."""
    return [message + END for message in stream.split(END)[:-1]]


def reply(kind: int, socket: int, *cause: int) -> bytes:
    return bytes((_FROM_CAMERA, kind | socket, *cause)) + END


def is_accepted(replies: bytes) -> bool | None:
    """Say whether the first command that these replies answer was taken, or None if they do not tell.

    The last may lack its end, since a failure is a byte longer than the reply that was hoped for.
    """
    for message in [*split(replies), replies.rpartition(END)[2]]:
        if len(message) >= REPLY_BYTES and message[0] == _FROM_CAMERA:
            kind = message[1] & 0xF0
            if kind == ACCEPTED or (kind == FAILED and message[2] not in (CANCELLED, NO_SOCKET)):
                return kind == ACCEPTED
    return None


def approach(value: float, target: float, largest_step: float) -> float:
    if abs(target - value) <= largest_step:
        return target
    return value + largest_step if target > value else value - largest_step


def travel(start: tuple[float, float], target: tuple[float, float], seconds: float) -> tuple[float, float]:
    """The head's pan and tilt, that long after it set off."""
    return (
        approach(start[0], target[0], PAN_SPEED_RAD_S * seconds),
        approach(start[1], target[1], TILT_SPEED_RAD_S * seconds),
    )


def travel_time_s(start: tuple[float, float], target: tuple[float, float]) -> float:
    return max(abs(target[0] - start[0]) / PAN_SPEED_RAD_S, abs(target[1] - start[1]) / TILT_SPEED_RAD_S)
