"""The simulated laser and camera as ROS 2 topics."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView
from config.robot import CameraSettings, LaserSettings
from drivers.jpeg import encode_jpeg
from drivers.ros2 import messages
from drivers.ros2.messages import Message, header, make, vector
from drivers.ros2.node import Node
from drivers.sim.body import STEP_S
from drivers.sim.world import World

BASE_FRAME, _LASER_FRAME, _CAMERA_FRAME = "base_link", "base_scan", "camera_optical_frame"
_PERIOD_S = 0.1
_BEARINGS_RAD = np.radians(np.arange(-180.0, 180.0))
_NEAREST_M, _FURTHEST_M, _LASER_HEIGHT_M = 0.12, 12.0, 0.3


def is_due(world: World, period_s: float) -> bool:
    return round(world.time_s / STEP_S) % round(period_s / STEP_S) == 0


def transform_between(
    stamp_s: float, parent: str, child: str, shift_m: tuple[float, float, float], turn: Rotation
) -> Message:
    rotation = make("geometry_msgs/msg/Quaternion", *turn.as_quat())
    transform = make("geometry_msgs/msg/Transform", vector(*shift_m), rotation)
    return make("geometry_msgs/msg/TransformStamped", header(stamp_s, parent), child, transform)


class ServedLaser:
    """It publishes its configured mounting, which the truth may differ from, and those of `others`."""

    def __init__(
        self, node: Node, world: World, settings: LaserSettings, topic: str, others: Sequence[Message] = ()
    ) -> None:
        self._world, self._publisher = world, node.advertise(topic, messages.SCAN)
        x, y, heading_deg = settings.at
        turn = Rotation.from_euler("z", heading_deg, degrees=True)
        own = transform_between(0.0, BASE_FRAME, _LASER_FRAME, (x, y, _LASER_HEIGHT_M), turn)
        namespace = topic.rpartition("/")[0]
        self._mountings = node.advertise(f"{namespace}/tf_static", messages.TRANSFORMS, is_latched=True)
        self._mountings.publish(messages.encode(make(messages.TRANSFORMS, [own, *others])))

    def after_step(self, stamp_s: float) -> None:
        if is_due(self._world, _PERIOD_S):
            self._publisher.publish(messages.encode(self._scan(stamp_s)))

    def _scan(self, stamp_s: float) -> Message:
        ranges_m = self._world.scan(_BEARINGS_RAD).astype(np.float32)
        ranges_m[ranges_m > _FURTHEST_M], ranges_m[ranges_m < _NEAREST_M] = math.inf, -math.inf
        return make(
            messages.SCAN,
            header=header(stamp_s, _LASER_FRAME),
            angle_min=_BEARINGS_RAD[0],
            angle_max=_BEARINGS_RAD[-1],
            angle_increment=math.tau / len(_BEARINGS_RAD),
            time_increment=0.0,
            scan_time=_PERIOD_S,
            range_min=_NEAREST_M,
            range_max=_FURTHEST_M,
            ranges=ranges_m,
            intensities=ranges_m[:0],
        )


class ServedCamera:
    """It renders only for a subscriber. Its transform leaves out the tilt offset, which a client adds."""

    def __init__(self, node: Node, world: World, settings: CameraSettings, folder: str) -> None:
        self._world = world
        self._raw = node.advertise(f"{folder}/image_raw", messages.IMAGE)
        self._compressed = node.advertise(f"{folder}/image_raw/compressed", messages.COMPRESSED_IMAGE)
        self._info = node.advertise(f"{folder}/camera_info", messages.CAMERA_INFO)
        self._view = CameraView(
            settings, 0.0, math.radians(settings.fixed_tilt_deg - settings.tilt_offset_deg)
        )
        at_m = settings.lens_forward_m, 0.0, settings.lens_height_m
        turn = Rotation.from_matrix(np.transpose(self._view.axes))
        self.transform = transform_between(0.0, BASE_FRAME, _CAMERA_FRAME, at_m, turn)

    def after_step(self, stamp_s: float) -> None:
        if not is_due(self._world, _PERIOD_S):
            return
        stamped = header(stamp_s, _CAMERA_FRAME)
        self._info.publish(messages.encode(self._calibration(stamped)))
        if self._raw.is_heard or self._compressed.is_heard:
            image, layout = self._world.photograph(), (FRAME_HEIGHT, FRAME_WIDTH, "rgb8", 0, 3 * FRAME_WIDTH)
            self._raw.publish(
                messages.encode(make(messages.IMAGE, stamped, *layout, image[..., ::-1].ravel()))
            )
            jpeg = np.frombuffer(encode_jpeg(image), np.uint8)
            compressed = make(messages.COMPRESSED_IMAGE, stamped, "rgb8; jpeg compressed bgr8", jpeg)
            self._compressed.publish(messages.encode(compressed))

    def _calibration(self, stamped: Message) -> Message:
        across, down = self._view.focal_px
        matrix = np.array([(across, 0, (FRAME_WIDTH - 1) / 2), (0, down, (FRAME_HEIGHT - 1) / 2), (0, 0, 1)])
        return make(
            messages.CAMERA_INFO,
            header=stamped,
            height=FRAME_HEIGHT,
            width=FRAME_WIDTH,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([matrix, np.zeros(3)]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=make("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        )
