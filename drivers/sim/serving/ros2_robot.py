"""The simulated robot as a TurtleBot would show itself: speeds in; odometry, scans and images out."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from config.robot import RobotSettings
from drivers.ros2 import messages
from drivers.ros2.messages import Message, header, make
from drivers.ros2.node import Node
from drivers.sim.firmware.drive import Drive
from drivers.sim.serving.ros2_sensors import BASE_FRAME, ServedCamera, ServedLaser, is_due, transform_between
from drivers.sim.world import World

_TOP_M_S, _ACCELERATION_M_S2 = 0.7, 1.0
_TOP_RAD_S, _ACCELERATION_RAD_S2 = math.radians(180), math.radians(360)
_ODOMETRY_PERIOD_S, _BATTERY_PERIOD_S = 0.04, 1.0
_EMPTY_V, _FULL_V = 10.9, 12.6


class ServedRobot:
    """`settings` come from `as_ros2_robot`."""

    command_timeout_s = 0.5

    def __init__(self, node: Node, world: World, settings: RobotSettings, namespace: str = "") -> None:
        assert settings.laser is not None
        self._world, self._commanded_s = world, -math.inf
        self._drive = drive = Drive(world.encoder_track_m(), world.wheel_travel_m())
        drive.forward.max_speed, drive.turn.max_speed = _TOP_M_S, _TOP_RAD_S
        drive.forward.acceleration = drive.forward.deceleration = _ACCELERATION_M_S2
        drive.turn.acceleration = drive.turn.deceleration = _ACCELERATION_RAD_S2
        self._commands = {kind: node.subscribe(f"{namespace}/cmd_vel", kind) for kind in messages.COMMANDS}
        self._odometry = node.advertise(f"{namespace}/odom", messages.ODOMETRY)
        self._transforms = node.advertise(f"{namespace}/tf", messages.TRANSFORMS)
        self._battery = node.advertise(f"{namespace}/battery_state", messages.BATTERY)
        self._camera = ServedCamera(node, world, settings.camera, f"{namespace}/camera")
        self._laser = ServedLaser(node, world, settings.laser, f"{namespace}/scan", [self._camera.transform])

    def step(self, stamp_s: float) -> None:
        """Run for `STEP_S`, and publish what is then due under that stamp."""
        world, drive = self._world, self._drive
        self._obey()
        is_halted = world.time_s - self._commanded_s > self.command_timeout_s
        world.advance(*drive.wheel_speeds_m_s(is_halted), 0, 0)
        drive.count(world.wheel_travel_m())
        if is_due(world, _ODOMETRY_PERIOD_S):
            self._publish_odometry(stamp_s)
        self._laser.after_step(stamp_s)
        self._camera.after_step(stamp_s)
        if is_due(world, _BATTERY_PERIOD_S):
            self._battery.publish(messages.encode(self._battery_state(stamp_s)))

    def _obey(self) -> None:
        for kind, subscription in self._commands.items():
            for data in subscription.take():
                if message := messages.decode(data, kind):
                    twist = message if kind == messages.TWIST else message.twist
                    is_usable = math.isfinite(twist.linear.x + twist.angular.z)
                    self._drive.forward.run_at(twist.linear.x if is_usable else 0.0)
                    self._drive.turn.run_at(twist.angular.z if is_usable else 0.0)
                    self._commanded_s = self._world.time_s

    def _publish_odometry(self, stamp_s: float) -> None:
        drive, unknown = self._drive, np.zeros(36)
        turn = Rotation.from_rotvec([0.0, 0.0, drive.heading_rad])
        moved = transform_between(stamp_s, "odom", BASE_FRAME, (drive.x, drive.y, 0.0), turn)
        position = make("geometry_msgs/msg/Point", drive.x, drive.y, 0.0)
        pose = make("geometry_msgs/msg/Pose", position, moved.transform.rotation)
        twist = messages.twist(drive.forward.measured_speed, drive.turn.measured_speed)
        odometry = make(
            messages.ODOMETRY,
            header=moved.header,
            child_frame_id=BASE_FRAME,
            pose=make("geometry_msgs/msg/PoseWithCovariance", pose, unknown),
            twist=make("geometry_msgs/msg/TwistWithCovariance", twist, unknown),
        )
        self._odometry.publish(messages.encode(odometry))
        self._transforms.publish(messages.encode(make(messages.TRANSFORMS, [moved])))

    def _battery_state(self, stamp_s: float) -> Message:
        volts = self._world.battery_v()
        return make(
            messages.BATTERY,
            header=header(stamp_s, BASE_FRAME),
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
