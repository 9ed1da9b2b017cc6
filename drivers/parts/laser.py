"""A laser on the robot's own link: switching it on, and joining its packets into scans."""

import math

import numpy as np
from numpy.typing import NDArray

from drivers.p2os.commands import Command, encode
from drivers.p2os.laser import WITH_REFLECTANCE, Fan, decode_piece

_FAN = Fan()
_REQUEST = (
    encode(Command.LASER_FIRST, _FAN.first_deg)
    + encode(Command.LASER_LAST, _FAN.last_deg)
    + encode(Command.LASER_STEP, _FAN.step_cdeg)
    + encode(Command.LASER_ENABLE, WITH_REFLECTANCE)
)
_REQUEST_INTERVAL_S = 0.35  # soon enough that one lost request does not make the laser count as silent


class Laser:
    def __init__(self, reach_m: float) -> None:
        self.reach_m = reach_m
        self.bearings_rad = _FAN.bearings_rad()
        self.bearings_rad.flags.writeable = False  # every scan shares it
        self._ranges_mm = np.zeros(len(self.bearings_rad))
        self._received: int | None = None  # beams since the last status packet; None if no more are due
        self._quiet_since_s = -math.inf

    def on_status(self) -> None:
        """A scan follows its status packet, which alone says where it was taken from."""
        self._received = 0

    def on_packet(self, body: bytes, now_s: float) -> NDArray[np.float64] | None:
        """Return the ranges in metres if this packet completes a scan."""
        piece = decode_piece(body)
        if piece is None or piece.total != len(self._ranges_mm) or piece.first != self._received:
            self._received = None
            return None
        self._received = piece.first + len(piece.ranges_mm)
        self._ranges_mm[piece.first : self._received] = piece.ranges_mm
        if self._received < piece.total:
            return None
        self._received, self._quiet_since_s = None, now_s
        ranges_m = self._ranges_mm / 1000
        ranges_m[(ranges_m == 0) | (ranges_m >= self.reach_m)] = math.inf
        return ranges_m

    def transmit(self, now_s: float) -> bytes:
        """Nothing acknowledges the request, so it is repeated while no scans come."""
        if now_s - self._quiet_since_s < _REQUEST_INTERVAL_S:
            return b""
        self._quiet_since_s = now_s
        return _REQUEST
