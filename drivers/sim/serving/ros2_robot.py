"""The simulated robot as a TurtleBot would show itself: speeds in; odometry, scans and images out."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, CameraView
from config.robot import LaserSettings, RobotSettings
from drivers.jpeg import encode_jpeg
from drivers.ros2 import messages
from drivers.ros2.messages import Message, header, make, vector
from drivers.ros2.node import Node
from drivers.sim.body import STEP_S
from drivers.sim.firmware.drive import Drive
from drivers.sim.world import World

COMMAND_TIMEOUT_S = 0.5
_TOP_M_S, _ACCELERATION_M_S2 = 0.7, 1.0
_TOP_RAD_S, _ACCELERATION_RAD_S2 = math.radians(180), math.radians(360)
_ODOMETRY_STEPS, _SENSOR_STEPS, _BATTERY_STEPS = 2, 5, 50
_BEARINGS_RAD = np.radians(np.arange(-180.0, 180.0))
_NEAREST_M, _FURTHEST_M, _LASER_HEIGHT_M = 0.12, 12.0, 0.3
_EMPTY_V, _FULL_V = 10.9, 12.6
_BASE_FRAME, _LASER_FRAME, _CAMERA_FRAME = "base_link", "base_scan", "camera_optical_frame"


class ServedLaser:
    """It publishes its configured mounting, which the truth may differ from, and those of `others`."""

    def __init__(
        self, node: Node, world: World, settings: LaserSettings, topic: str, others: Sequence[Message] = ()
    ) -> None:
        self._world, self._publisher = world, node.advertise(topic, messages.SCAN)
        x, y, heading_deg = settings.at
        turn = Rotation.from_euler("z", heading_deg, degrees=True)
        own = _transform(0.0, _BASE_FRAME, _LASER_FRAME, (x, y, _LASER_HEIGHT_M), turn)
        namespace = topic.rpartition("/")[0]
        self._mountings = node.advertise(f"{namespace}/tf_static", messages.TRANSFORMS, is_latched=True)
        self._mountings.publish(messages.encode(make(messages.TRANSFORMS, [own, *others])))

    def after_step(self, stamp_s: float) -> None:
        if round(self._world.time_s / STEP_S) % _SENSOR_STEPS == 0:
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
            scan_time=_SENSOR_STEPS * STEP_S,
            range_min=_NEAREST_M,
            range_max=_FURTHEST_M,
            ranges=ranges_m,
            intensities=ranges_m[:0],
        )


class ServedRobot:
    """`settings` come from `as_ros2_robot`."""

    def __init__(self, node: Node, world: World, settings: RobotSettings, namespace: str = "") -> None:
        assert settings.laser is not None
        self.command_timeout_s = COMMAND_TIMEOUT_S
        self._world, self._view = (
            world,
            CameraView(settings.camera, 0.0, math.radians(settings.camera.fixed_tilt_deg)),
        )
        self._drive = drive = Drive(world.encoder_track_m(), world.wheel_travel_m())
        drive.forward.max_speed, drive.turn.max_speed = _TOP_M_S, _TOP_RAD_S
        drive.forward.acceleration = drive.forward.deceleration = _ACCELERATION_M_S2
        drive.turn.acceleration = drive.turn.deceleration = _ACCELERATION_RAD_S2
        self._commanded_s = -math.inf
        self._commands = {
            kind: node.subscribe(f"{namespace}/cmd_vel", kind)
            for kind in (messages.TWIST, messages.TWIST_STAMPED)
        }
        self._publishers = {
            name: node.advertise(f"{namespace}/{name}", kind)
            for name, kind in (
                ("odom", messages.ODOMETRY),
                ("tf", messages.TRANSFORMS),
                ("battery_state", messages.BATTERY),
                ("camera/image_raw", messages.IMAGE),
                ("camera/image_raw/compressed", messages.COMPRESSED_IMAGE),
                ("camera/camera_info", messages.CAMERA_INFO),
            )
        }
        self._laser = ServedLaser(
            node, world, settings.laser, f"{namespace}/scan", [self._camera_transform()]
        )

    def step(self, stamp_s: float) -> None:
        """Run for `STEP_S`, and publish what is then due under that stamp."""
        world, drive = self._world, self._drive
        self._obey()
        world.advance(
            *drive.wheel_speeds_m_s(world.time_s - self._commanded_s > self.command_timeout_s), 0, 0
        )
        drive.count(world.wheel_travel_m())
        steps = round(world.time_s / STEP_S)
        if steps % _ODOMETRY_STEPS == 0:
            self._publish_odometry(stamp_s)
        self._laser.after_step(stamp_s)
        if steps % _SENSOR_STEPS == 0:
            self._publish_picture(stamp_s)
        if steps % _BATTERY_STEPS == 0:
            self._publish("battery_state", lambda: self._battery(stamp_s))

    def _obey(self) -> None:
        for kind, subscription in self._commands.items():
            for data in subscription.take():
                if message := messages.decode(data, kind):
                    twist = message if kind == messages.TWIST else message.twist
                    is_usable = math.isfinite(twist.linear.x + twist.angular.z)
                    self._drive.forward.run_at(twist.linear.x if is_usable else 0.0)
                    self._drive.turn.run_at(twist.angular.z if is_usable else 0.0)
                    self._commanded_s = self._world.time_s

    def _publish(self, name: str, compose: Callable[[], Message]) -> None:
        if (publisher := self._publishers[name]).is_heard:
            publisher.publish(messages.encode(compose()))

    def _publish_odometry(self, stamp_s: float) -> None:
        drive, unknown = self._drive, np.zeros(36)
        turn = Rotation.from_rotvec([0.0, 0.0, drive.heading_rad])
        moved = _transform(stamp_s, "odom", _BASE_FRAME, (drive.x, drive.y, 0.0), turn)
        position = make("geometry_msgs/msg/Point", drive.x, drive.y, 0.0)
        pose = make("geometry_msgs/msg/Pose", position, moved.transform.rotation)
        twist = messages.twist(drive.forward.measured_speed, drive.turn.measured_speed)
        odometry = make(
            messages.ODOMETRY,
            header=moved.header,
            child_frame_id=_BASE_FRAME,
            pose=make("geometry_msgs/msg/PoseWithCovariance", pose, unknown),
            twist=make("geometry_msgs/msg/TwistWithCovariance", twist, unknown),
        )
        self._publish("odom", lambda: odometry)
        self._publish("tf", lambda: make(messages.TRANSFORMS, [moved]))

    def _publish_picture(self, stamp_s: float) -> None:
        stamped, raw, compressed = (
            header(stamp_s, _CAMERA_FRAME),
            "camera/image_raw",
            "camera/image_raw/compressed",
        )
        self._publish("camera/camera_info", lambda: self._calibration(stamped))
        if self._publishers[raw].is_heard or self._publishers[compressed].is_heard:
            image = self._world.photograph()
            layout = FRAME_HEIGHT, FRAME_WIDTH, "rgb8", 0, 3 * FRAME_WIDTH
            self._publish(raw, lambda: make(messages.IMAGE, stamped, *layout, image[..., ::-1].ravel()))
            self._publish(
                compressed,
                lambda: make(
                    messages.COMPRESSED_IMAGE,
                    stamped,
                    "rgb8; jpeg compressed bgr8",
                    np.frombuffer(encode_jpeg(image), np.uint8),
                ),
            )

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

    def _camera_transform(self) -> Message:
        camera = self._view.camera
        untrimmed = CameraView(camera.model_copy(update={"tilt_offset_deg": 0.0}), 0.0, self._view.tilt_rad)
        turn = Rotation.from_matrix(np.transpose(untrimmed.axes))
        return _transform(
            0.0, _BASE_FRAME, _CAMERA_FRAME, (camera.lens_forward_m, 0.0, camera.lens_height_m), turn
        )

    def _battery(self, stamp_s: float) -> Message:
        volts = self._world.battery_v()
        return make(
            messages.BATTERY,
            header=header(stamp_s, _BASE_FRAME),
            voltage=volts,
            **dict.fromkeys(("temperature", "current", "charge", "capacity", "design_capacity"), math.nan),
            percentage=min(max((volts - _EMPTY_V) / (_FULL_V - _EMPTY_V), 0.01), 1.0),
            power_supply_status=messages.CHARGING if self._world.is_charging() else messages.DISCHARGING,
            power_supply_health=0,
            power_supply_technology=0,
            present=True,
            cell_voltage=np.zeros(0, np.float32),
            cell_temperature=np.zeros(0, np.float32),
            location="",
            serial_number="",
        )


def _transform(
    stamp_s: float, parent: str, child: str, shift_m: tuple[float, float, float], turn: Rotation
) -> Message:
    rotation = make("geometry_msgs/msg/Quaternion", *turn.as_quat())
    transform = make("geometry_msgs/msg/Transform", vector(*shift_m), rotation)
    return make("geometry_msgs/msg/TransformStamped", header(stamp_s, parent), child, transform)
