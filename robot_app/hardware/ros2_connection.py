"""Joins the ROS 2 graph, and finds in it a whole robot or a Pioneer's laser."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

from config.errors import InputError
from config.mission import Mission
from config.robot import BodySettings, RobotSettings
from drivers.live.camera import LiveCamera
from drivers.live.source import PictureSource
from drivers.ros2.base import as_ros2_robot
from drivers.ros2.discovery import read_discovery
from drivers.ros2.finding import Finder
from drivers.ros2.graph import Graph, MissingError
from drivers.ros2.names import full_name, full_namespace
from drivers.ros2.node import Node
from drivers.ros2.parts import Input, Laser, Wheels
from drivers.ros2.source import Ros2Robot, WithRos2Laser
from drivers.source import RobotSource
from robot_app.hardware.options import NO_CAMERA, laser_topic, ros2_name
from robot_app.session.terminal import printable


class Search(NamedTuple):
    """The parts of a robot that were found. The finder says why the others were not."""

    finder: Finder
    odometry: Input | None
    wheels: Wheels | None
    laser: Laser | None
    camera: PictureSource | None

    def robot(self) -> Ros2Robot | None:
        finder, odometry, wheels, laser, camera = self
        if not (odometry and wheels and laser):
            return None
        node, battery = finder.graph.node, finder.battery()
        return Ros2Robot(node, finder.clock, wheels, odometry, battery, laser, camera, finder.settings.camera)

    def fit(self, mission: Mission) -> Mission:
        robot = as_ros2_robot(self.finder.settings)
        return mission.model_copy(update={"base": "ros2", "robot": robot, "has_camera": bool(self.camera)})


def join() -> Node:
    return Node(read_discovery(os.environ))


def search(
    settings: RobotSettings, robot: str, camera: str | None, laser: str | None, undo: ExitStack
) -> Search:
    """Raises InputError if there is no sign of a robot. `undo` lets go of all that was found."""
    namespace, camera_topic = full_namespace(ros2_name(robot) or ""), ros2_name(camera)
    topics = settings.ros2
    scan_topic = laser_topic(laser, topics.scan_topic) or topics.scan_topic
    names = [topics.command_topic, topics.odometry_topic, topics.battery_topic, scan_topic]
    for name in [*names, camera_topic] if camera_topic else names:
        full_name(name, namespace)  # a slip is refused before any waiting
    node = join()
    undo.callback(node.close)
    finder = Finder(Graph(node, namespace), settings)
    odometry, wheels = finder.attempt(finder.odometry), finder.attempt(finder.wheels)
    if wheels:
        undo.callback(wheels.close)
    if not (node.publishers() or node.subscribers()):
        raise InputError(
            f"{robot}: no ROS 2 program answers ({node.discovery}), so there is no {namespace}/odom, "
            f"{namespace}/scan or {namespace}/cmd_vel: start the robot or `sim serve --ros2`, and check that "
            "ROS_DOMAIN_ID and ROS_AUTOMATIC_DISCOVERY_RANGE are as the robot has them"
        )
    found_laser = finder.attempt(lambda: finder.laser(scan_topic))
    found_camera: PictureSource | None = None
    if camera is None or camera_topic is not None:
        found_camera = finder.attempt(lambda: finder.camera(camera_topic or None))
    elif camera != NO_CAMERA:
        found_camera = _open_own_camera(camera, settings, undo)
    if wheels and wheels.watchdog and not wheels.watchdog.await_ready():
        detail = f"the process that stops the robot if this one dies cannot reach {wheels.topic}"
        finder.missing.append(MissingError("commands", detail, "check the network, and try again"))
    if settings.body == BodySettings():
        length_m, width_m = settings.body.front_m + settings.body.rear_m, settings.body.width_m
        detail = f"it is taken to be a Pioneer's, {length_m:.2f} by {width_m:.2f} m"
        remedy = "if the robot is larger, or must pass narrower gaps, set `body` in a robot file"
        finder.notes.append(MissingError("body", detail, remedy))
    return Search(finder, odometry, wheels, found_laser, found_camera)


def connect_robot(
    mission: Mission, robot: str, camera: str | None, laser: str | None
) -> tuple[RobotSource, Mission]:
    with ExitStack() as undo:
        found = search(mission.robot, robot, camera, laser, undo)
        if found.finder.missing or (source := found.robot()) is None:
            lines = "".join(f"\n  {each}" for each in found.finder.missing)
            raise InputError(
                f"{robot}: this robot cannot be used ({found.finder.graph.node.discovery}):{lines}"
            )
        _tell(found.finder)
        fitted = found.fit(mission)
        undo.pop_all()
    return source, fitted


def add_laser(
    mission: Mission, topic: str, open_robot: Callable[[], RobotSource]
) -> tuple[RobotSource, Mission]:
    topic = full_name(topic)
    with ExitStack() as undo:
        node = join()
        undo.callback(node.close)
        finder = Finder(Graph(node, topic.rpartition("/")[0]), mission.robot)
        try:
            found = finder.laser(topic, has_sonar=bool(mission.robot.sonar_ring))
        except MissingError as error:
            raise InputError(f"--laser ({node.discovery}): {error.detail}; {error.remedy}") from None
        source = WithRos2Laser(open_robot(), node, finder.clock, found)
        _tell(finder)
        undo.pop_all()
    return source, mission.model_copy(update={"base": "pioneer-with-ros2-laser", "robot": finder.settings})


def _open_own_camera(source: str, settings: RobotSettings, undo: ExitStack) -> LiveCamera:
    if not settings.camera.is_fixed:
        raise InputError(
            "--camera: ROS 2 says nothing of this camera, so describe it in the robot file, "
            "under `camera:` with `head: fixed`"
        )
    camera = undo.enter_context(closing(LiveCamera(source)))
    camera.await_first_frame()
    return camera


def _tell(finder: Finder) -> None:
    for note in finder.notes:
        print(printable(f"Note on the {note}."), file=sys.stderr, flush=True)
