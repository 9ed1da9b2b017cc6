"""A ROS 2 robot's topics in real time. Times here are on the node's monotonic clock."""

import os
from contextlib import suppress

import numpy as np

from drivers.live.camera import Picture
from drivers.ros2 import messages
from drivers.ros2.clocks import RobotClock, SensorClock
from drivers.ros2.images import Image, Rectifier, read_image
from drivers.ros2.messages import Message
from drivers.ros2.node import Node
from drivers.ros2.scans import MOST_BEAMS, sweep_s

STALE_SCAN_S, STALE_IMAGE_S = 0.5, 1.0
_LARGEST_LOGGED_BYTES = 2**16


class Input:
    def __init__(self, node: Node, topic: str, kind: str, *, is_latched: bool = False) -> None:
        self.topic, self.kind = topic, kind
        self.last: Message | None = None
        self._node, self._subscription = node, node.subscribe(topic, kind, is_latched=is_latched)

    @property
    def is_published(self) -> bool:
        return (self.topic, self.kind) in self._node.publishers()

    def take(self) -> Message | None:
        """The newest message, if it is new and can be decoded."""
        for data in self._subscription.take()[-1:]:
            if message := messages.decode(data, self.kind):
                self.last = message
                return message
        return None


def for_the_log(message: Message) -> bytes | None:
    """No robot's honest message is so large that it would fill the disk."""
    data = messages.encode(message)
    return data if len(data) <= _LARGEST_LOGGED_BYTES else None


class Wheels:
    """It publishes each kind of command that has a subscriber."""

    def __init__(self, node: Node, topic: str, kinds: list[str]) -> None:
        self.topic, self.kinds = topic, kinds
        self._publishers = {kind: node.advertise(topic, kind) for kind in kinds}
        self.watchdog = node.start_watchdog(topic, kinds) if os.name == "posix" else None

    @property
    def is_heard(self) -> bool:
        return any(each.is_heard for each in self._publishers.values())

    def send(self, twist: bytes, stamp_s: float, frame: str) -> None:
        for kind, publisher in self._publishers.items():
            publisher.publish(messages.as_command(twist, kind, stamp_s, frame))

    def close(self) -> None:
        if self.watchdog:
            self.watchdog.dismiss()


class Laser:
    def __init__(self, scans: Input, clock: RobotClock, *, is_upside_down: bool) -> None:
        self.scans, self.clock = scans, SensorClock(clock, STALE_SCAN_S)
        self._is_upside_down = is_upside_down

    def take(self, now_s: float, started_s: float) -> bytes | None:
        """A new scan, seen from above, without intensities, and stamped on the session's clock."""
        scan = self.scans.take()
        if scan is None or len(scan.ranges) > MOST_BEAMS:
            return None
        if (measured_s := self.clock.measured_s(messages.stamp_s(scan), now_s)) is None:
            return None
        if not messages.stamp_s(scan) or self.clock.skew_s:
            measured_s -= sweep_s(scan)  # all that is known is when it ended
        elif self.clock.usual_age_s < sweep_s(scan) / 2:
            scan.time_increment = 0.0  # it came before its sweep could have ended, so it is a snapshot
        if self._is_upside_down:
            for field in ("angle_min", "angle_max", "angle_increment"):
                setattr(scan, field, -getattr(scan, field))
        scan.header = messages.header(measured_s - started_s, scan.header.frame_id)
        scan.intensities = scan.intensities[:0]
        return for_the_log(scan)


class Camera:
    """Without a rectifier, its images are squeezed to a frame like those of any other camera."""

    def __init__(self, node: Node, images: Input, clock: RobotClock, rectifier: Rectifier | None) -> None:
        self.images, self.clock = images, SensorClock(clock, STALE_IMAGE_S)
        self._time, self._rectifier = node.clock, rectifier
        self._newest: Picture | None = None

    @property
    def newest(self) -> Picture | None:
        """An image that cannot be decoded counts as silence."""
        if message := self.images.take():
            exposed_s = self.clock.measured_s(messages.stamp_s(message), self._time.monotonic())
            if exposed_s is not None:
                with suppress(ValueError):
                    self._show(read_image(message), exposed_s)
        return self._newest

    def close(self) -> None:
        """The node holds all that there is to release."""

    def _show(self, image: Image, exposed_s: float) -> None:
        image = self._rectifier(image) if self._rectifier else image
        is_repeat = self._newest is not None and np.array_equal(image, self._newest.image)
        self._newest = Picture(exposed_s, image, is_repeat)
