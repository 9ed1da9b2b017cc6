"""The smallest controller. As a script, it drives ahead until a line on its input says how to fail."""

import ctypes
import os
import select
import signal
import sys
import time

from config.robot import RobotSettings
from drivers.client import PioneerClient
from drivers.live.link import Link
from drivers.live.port import find_robot

FAILURES = {
    "sleep": lambda: time.sleep(60),
    "hold-the-interpreter": lambda: ctypes.PyDLL(None).sleep(60),
    "suspend": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "die": lambda: os.kill(os.getpid(), signal.SIGKILL),
}


class Driver:
    def __init__(self, address, baud=None):
        self.link = Link(address, find_robot(address, baud, RobotSettings()))
        self.client = PioneerClient(RobotSettings())
        self._outgoing = b""

    def drive_until(self, condition, patience_s=60):
        deadline_s = time.monotonic() + patience_s
        while not condition():
            data = self.link.exchange(self._outgoing)
            now_s = time.monotonic()
            assert now_s < deadline_s
            self.client.receive(now_s, data)
            self.client.drive(0.3, 0.0)
            self._outgoing = self.client.transmit(now_s)

    def close(self):
        self.link.close()


if __name__ == "__main__":
    Driver(sys.argv[1]).drive_until(lambda: select.select([sys.stdin], [], [], 0)[0])
    FAILURES[input()]()
