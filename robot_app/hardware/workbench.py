"""A robot driven step by step, outside a mission: for checks, calibration and capture."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from config.errors import InputError
from config.geometry import CameraView
from config.mission_file import load_for_real_robot, load_mission
from config.robot import RobotSettings
from drivers.base import Commands, MotionHistory, Scan
from drivers.client import PioneerClient
from drivers.jpeg import decode_jpeg
from drivers.live.source import LiveRobot
from drivers.ros2.base import Ros2Base, read_scan
from drivers.ros2.scans import ScanReader
from drivers.source import Frame, RobotSource, Senses
from drivers.state import RobotState
from models.images import Image
from robot_app.hardware.connection import connect
from robot_app.hardware.options import SIMULATOR

_CONNECT_PATIENCE_S, _PICTURE_PATIENCE_S = 10.0, 10.0
_EXPOSURE_SETTLE_S = 0.4
_TURN_BOUND_S = 0.3


class Bench(ABC):
    """Between calls nothing is sent, so the robot stands still for as long as a person takes."""

    state: RobotState
    history: MotionHistory

    def __init__(self, source: RobotSource, settings: RobotSettings, name: str) -> None:
        self.source, self.settings, self.name = source, settings, name
        self.now_s = 0.0
        self.frame: Frame | None = None  # only in the cycle when it arrived
        self.scan: Scan | None = None  # likewise
        self.fault: str | None = None
        self._exchange(b"")
        if not self.wait_until(lambda: self.state.connected or self.fault, _CONNECT_PATIENCE_S):
            raise InputError(f"{name}: the robot answers, but sends no status: reset it")
        if self.fault:
            raise InputError(f"{name}: {self.fault}")

    @abstractmethod
    def turn(self, turn_rad_s: float) -> None:
        """For the next cycle only."""

    def cycles(self, seconds: float) -> Iterator[None]:
        """Yields after each cycle's news. Commands given meanwhile go out in the next."""
        self._exchange(self._transmit())
        until_s = self.now_s + seconds
        yield
        while self.now_s < until_s:
            self._exchange(self._transmit())
            yield

    def wait_until(self, condition: Callable[[], object], patience_s: float) -> bool:
        return any(condition() for _ in self.cycles(patience_s))

    def photograph(self, pan_rad: float, tilt_rad: float, frames: int = 1) -> tuple[Image, CameraView]:
        """The mean of some frames, all exposed after this call and with the head, if any, at rest there."""
        self._exchange(b"")  # catch up with the clock: a person may have taken their time since the last call
        self._aim_head(pan_rad, tilt_rad)
        images, asked_s = [], None
        for _ in self.cycles(_PICTURE_PATIENCE_S):
            if asked_s is None or not self.state.connected:
                asked_s = self.now_s
            if self.frame is None or (steady_from_s := self.frame.time_s - _EXPOSURE_SETTLE_S) < asked_s:
                continue
            if (moment := self.history.moment(steady_from_s)).head_settled:
                images.append(decode_jpeg(self.frame.jpeg))
            if len(images) == frames:
                mean = np.mean(images, axis=0).round().astype(np.uint8)
                return mean, CameraView(self.settings.camera, moment.pan_rad, moment.tilt_rad)
        cause = "the camera has stopped sending pictures" if self.state.connected else "the link is down"
        raise InputError(f"{self.name}: {self.fault or cause}")

    def _exchange(self, outgoing: bytes) -> None:
        senses = self.source.exchange(outgoing)
        self.now_s, self.frame = senses.time_s, senses.frame
        self._receive(senses)

    @abstractmethod
    def _aim_head(self, pan_rad: float, tilt_rad: float) -> None: ...

    @abstractmethod
    def _transmit(self) -> bytes: ...

    @abstractmethod
    def _receive(self, senses: Senses) -> None: ...


class Workbench(Bench):
    """A Pioneer. With `has_ros2_laser`, the laser of its settings is not on its own link."""

    def __init__(
        self,
        source: RobotSource,
        settings: RobotSettings,
        name: str,
        *,
        uses_head: bool,
        has_ros2_laser: bool = False,
    ) -> None:
        on_the_link = settings.model_copy(update={"laser": None}) if has_ros2_laser else settings
        self.history = self.client = PioneerClient(on_the_link, uses_head=uses_head)
        self.state, self.uses_head = self.client.state, uses_head
        self.ros2_scans = ScanReader(settings) if has_ros2_laser else None
        pioneer = getattr(source, "robot", source)
        self.live = pioneer if isinstance(pioneer, LiveRobot) else None
        self.received_bytes = 0
        super().__init__(source, settings, name)

    def turn(self, turn_rad_s: float) -> None:
        """If the link is cut, the turn ends by itself, and not only when the watchdog fires."""
        self.client.drive(0.0, turn_rad_s, _TURN_BOUND_S if self.client.can_bound_moves else None)

    def _aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        self.client.aim_head(pan_rad, tilt_rad)

    def _transmit(self) -> bytes:
        return self.client.transmit(self.now_s)

    def _receive(self, senses: Senses) -> None:
        self.received_bytes += len(senses.data)
        self.client.receive(senses.time_s, senses.data)
        self.scan = read_scan(senses, self.ros2_scans, self.client) if self.ros2_scans else self.client.scan
        self.fault = self.client.fault


class Ros2Bench(Bench):
    """It publishes only in a cycle in which it is told to turn, if only at 0."""

    def __init__(self, source: RobotSource, settings: RobotSettings, name: str) -> None:
        self._base, self._outgoing = Ros2Base(settings), b""
        self.history = self._base.history
        super().__init__(source, settings, name)

    def turn(self, turn_rad_s: float) -> None:
        self._outgoing = self._base.command(Commands(turn_rad_s=turn_rad_s))

    def _aim_head(self, pan_rad: float, tilt_rad: float) -> None:
        """Its camera is fixed."""

    def _transmit(self) -> bytes:
        outgoing, self._outgoing = self._outgoing, b""
        return outgoing

    def _receive(self, senses: Senses) -> None:
        observation = self._base.observe(senses)
        self.state, self.scan, self.fault = observation.state, observation.scan, observation.fault


@contextmanager
def open_workbench(
    mission_path: Path | None,
    robot: str,
    camera: str | None,
    baud: int | None = None,
    *,
    laser: str | None = None,
    uses_head: bool = True,
) -> Iterator[Workbench | Ros2Bench]:
    """With the robot settings of that mission; None is the shipped one."""
    source: RobotSource
    if robot == SIMULATOR:
        from drivers.sim.simulator import Simulator  # a real robot does without MuJoCo

        mission, simulation = load_mission(mission_path)
        source = Simulator(mission, simulation, seed=1)
    else:
        source, mission = connect(load_for_real_robot(mission_path), robot, camera, laser, baud)
    with closing(source):
        if mission.base == "ros2":
            yield Ros2Bench(source, mission.robot, robot)
        else:
            yield Workbench(source, mission.robot, robot, uses_head=uses_head, has_ros2_laser=bool(laser))
