"""A real robot, or anything that behaves like one on a port, as a `RobotSource`."""

import math
import time

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH
from config.robot import CameraSettings
from drivers.jpeg import encode_jpeg
from drivers.live.camera import LiveCamera, Picture
from drivers.live.link import Link
from drivers.p2os.status import STATUS_PERIOD_S
from drivers.source import Frame, Senses


class LiveRobot:
    """Nothing moves, and its clock does not start, until the first `exchange`."""

    def __init__(self, link: Link, camera: LiveCamera | None, settings: CameraSettings) -> None:
        self.link, self.camera = link, camera
        self._settings = settings
        self._started_s: float | None = None
        self._next_frame_s = -math.inf
        self._last_picture: Picture | None = None
        self._is_frozen = False

    def exchange(self, outgoing: bytes) -> Senses:
        if self._started_s is None:
            self._started_s = time.monotonic()
        data = self.link.exchange(outgoing)
        picture = self.camera.newest if self.camera else None
        now_s = round(time.monotonic() - self._started_s, 6)
        frame = None
        if picture and self._takes(picture, now_s):
            small = cv2.resize(picture.image, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_AREA)
            exposed_s = picture.arrived_s - self._started_s - self._settings.latency_s
            frame = Frame(round(max(0.0, exposed_s), 6), encode_jpeg(np.asarray(small, np.uint8)))
        return Senses(now_s, data, frame)

    def close(self) -> None:
        try:
            self.link.close()
        finally:
            if self.camera:
                self.camera.close()

    def _takes(self, picture: Picture, now_s: float) -> bool:
        if picture is self._last_picture or now_s < self._next_frame_s - STATUS_PERIOD_S / 2:
            return False
        self._last_picture = picture
        # A frame grabber that has lost its signal may repeat its last picture, even as the robot moves.
        self._is_frozen = picture.is_repeat and (self._is_frozen or self.link.is_robot_moving)
        if not self._is_frozen:
            self._next_frame_s = now_s + 1 / self._settings.frame_rate_hz
        return not self._is_frozen
