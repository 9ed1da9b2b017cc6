"""Finds each part of a ROS 2 robot, and fits the settings to what the robot says of itself."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from config.robot import RobotSettings
from drivers.ros2 import messages
from drivers.ros2.clocks import RobotClock
from drivers.ros2.graph import MESSAGE_S, OPTIONAL_S, Graph, MissingError, listed, matching
from drivers.ros2.images import Lens, Rectifier, read_image
from drivers.ros2.messages import COMMANDS, IMAGES, Message
from drivers.ros2.mountings import camera_mounting, laser_mounting
from drivers.ros2.names import full_name
from drivers.ros2.parts import Camera, Input, Laser, Wheels
from drivers.ros2.scans import MOST_BEAMS, read_beams
from drivers.ros2.transforms import Matrix

_WIDEST_OFFSET_M = 0.05
_DESCRIBE = "or describe it in the robot file, under `camera:` with `head: fixed`"

Part = TypeVar("Part")


class Finder:
    """Each method returns a part, or raises MissingError. `settings` take in what was found."""

    def __init__(self, graph: Graph, settings: RobotSettings) -> None:
        self.graph, self.settings, self.clock = graph, settings, RobotClock()
        self.base_frame = "base_link"
        self.notes: list[MissingError] = []  # what is amiss, but can be done without
        self.missing: list[MissingError] = []
        self._is_camera_described = settings.camera.is_fixed

    def attempt(self, find: Callable[[], Part]) -> Part | None:
        """Go on past a part that is missing, so that all of them can be named at once."""
        try:
            return find()
        except MissingError as error:
            self.missing.append(error)
            return None

    def odometry(self) -> Input:
        remedy = "start the robot, name its namespace as in `--robot ros2:NAME`, or set `ros2.odometry_topic`"
        odometry, message = self.graph.listen(
            "odometry", self.settings.ros2.odometry_topic, [messages.ODOMETRY], remedy
        )
        self.graph.settle()
        if (count := len(matching(self.graph.node.publishers(), odometry.topic, [odometry.kind]))) > 1:
            detail = f"{odometry.topic} has {count} publishers, so commands might drive another robot too"
            raise MissingError("odometry", detail, "give each robot its own namespace or ROS_DOMAIN_ID")
        self.base_frame = message.child_frame_id or self.base_frame
        return odometry

    def wheels(self) -> Wheels:
        graph, node = self.graph, self.graph.node
        topic = full_name(self.settings.ros2.command_topic, graph.namespace)
        if not (found := graph.discover(lambda: matching(node.subscribers(), topic, COMMANDS))):
            detail = graph.absence(f"nothing subscribes to {topic}", node.subscribers(), topic, COMMANDS)
            raise MissingError("commands", detail, "start the robot's driver, or set `ros2.command_topic`")
        if matching(node.publishers(), topic, COMMANDS):
            detail = f"another program also publishes {topic}"
            self.notes.append(MissingError("commands", detail, "stop it, or put a multiplexer between"))
        return Wheels(node, topic, sorted({each.kind for each in found}))

    def battery(self) -> Input:
        """It is not waited for, since many robots have none, or report it seldom."""
        topic = full_name(self.settings.ros2.battery_topic, self.graph.namespace)
        return Input(self.graph.node, topic, messages.BATTERY)

    def laser(self, name: str, *, has_sonar: bool = False) -> Laser:
        """If sonar guards the robot, a laser of unknown mounting is taken to sit in the usual place."""
        remedy = "start the laser's driver, or name its topic with `--laser ros2:TOPIC`"
        scans, scan = self.graph.listen("laser", name, [messages.SCAN], remedy)
        # A laser that is spinning up sends empty scans.
        if read_beams(scan) is None and not self.graph.wait(lambda: _has_beams(scans), MESSAGE_S):
            detail = f"{scans.topic} has no usable range among its {len(scan.ranges)} beams"
            raise MissingError("laser", detail, f"check its driver, which may give 2 to {MOST_BEAMS} beams")
        frame, changes, is_upside_down = scan.header.frame_id, {}, False
        if (matrix := self.graph.mounting(frame, self.base_frame)) is not None:
            if not (mount := laser_mounting(matrix)).is_level:
                detail = f"by its transform, it is {mount.tilt_deg:.0f} degrees from level"
                raise MissingError("laser", detail, "mount it level")
            changes["at"], is_upside_down = mount.at, mount.is_upside_down
        elif self.settings.laser is None:
            remedy = "publish one, or put `laser: {at: [x, y, heading]}` in the robot file"
            if not has_sonar:
                raise MissingError("laser", self._no_transform(frame), remedy)
            detail = f"{self._no_transform(frame)}, so it is taken to face forward over the axle"
            self.notes.append(MissingError("laser", detail, remedy))
        self._fit("laser", changes)
        return Laser(scans, self.clock, is_upside_down=is_upside_down)

    def camera(self, name: str | None) -> Camera | None:
        """Without a name it takes the robot's one colour camera, and returns None if there is none."""
        if (name := name or self._only_camera()) is None:
            return None
        remedy = "start the camera's driver, or name its topic with `--camera ros2:TOPIC`"
        images, message = self.graph.listen("camera", name, IMAGES, remedy)
        try:
            shape = read_image(message).shape
        except ValueError as error:
            raise MissingError("camera", f"{images.topic}: {error}", remedy) from None
        info_topic = f"{_folder(images.topic)}/camera_info"
        info = self._calibration(info_topic)
        upright = self._place_camera(message.header.frame_id or (info.header.frame_id if info else ""))
        rectifier = None
        try:
            if info is None:
                raise ValueError("no calibration comes on it")
            is_rectified = "rect" in images.topic.removeprefix(_folder(images.topic))
            rectifier = Rectifier(Lens(info, shape, is_rectified=is_rectified), upright)
            across_deg, down_deg = (round(each, 3) for each in rectifier.fov_deg)
            self._fit("camera", {"horizontal_fov_deg": across_deg, "vertical_fov_deg": down_deg})
        except ValueError as error:
            self._fall_back_on_the_file(f"{info_topic}: {error}", "calibrate the camera")
        return Camera(self.graph.node, images, self.clock, rectifier)

    def _only_camera(self) -> str | None:
        if not (images := self.graph.discover(self.graph.colour_images, OPTIONAL_S)):
            detail = f"no colour image is published under {self.graph.namespace}/"
            if self._is_camera_described:
                raise MissingError("camera", detail, "start its driver, or give `--camera none`")
            remedy = "without one, the robot can only drive, and cannot avoid what is below its laser"
            self.notes.append(MissingError("camera", detail, remedy))
            return None
        published = self.graph.node.publishers()
        calibrated = [
            each
            for each in images
            if matching(published, f"{_folder(each.topic)}/camera_info", [messages.CAMERA_INFO])
        ]
        cameras = {_folder(each.topic): each.topic for each in reversed(calibrated or images)}
        if len(cameras) > 1:
            detail = f"there are several: {listed(list(cameras.values()))}"
            raise MissingError("camera", detail, "choose one with `--camera ros2:TOPIC`")
        return cameras.popitem()[1]

    def _calibration(self, topic: str) -> Message | None:
        """Most drivers send it with each image, and a few latch it once."""
        for is_latched in (False, True):
            heard = Input(self.graph.node, topic, messages.CAMERA_INFO, is_latched=is_latched)
            if info := self.graph.wait(heard.take, MESSAGE_S / 2):
                return info
        return None

    def _place_camera(self, frame: str) -> Matrix:
        """Return the turn that sets its images upright."""
        if (matrix := self.graph.mounting(frame, self.base_frame)) is None:
            self._fall_back_on_the_file(self._no_transform(frame), "publish one")
            return np.eye(3)
        mounting = camera_mounting(matrix)
        changes = {
            "fixed_tilt_deg": mounting.tilt_deg,
            "pan_offset_deg": mounting.pan_deg,
            "lens_height_m": mounting.height_m,
            "lens_behind_tips_m": round(self.settings.body.front_m - mounting.forward_m, 4),
        }
        self._fit("camera", changes)
        if abs(mounting.left_m) > _WIDEST_OFFSET_M:
            detail = f"it is {abs(mounting.left_m):.2f} m off the robot's centre line"
            self.notes.append(MissingError("camera", detail, "what it sees may be placed that far out"))
        return mounting.upright

    def _fall_back_on_the_file(self, detail: str, remedy: str) -> None:
        if not self._is_camera_described:
            raise MissingError("camera", detail, f"{remedy}, {_DESCRIBE}")
        self.notes.append(MissingError("camera", detail, "the robot file's values are used"))

    def _no_transform(self, frame: str) -> str:
        return f"no static transform joins its frame {frame[:80]!r} to {self.base_frame[:80]!r}"

    def _fit(self, part: str, changes: dict[str, Any]) -> None:
        data = self.settings.model_dump()
        try:
            self.settings = RobotSettings.model_validate(data | {part: (data[part] or {}) | changes})
        except ValidationError as error:
            first = error.errors()[0]
            detail = f"its transform makes {'.'.join(map(str, first['loc']))} {first['input']}"
            raise MissingError(part, detail, f"{first['msg'].lower()}: check how it is mounted") from None


def _has_beams(scans: Input) -> bool | None:
    scan = scans.take()
    return (scan is not None and read_beams(scan) is not None) or None


def _folder(image_topic: str) -> str:
    """Where image_transport puts a camera's topics."""
    return image_topic.removesuffix("/compressed").rpartition("/")[0]
