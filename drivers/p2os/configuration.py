"""What a robot says about itself: its reply to SYNC2, and the CONFIGpac."""

import struct
from typing import NamedTuple

from drivers.p2os.framing import frame

IDENTITY_TYPE = 2
CONFIGURATION_TYPE = 0x20

_CEILINGS = struct.Struct("<x4H2x")
_SETTINGS = struct.Struct("<BBx HHB 4xHx 8x 4H6x 2H6x")
_ACCESSORY_BYTES = 6


class Identity(NamedTuple):
    name: str
    type: str
    subtype: str

    @property
    def is_makers_simulator(self) -> bool:
        return self.name in ("AMRISim", "MobileSim")


class Configuration(NamedTuple):
    """Millimetres, degrees and seconds. Ceilings are the hardware's; the other limits are the owner's."""

    type: str
    subtype: str
    serial_number: str
    name: str
    turn_ceiling: int
    speed_ceiling: int
    turn_acceleration_ceiling: int
    acceleration_ceiling: int
    status_period_ms: int
    baud_code: int
    gripper: int
    front_sonar: int
    rear_sonar: int
    watchdog_ms: int
    max_turn: int
    max_speed: int
    turn_acceleration: int
    turn_deceleration: int
    acceleration: int
    deceleration: int


def _split_strings(data: bytes, count: int) -> tuple[list[str], bytes]:
    *strings, rest = data.split(b"\0", count)
    if len(strings) < count:
        raise ValueError("a string has no end")
    # They reach terminals, so control characters must not get through.
    return [string.decode("latin-1").encode("unicode_escape").decode() for string in strings], rest


def _join_strings(*strings: str) -> bytes:
    return "".join(f"{string}\0" for string in strings).encode("latin-1")


def decode_identity(body: bytes) -> Identity | None:
    try:
        return Identity(*_split_strings(body[1:], 3)[0])
    except ValueError:
        return None


def encode_identity(identity: Identity) -> bytes:
    return frame(bytes((IDENTITY_TYPE,)) + _join_strings(*identity))


def decode_configuration(body: bytes) -> Configuration | None:
    try:
        labels, rest = _split_strings(body[1:], 3)
        name, settings = _split_strings(rest[_CEILINGS.size :], 1)
        return Configuration._make(
            (*labels, *name, *_CEILINGS.unpack_from(rest), *_SETTINGS.unpack_from(settings))
        )
    except (ValueError, struct.error):
        return None


def encode_configuration(configuration: Configuration) -> bytes:
    return frame(
        bytes((CONFIGURATION_TYPE,))
        + _join_strings(*configuration[:3])
        + _CEILINGS.pack(*configuration[4:8])
        + _join_strings(configuration.name)
        + _SETTINGS.pack(*configuration[8:])
        + bytes(_ACCESSORY_BYTES)
    )
