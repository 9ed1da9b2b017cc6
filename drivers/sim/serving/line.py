"""What a cable or radio does to bytes: damages them, and takes time over them."""

import math
import random
from collections import deque

from drivers.p2os.framing import BITS_PER_BYTE

_PIECE_BYTES = 16  # a UART hands bytes over in pieces, not in packets


class LineNoise:
    """Each byte is corrupted, dropped or followed by a stray one, with this probability in all."""

    def __init__(self, share: float, seed: int) -> None:
        self._share, self._random = share, random.Random(seed)

    def __call__(self, data: bytes) -> bytes:
        if not self._share:
            return data
        damaged = bytearray()
        for byte in data:
            if self._random.random() < self._share:
                stray = self._random.randrange(1, 256)
                damaged.extend(self._random.choice(((byte ^ stray,), (), (byte, stray))))
            else:
                damaged.append(byte)
        return bytes(damaged)


class SlowLine:
    """One direction of a link. None is unlimited bandwidth."""

    def __init__(self, baud: int | None, delay_s: float) -> None:
        self._byte_s = BITS_PER_BYTE / baud if baud else 0.0
        self._delay_s = delay_s
        self._busy_until_s = 0.0
        self._in_flight: deque[tuple[float, bytes]] = deque()

    @property
    def next_arrival_s(self) -> float:
        return self._in_flight[0][0] if self._in_flight else math.inf

    def send(self, now_s: float, data: bytes) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            if self._busy_until_s > now_s + 2:
                return  # the modem's buffer is full
            piece = data[start : start + _PIECE_BYTES]
            self._busy_until_s = max(self._busy_until_s, now_s) + len(piece) * self._byte_s
            self._in_flight.append((self._busy_until_s + self._delay_s, piece))

    def arrivals(self, now_s: float) -> bytes:
        data = b""
        while self.next_arrival_s <= now_s:
            data += self._in_flight.popleft()[1]
        return data
