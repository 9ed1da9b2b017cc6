"""Starts `stopper.py`, which stops a ROS 2 robot when the controller is stuck or was killed."""

import json
import os
import select
from pathlib import Path

from drivers.live.watchdog import Watchdog
from drivers.ros2.discovery import Discovery

_START_PATIENCE_S = 20.0
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); from drivers.ros2.stopper import main; main(sys.argv[2])"
)


class Ros2Watchdog(Watchdog):
    def __init__(self, discovery: Discovery, topic: str, kinds: list[str]) -> None:
        ours, theirs = os.pipe()
        self._readiness = os.fdopen(ours, "rb", buffering=0)
        order = json.dumps([discovery, topic, kinds, theirs])
        super().__init__(["-P", "-c", _PROGRAM, str(Path(__file__).parents[2]), order], theirs)
        os.close(theirs)

    def await_ready(self) -> bool:
        """Whether it has found the robot's subscriber."""
        return bool(
            select.select([self._readiness], [], [], _START_PATIENCE_S)[0] and self._readiness.read(1)
        )

    def dismiss(self) -> None:
        super().dismiss()
        self._readiness.close()
