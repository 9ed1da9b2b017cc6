"""A session in Foxglove's standard schemas, for viewers that know nothing of this program.

The frames are `map`, `odom`, `base_link` and `camera`, which is optical: x right, y down and z ahead.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from typing import Any

import numpy as np
from foxglove_schemas_protobuf.CameraCalibration_pb2 import CameraCalibration
from foxglove_schemas_protobuf.CompressedImage_pb2 import CompressedImage
from foxglove_schemas_protobuf.FrameTransform_pb2 import FrameTransform
from foxglove_schemas_protobuf.FrameTransforms_pb2 import FrameTransforms
from foxglove_schemas_protobuf.LaserScan_pb2 import LaserScan
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from foxglove_schemas_protobuf.PoseInFrame_pb2 import PoseInFrame
from foxglove_schemas_protobuf.PosesInFrame_pb2 import PosesInFrame

from config.floor_map import Segment, outline, sides
from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView, Point, Pose
from config.mission import Mission
from config.occupancy import as_array
from drivers.source import Frame
from drivers.state import ORIGIN
from robot_app.control.cycle import Telemetry
from robot_app.session.log import format as fmt
from robot_app.session.log import scans
from robot_app.session.log.clouds import Colour, cloud, dotted, thinned

SCHEMAS: dict[str, Any] = {
    fmt.CAMERA: CompressedImage,
    fmt.POSE: PoseInFrame,
    fmt.SCAN: LaserScan,
    "/camera/calibration": CameraCalibration,
    "/tf": FrameTransforms,
    "/path": PosesInFrame,
    **dict.fromkeys(("/map", "/zones", "/litter", "/sonar", "/scan/points"), PointCloud),
}
ECHO_INTERVAL_S = 0.45  # so that every fifth cycle has one
MAP_INTERVAL_S = 10.0  # of a map that the robot is making

_WALL, _FORBIDDEN, _SONAR, _LASER = (170, 170, 170), (230, 60, 60), (240, 200, 60), (255, 120, 200)
_TYPE_COLOURS = ((60, 130, 255), (230, 140, 40), (70, 200, 110), (170, 110, 240), (60, 210, 220))
_OTHER_TYPE = (255, 255, 255)
_RING = 0.04 * np.exp(1j * np.linspace(0, math.tau, 12, endpoint=False)).view(np.float64).reshape(-1, 2)

Message = tuple[str, Any]  # a topic, and a message that has yet to get its time stamp


class Views:
    """Gives each cycle's messages. Those about things that stay as they are come once."""

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        types = sorted({name for zone in mission.zones.values() for name in zone.takes})
        self._colours: dict[str, Colour] = dict(zip(types, cycle(_TYPE_COLOURS)))
        self._litter: set[tuple[str, str, float, float]] = set()
        self._echoes: list[Point] = []
        self._walls: Sequence[Segment] | None = mission.floor_map.lines  # None once they are shown
        self._due_s: dict[str, float] = {}
        # These two are kept and only their numbers are changed, which is quicker than building them.
        self._pose = PoseInFrame(frame_id="map")
        self._tree = FrameTransforms(
            transforms=[
                FrameTransform(parent_frame_id=parent, child_frame_id=child)
                for parent, child in pairwise(("map", "odom", "base_link", "camera"))
            ]
        )
        self._links = [(link.translation, link.rotation) for link in self._tree.transforms]
        self._head_rad: Point | None = None

    def cycle(self, time_s: float, telemetry: Telemetry, output: fmt.Output) -> Iterator[Message]:
        if not self._due_s:
            yield from self._opening()
        pose, odometry = telemetry.pose, telemetry.odometry or telemetry.pose
        scans.set_pose(self._pose.pose, *pose)
        yield fmt.POSE, self._pose
        yield "/tf", self._transforms(pose, odometry, telemetry.head_rad)
        if telemetry.path is not None:
            yield "/path", _path(telemetry.path)
        if self._note_litter(output):
            marks = [(_RING + at, self._colour(kind)) for _, kind, *at in sorted(self._litter)]
            yield "/litter", cloud(marks)
        self._echoes += [(x, y) for _, x, y in telemetry.sonar]
        if scan := telemetry.scan:
            yield fmt.SCAN, scans.as_message(scan)
            if self._is_due("/scan/points", time_s, ECHO_INTERVAL_S):
                yield "/scan/points", cloud([(scans.points_on_map(scan, pose, odometry), _LASER)])
        if self._mission.robot.sonar_ring and self._is_due("/sonar", time_s, ECHO_INTERVAL_S):
            yield "/sonar", cloud([(self._echoes, _SONAR)])
            self._echoes = []
        self._walls = self._walls if telemetry.walls is None else telemetry.walls
        if self._walls is not None and (self._is_due("/map", time_s, MAP_INTERVAL_S) or output.ending):
            yield "/map", self._map(self._walls)
            self._walls = None

    def _is_due(self, topic: str, time_s: float, interval_s: float) -> bool:
        if time_s < self._due_s.get(topic, time_s):
            return False
        self._due_s[topic] = time_s + interval_s
        return True

    def _opening(self) -> Iterator[Message]:
        mission = self._mission
        zones = [
            (dotted(outline(zone.area)), self._colour(*zone.takes[:1])) for zone in mission.zones.values()
        ]
        yield "/zones", cloud(zones)
        if mission.has_camera:
            yield "/camera/calibration", _calibration(CameraView(mission.robot.camera))

    def _map(self, walls: Sequence[Segment]) -> PointCloud:
        floor_map = self._mission.floor_map
        solid = thinned(np.vstack([dotted(walls), as_array(floor_map.points, 2)]))
        fences = [
            *floor_map.forbidden_lines,
            *(side for area in floor_map.forbidden_areas for side in sides(area)),
        ]
        return cloud([(solid, _WALL), (dotted(fences), _FORBIDDEN)])

    def _transforms(self, pose: Pose, odometry: Pose, head_rad: Point) -> FrameTransforms:
        odom, base, (translation, rotation) = self._links
        _place(odom, pose.compose(odometry.step_to(ORIGIN)))
        _place(base, odometry)
        if head_rad == self._head_rad:
            return self._tree
        self._head_rad = pan_rad, tilt_rad = head_rad
        settings = self._mission.robot.camera
        translation.x, translation.z = settings.lens_forward_m, settings.lens_height_m
        # An optical frame that looks ahead is turned by -90 degrees about z, and then about x.
        about_z = cmath.exp(0.5j * (pan_rad + math.radians(settings.pan_offset_deg - 90)))
        about_x = cmath.exp(0.5j * (tilt_rad + math.radians(settings.tilt_offset_deg - 90)))
        rotation.x, rotation.y = about_z.real * about_x.imag, about_z.imag * about_x.imag
        rotation.z, rotation.w = about_z.imag * about_x.real, about_z.real * about_x.real
        return self._tree

    def _colour(self, litter_type: str = "") -> Colour:
        return self._colours.get(litter_type, _OTHER_TYPE)

    def _note_litter(self, output: fmt.Output) -> bool:
        """Whether the known litter has changed."""
        has_changed = False
        for asserted, fact, _ in output.facts:
            match fact:
                case ("litter", str(item), str(kind), float(x) | int(x), float(y) | int(y)):
                    (self._litter.add if asserted else self._litter.discard)((item, kind, x, y))
                    has_changed = True
        return has_changed


def picture(frame: Frame) -> CompressedImage:
    # A protobuf message keeps all the bytes that it has ever held, so this one is not reused.
    return CompressedImage(frame_id="camera", format="jpeg", data=frame.jpeg)


def stamped(message: Any, time_ns: int) -> bytes:
    seconds, nanos = divmod(time_ns, 10**9)
    for part in message.transforms if isinstance(message, FrameTransforms) else (message,):
        stamp = part.timestamp
        stamp.seconds, stamp.nanos = seconds, nanos
    encoded: bytes = message.SerializeToString()
    return encoded


def _place(link: tuple[Any, Any], pose: Pose) -> None:
    translation, rotation = link
    translation.x, translation.y, heading_rad = pose
    rotation.z, rotation.w = math.sin(heading_rad / 2), math.cos(heading_rad / 2)


def _calibration(view: CameraView) -> CameraCalibration:
    (across_px, down_px), column, row = view.focal_px, FRAME_WIDTH / 2, FRAME_HEIGHT / 2
    intrinsics = np.array([(across_px, 0, column), (0, down_px, row), (0, 0, 1)])
    return CameraCalibration(
        frame_id="camera",
        width=FRAME_WIDTH,
        height=FRAME_HEIGHT,
        distortion_model="plumb_bob",
        D=[0.0] * 5,
        K=intrinsics.ravel().tolist(),
        R=np.eye(3).ravel().tolist(),
        P=(intrinsics @ np.eye(3, 4)).ravel().tolist(),
    )


def _path(points: Sequence[Point]) -> PosesInFrame:
    message, heading_rad = PosesInFrame(frame_id="map"), 0.0
    for (x, y), (next_x, next_y) in pairwise([*points, *points[-1:]]):
        if (x, y) != (next_x, next_y):
            heading_rad = math.atan2(next_y - y, next_x - x)
        scans.set_pose(message.poses.add(), x, y, heading_rad)
    return message
