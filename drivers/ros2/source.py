"""A ROS 2 robot as a `RobotSource`, and any other source with a ROS 2 laser added."""

from contextlib import ExitStack

from config.robot import CameraSettings
from drivers.live.link import HUNG_AFTER_S
from drivers.live.source import FrameFeed, PictureSource
from drivers.ros2 import messages
from drivers.ros2.base import BATTERY_CHANNEL, CYCLE_S, ODOMETRY_CHANNEL, SCAN_CHANNEL
from drivers.ros2.clocks import RobotClock
from drivers.ros2.node import Node
from drivers.ros2.parts import Input, Laser, Wheels, for_the_log
from drivers.source import RobotSource, Senses

_LAST_STOPS = 3  # in case the network drops one


class Ros2Robot:
    """It publishes nothing until it is given a command, and from then on stops the robot when left."""

    def __init__(
        self,
        node: Node,
        clock: RobotClock,
        wheels: Wheels,
        odometry: Input,
        battery: Input,
        laser: Laser,
        camera: PictureSource | None,
        settings: CameraSettings,
    ) -> None:
        self.wheels, self.odometry, self.battery, self.laser = wheels, odometry, battery, laser
        self.camera, self._frames = camera, FrameFeed(camera, settings)
        self._time, self._clock = node.clock, clock
        self._started_s: float | None = None
        self._returned_s = self._due_s = 0.0
        self._has_commanded = self._is_moving = False
        self._closing = ExitStack()
        for step in filter(None, (node.close, camera.close if camera else None, wheels.close, self._stop)):
            self._closing.callback(step)

    def exchange(self, outgoing: bytes) -> Senses:
        """Of several commands, the last counts."""
        now_s = self._time.monotonic()
        if self._started_s is None:
            self._started_s = self._returned_s = self._due_s = now_s
            self._clock.tick(messages.stamp_s(self.odometry.last), now_s)
        if outgoing:
            is_stale = now_s - self._returned_s > HUNG_AFTER_S
            self._send(messages.STOP if is_stale else outgoing[-len(messages.STOP) :])
        self._due_s = max(self._due_s + CYCLE_S, now_s + CYCLE_S / 4)
        self._beat()
        self._time.sleep(self._due_s - now_s)
        self._beat()
        self._returned_s = now_s = self._time.monotonic()
        battery = self.battery.take()
        news = {
            ODOMETRY_CHANNEL: self._take_odometry(now_s),
            SCAN_CHANNEL: self.laser.take(now_s, self._started_s),
            BATTERY_CHANNEL: battery and for_the_log(battery),
        }
        session_s = round(now_s - self._started_s, 6)
        frame = self._frames.take(session_s, self._started_s, self._is_moving)
        return Senses(session_s, b"", frame, tuple((name, data) for name, data in news.items() if data))

    def close(self) -> None:
        self._closing.close()

    def _take_odometry(self, now_s: float) -> bytes | None:
        """A robot that no longer listens is as lost as one that no longer speaks."""
        message = self.odometry.take()
        if message is None or not self._clock.tick(messages.stamp_s(message), now_s):
            return None
        return for_the_log(message) if self.wheels.is_heard else None

    def _send(self, twist: bytes) -> None:
        self._has_commanded, self._is_moving = True, twist != messages.STOP
        assert self.odometry.last is not None
        stamp_s = self._clock.stamp_at(self._time.monotonic()) if messages.stamp_s(self.odometry.last) else 0
        self.wheels.send(twist, stamp_s, self.odometry.last.child_frame_id)

    def _beat(self) -> None:
        if self._has_commanded and self.wheels.watchdog:
            self.wheels.watchdog.beat()

    def _stop(self) -> None:
        for _ in range(_LAST_STOPS * self._has_commanded):
            self._send(messages.STOP)
            self._time.sleep(CYCLE_S / 2)


class WithRos2Laser:
    """There is no odometry in ROS 2 to set the robot's clock by, so the wall clock stands in."""

    def __init__(self, robot: RobotSource, node: Node, clock: RobotClock, laser: Laser) -> None:
        self.robot, self.laser = robot, laser
        self._node, self._clock = node, clock

    def exchange(self, outgoing: bytes) -> Senses:
        time, senses = self._node.clock, self.robot.exchange(outgoing)
        self._clock.tick(time.time(), senses.time_s)
        scan = self.laser.take(senses.time_s, 0.0)
        return senses._replace(messages=((SCAN_CHANNEL, scan),)) if scan else senses

    def close(self) -> None:
        try:
            self.robot.close()
        finally:
            self._node.close()
