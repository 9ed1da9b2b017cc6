"""What comes in at the robot's AUX port, which the firmware keeps until the client asks for it."""

from drivers.p2os.framing import frame
from drivers.p2os.status import AUX_TYPE

_CAPACITY = 200


class AuxPort:
    def __init__(self) -> None:
        self._collected, self._wanted = b"", 0

    def request(self, count: int) -> None:
        """Ask for so many bytes, in place of any earlier request. Zero discards what has come."""
        self._wanted = max(0, min(count, _CAPACITY))
        if not count:
            self._collected = b""

    def collect(self, data: bytes) -> None:
        self._collected = (self._collected + data)[-_CAPACITY:]

    def report(self) -> bytes:
        if not 0 < self._wanted <= len(self._collected):
            return b""
        data, self._collected, self._wanted = (
            self._collected[: self._wanted],
            self._collected[self._wanted :],
            0,
        )
        return frame(bytes((AUX_TYPE,)) + data)
