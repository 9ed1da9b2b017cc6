"""A real robot, or anything that behaves like one on a port, as a `RobotSource`."""

import math
import time
from typing import Protocol

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from config.robot import CameraSettings
from drivers.jpeg import encode_jpeg
from drivers.live.camera import LiveCamera, Picture
from drivers.live.link import Link
from drivers.p2os.status import STATUS_PERIOD_S
from drivers.source import Frame, Senses


class PictureSource(Protocol):
    @property
    def newest(self) -> Picture | None: ...

    def close(self) -> None: ...


class FrameFeed:
    """A camera's newest picture as a frame, as often as the settings ask."""

    def __init__(self, camera: PictureSource | None, settings: CameraSettings) -> None:
        self._camera, self._settings = camera, settings
        self._next_frame_s = -math.inf
        self._last_picture: Picture | None = None
        self._is_frozen = False

    def take(self, now_s: float, started_s: float, is_robot_moving: bool) -> Frame | None:
        """`now_s` is on the session's clock, which began at `started_s` on the camera's."""
        if self._camera is None or now_s < self._next_frame_s - STATUS_PERIOD_S / 2:
            return None
        if (picture := self._camera.newest) is None or picture is self._last_picture:
            return None
        self._last_picture = picture
        # A frame grabber that has lost its signal may repeat its last picture, even as the robot moves.
        self._is_frozen = picture.is_repeat and (self._is_frozen or is_robot_moving)
        if self._is_frozen:
            return None
        self._next_frame_s = now_s + 1 / self._settings.frame_rate_hz
        small = cv2.resize(picture.image, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_AREA)
        exposed_s = picture.arrived_s - started_s - self._settings.latency_s
        return Frame(round(max(0.0, exposed_s), 6), encode_jpeg(np.asarray(small, np.uint8)))


class LiveRobot:
    """Nothing moves, and its clock does not start, until the first `exchange`."""

    def __init__(self, link: Link, camera: LiveCamera | None, settings: CameraSettings) -> None:
        self.link, self.camera = link, camera
        self._frames = FrameFeed(camera, settings)
        self._started_s: float | None = None

    def exchange(self, outgoing: bytes) -> Senses:
        if self._started_s is None:
            self._started_s = time.monotonic()
        data = self.link.exchange(outgoing)
        now_s = round(time.monotonic() - self._started_s, 6)
        return Senses(now_s, data, self._frames.take(now_s, self._started_s, self.link.is_robot_moving))

    def close(self) -> None:
        try:
            self.link.close()
        finally:
            if self.camera:
                self.camera.close()
