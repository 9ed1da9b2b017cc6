"""A robot driven step by step, outside a mission: for checks, calibration and capture."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from config.errors import InputError
from config.geometry import CameraView
from config.mission_file import load_mission
from config.robot import RobotSettings
from drivers.client import PioneerClient
from drivers.jpeg import decode_jpeg
from drivers.source import Frame, RobotSource
from models.images import Image
from robot_app.hardware.connection import open_robot
from robot_app.hardware.options import SIMULATOR

_CONNECT_PATIENCE_S, _PICTURE_PATIENCE_S = 10.0, 10.0
_EXPOSURE_SETTLE_S = 0.4


class Workbench:
    """Between calls nothing is sent, so the robot stands still for as long as a person takes."""

    def __init__(self, source: RobotSource, settings: RobotSettings, name: str, *, uses_head: bool) -> None:
        self.source, self.settings, self.name = source, settings, name
        self.client = PioneerClient(settings, uses_head=uses_head)
        self.state = self.client.state
        self.now_s = 0.0
        self.frame: Frame | None = None  # only in the cycle when it arrived
        self.received_bytes = 0
        self._exchange(b"")
        if not self.wait_until(lambda: self.state.connected or bool(self.client.fault), _CONNECT_PATIENCE_S):
            raise InputError(f"{name}: the robot answers, but sends no status: press its RESET button")
        if self.client.fault:
            raise InputError(f"{name}: {self.client.fault}")

    def cycles(self, seconds: float) -> Iterator[None]:
        """Yields after each cycle's news. Commands given meanwhile go out in the next."""
        self._exchange(self.client.transmit(self.now_s))
        until_s = self.now_s + seconds
        yield
        while self.now_s < until_s:
            self._exchange(self.client.transmit(self.now_s))
            yield

    def wait_until(self, condition: Callable[[], object], patience_s: float) -> bool:
        return any(condition() for _ in self.cycles(patience_s))

    def photograph(self, pan_rad: float, tilt_rad: float, frames: int = 1) -> tuple[Image, CameraView]:
        """The mean of some frames, all exposed after this call and with the head at rest there."""
        self._exchange(b"")  # catch up with the clock: a person may have taken their time since the last call
        self.client.aim_head(pan_rad, tilt_rad)
        images, asked_s = [], None
        for _ in self.cycles(_PICTURE_PATIENCE_S):
            if asked_s is None or not self.state.connected:
                asked_s = self.now_s
            if self.frame is None or (steady_from_s := self.frame.time_s - _EXPOSURE_SETTLE_S) < asked_s:
                continue
            if (moment := self.client.moment(steady_from_s)).head_settled:
                images.append(decode_jpeg(self.frame.jpeg))
            if len(images) == frames:
                mean = np.mean(images, axis=0).round().astype(np.uint8)
                return mean, CameraView(self.settings.camera, moment.pan_rad, moment.tilt_rad)
        cause = "the camera has stopped sending pictures" if self.state.connected else "the link is down"
        raise InputError(f"{self.name}: {self.client.fault or cause}")

    def _exchange(self, outgoing: bytes) -> None:
        self.now_s, data, self.frame, _ = self.source.exchange(outgoing)
        self.received_bytes += len(data)
        self.client.receive(self.now_s, data)


@contextmanager
def open_workbench(
    mission_path: Path | None,
    robot: str,
    camera: str | None,
    baud: int | None = None,
    *,
    uses_head: bool = True,
) -> Iterator[Workbench]:
    """With the robot settings of that mission; None is the shipped one."""
    source: RobotSource
    if robot == SIMULATOR:
        from drivers.sim.simulator import Simulator  # a real robot does without MuJoCo

        mission, simulation = load_mission(mission_path)
        settings, source = mission.robot, Simulator(mission, simulation, seed=1)
    else:
        settings = load_mission(mission_path)[0].robot if mission_path else RobotSettings()
        source = open_robot(robot, camera, settings, baud)
    with closing(source):
        yield Workbench(source, settings, robot, uses_head=uses_head)
