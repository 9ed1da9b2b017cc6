"""The packets in which a simulator sends a laser's scan. A real Pioneer's laser has a port of its own."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivers.p2os.framing import frame

LASER_TYPE = 0x61
WITH_REFLECTANCE = 2  # the argument of LASER_ENABLE that asks for this type of packet
NO_RETURN_MM = 32767

_HEAD = struct.Struct("<BHHB")
_READING = np.dtype([("range_mm", "<u2"), ("reflectance", "u1"), ("spare", "<u2")])
_READINGS_PER_PACKET = 32
_DEVICE_AND_FLAGS = bytes(2)


class Fan(NamedTuple):
    """Which way the beams point. The packets do not say, so both ends must agree on it."""

    first_deg: int = -90
    last_deg: int = 90
    step_cdeg: int = 100

    def bearings_rad(self) -> NDArray[np.float64]:
        beams = 100 * (self.last_deg - self.first_deg) // self.step_cdeg + 1
        return np.radians(self.first_deg + np.arange(beams) * self.step_cdeg / 100)


class ScanPiece(NamedTuple):
    total: int  # the beams of the whole scan
    first: int
    ranges_mm: NDArray[np.uint16]


def decode_piece(body: bytes) -> ScanPiece | None:
    """Return None if the packet is too short for what it claims to hold, or is from a second laser."""
    if len(body) < _HEAD.size:
        return None
    _, total, first, count = _HEAD.unpack_from(body)
    end = _HEAD.size + count * _READING.itemsize
    if len(body) < end or first + count > total or any(body[end : end + 1]):
        return None
    return ScanPiece(total, first, np.frombuffer(body, _READING, count, _HEAD.size)["range_mm"])


def encode_scan(ranges_m: NDArray[np.float64]) -> bytes:
    readings = np.zeros(len(ranges_m), _READING)
    readings["range_mm"] = np.minimum(1000 * ranges_m + 0.5, NO_RETURN_MM)
    packets = []
    for first in range(0, len(readings), _READINGS_PER_PACKET):
        piece = readings[first : first + _READINGS_PER_PACKET]
        head = _HEAD.pack(LASER_TYPE, len(readings), first, len(piece))
        packets.append(frame(head + piece.tobytes() + _DEVICE_AND_FLAGS))
    return b"".join(packets)
