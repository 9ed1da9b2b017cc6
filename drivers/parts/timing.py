"""When things happened on the robot, worked out from when their packets arrived."""

import math
from functools import lru_cache

from drivers.p2os.configuration import Configuration
from drivers.p2os.framing import BAUD_BY_CODE, BITS_PER_BYTE
from drivers.p2os.status import SONAR_PERIOD_S, SONARS_PER_ARRAY, STATUS_PERIOD_S

_TURNAROUND_S = 0.02  # the most that firmware takes to echo a packet
_ECHO_BYTES = 12  # there and back
_COMMAND_BYTES, _STATUS_BYTES = 18, 45
_SLOWEST_CLOCK = 1.05


class LinkTiming:
    def __init__(self) -> None:
        self.period_s = STATUS_PERIOD_S
        self.command_delay_s = self.status_delay_s = 0.0
        self._arrived_s = -math.inf

    def calibrate(
        self, round_trip_s: float, configuration: Configuration | None, delay_s: float | None
    ) -> None:
        byte_s = BITS_PER_BYTE / BAUD_BY_CODE[0]
        if configuration:
            self.period_s = configuration.status_period_ms / 1000 or STATUS_PERIOD_S
            byte_s = BITS_PER_BYTE / BAUD_BY_CODE[min(configuration.baud_code, len(BAUD_BY_CODE) - 1)]
        if round_trip_s < _ECHO_BYTES * byte_s or (round_trip_s <= _TURNAROUND_S + 1e-6 and byte_s < 1e-4):
            byte_s = 0.0  # too quick an echo for a serial line to be in the way
        if delay_s is None:
            delay_s = max(0.0, round_trip_s - _TURNAROUND_S - _ECHO_BYTES * byte_s) / 2
        self.command_delay_s = delay_s + _COMMAND_BYTES * byte_s
        self.status_delay_s = delay_s + _STATUS_BYTES * byte_s

    def status_time_s(self, now_s: float, followers: int) -> float:
        """When a status packet was made, given how many newer ones arrived with it.

        They leave on a steady beat and a link can only add delay, so a late one is put back on the beat.
        """
        arrived_s = max(now_s - followers * self.period_s, self._arrived_s)
        if self._arrived_s > -math.inf:
            beats = max(1, int((arrived_s - self._arrived_s) / self.period_s + 0.25))
            arrived_s = min(arrived_s, self._arrived_s + beats * self.period_s * _SLOWEST_CLOCK)
        self._arrived_s = arrived_s
        return arrived_s - self.status_delay_s

    def sonar_ages_s(self, sonar: list[tuple[int, int]]) -> list[float]:
        """How long before its packet each reading was taken."""
        return _ages_s(tuple([number // SONARS_PER_ARRAY for number, _ in sonar]), self.period_s)


@lru_cache(maxsize=16)
def _ages_s(arrays: tuple[int, ...], period_s: float) -> list[float]:
    """Each reading is given by the number of its array, which fires one sonar every 40 ms."""
    ages_s = []
    for position, array in enumerate(arrays):
        # A packet holds three of an array's readings just after one of them, and two half a beat later.
        newest_s = (period_s - (arrays.count(array) - 0.5) * SONAR_PERIOD_S) / 2
        if newest_s < -SONAR_PERIOD_S:  # more than can have fired: a simulator's snapshot of the ring
            ages_s.append(0.0)
        else:
            ages_s.append(max(0.0, newest_s) + arrays[position + 1 :].count(array) * SONAR_PERIOD_S)
    return ages_s
