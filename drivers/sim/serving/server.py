"""Runs the simulated firmware against the clock, behind a port."""

import time
from collections.abc import Callable
from typing import NamedTuple

from drivers.sim.body import STEP_S
from drivers.sim.firmware.server import Firmware
from drivers.sim.serving.line import LineNoise, SlowLine
from drivers.sim.serving.ports import RobotPort

LONGEST_CATCH_UP_S = 0.5


class LinkQuality(NamedTuple):
    baud: int | None = None  # None: unlimited
    delay_s: float = 0.0  # each way
    damaged_share: float = 0.0
    seed: int = 0


class Server:
    def __init__(self, firmware: Firmware, port: RobotPort, quality: LinkQuality) -> None:
        self._firmware, self._port = firmware, port
        self.late_s = 0.0  # how far the last step was behind the clock
        self._noise = LineNoise(quality.damaged_share, quality.seed)
        self._uplink = SlowLine(quality.baud, quality.delay_s)
        self._downlink = SlowLine(quality.baud, quality.delay_s)

    def run(self, after_step: Callable[[], bool]) -> None:
        """Until `after_step` returns False."""
        uplink, downlink = self._uplink, self._downlink
        step_s = time.monotonic()
        while True:
            wait_s = min(step_s, downlink.next_arrival_s) - time.monotonic()
            if data := self._port.read(max(0.0, wait_s)):
                uplink.send(time.monotonic(), self._noise(data))
            now_s = time.monotonic()
            is_step_due = now_s >= step_s
            if is_step_due:
                self._firmware.receive(uplink.arrivals(now_s))
                downlink.send(step_s, self._noise(self._firmware.step()))
                self.late_s = min(now_s - step_s, LONGEST_CATCH_UP_S)
                step_s = now_s - self.late_s + STEP_S
            if data := downlink.arrivals(now_s):
                self._port.write(data)
            if is_step_due and not after_step():
                return
