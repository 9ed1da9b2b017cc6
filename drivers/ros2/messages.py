"""ROS 2's standard messages, to and from the CDR bytes that travel and are logged."""

import math
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

# These have been the same on the wire since Foxy.
TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
ODOMETRY, TRANSFORMS = "nav_msgs/msg/Odometry", "tf2_msgs/msg/TFMessage"
SCAN, BATTERY = "sensor_msgs/msg/LaserScan", "sensor_msgs/msg/BatteryState"
IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
COMMANDS, IMAGES = (TWIST, TWIST_STAMPED), (COMPRESSED_IMAGE, IMAGE)
CHARGING, DISCHARGING = 1, 2  # a battery's `power_supply_status`
TYPES = get_typestore(Stores.ROS2_JAZZY)

Message = Any  # rosbags makes the classes as it runs


def make(kind: str, *values: Any, **fields: Any) -> Message:
    return TYPES.types[kind](*values, **fields)


def encode(message: Message) -> bytes:
    return bytes(TYPES.serialize_cdr(message, message.__msgtype__, little_endian=True))


def decode(data: bytes, kind: str) -> Message | None:
    """Return None for bytes that are no such message."""
    try:
        return TYPES.deserialize_cdr(data, kind)
    except SerdeError:
        return None


def header(time_s: float, frame: str) -> Message:
    stamp = make("builtin_interfaces/msg/Time", *divmod(round(time_s * 1e9), 10**9))
    return make("std_msgs/msg/Header", stamp, frame)


def stamp_s(message: Message) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def vector(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Message:
    return make("geometry_msgs/msg/Vector3", x, y, z)


def twist(speed_m_s: float, turn_rad_s: float) -> Message:
    return make(TWIST, vector(x=speed_m_s), vector(z=turn_rad_s))


def as_command(twist_data: bytes, kind: str, time_s: float = 0.0, frame: str = "") -> bytes:
    """An encoded `Twist`, as that kind of message. ROS's controllers take a stamp of 0 to mean now."""
    if kind == TWIST:
        return twist_data
    return encode(make(TWIST_STAMPED, header(time_s, frame), decode(twist_data, TWIST)))


def heading_rad(quaternion: Message) -> float:
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


STOP = encode(twist(0.0, 0.0))
