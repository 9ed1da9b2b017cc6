"""Writes sweeps as CARMEN and ROS would have recorded them."""

from functools import cache

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from config.geometry import Pose


def carmen(sweeps, kind="FLASER"):
    lines = ["# CARMEN Logfile", "PARAM robot_width 0.4 nohost 0"]
    for time_s, odometry, scan in sweeps:
        ranges = [len(scan.ranges_m), *scan.ranges_m.clip(0, 81.9).round(2)]
        poses, end = np.round([*odometry.compose(scan.fired_from), *odometry], 5), [time_s, "nohost", 0]
        first, step = scan.bearings_rad[0], np.diff(scan.bearings_rad)[0]
        fan = [0, first, -2 * first, step, 80, 0.01, 0]
        words = {
            "FLASER": [*ranges, *poses],
            "ROBOTLASER1": [*fan, *ranges, 0, *poses, 0, 0, 0.5, 0.3, 1e6],
            "RAWLASER1": [*fan, *ranges, 0],
        }[kind]
        lines += [
            " ".join(map(str, each)) for each in (["ODOM", *odometry, 0, 0, 0, *end], [kind, *words, *end])
        ]
    return "\n".join(lines) + "\n"


@cache
def _types(is_ros1):
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    store.register(
        get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
    )
    return store


class Bag:
    """`storage` is `ros1`, `MCAP` or `SQLITE3`."""

    def __init__(self, path, storage):
        self._is_ros1, self._connections = storage == "ros1", {}
        self._store = _types(self._is_ros1)
        self._writer = (
            rosbag1.Writer(path)
            if self._is_ros1
            else rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        )

    def __enter__(self):
        self._writer.open()
        return self

    def __exit__(self, *_):
        self._writer.close()

    def transform(self, topic, time_s, parent, child, pose, roll_deg=0, pitch_deg=0):
        shift = self._make("geometry_msgs/Vector3", *pose[:2], 0.2)
        transform = self._make("geometry_msgs/Transform", shift, self._turn(pose, roll_deg, pitch_deg))
        stamped = self._make("geometry_msgs/TransformStamped", self._header(time_s, parent), child, transform)
        self._write(topic, time_s, self._make("tf2_msgs/TFMessage", [stamped]))

    def odometry(self, time_s, pose, clock_error_s=0):
        still, unknown = self._make("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
        where = self._make(
            "geometry_msgs/Pose", self._make("geometry_msgs/Point", *pose[:2], 0), self._turn(pose)
        )
        message = self._make(
            "nav_msgs/Odometry",
            self._header(time_s + clock_error_s, "odom"),
            "base_link",
            self._make("geometry_msgs/PoseWithCovariance", where, unknown),
            self._make(
                "geometry_msgs/TwistWithCovariance", self._make("geometry_msgs/Twist", still, still), unknown
            ),
        )
        self._write("/odom", time_s, message)

    def scan(self, topic, time_s, frame, scan):
        bearings, ranges = scan.bearings_rad, scan.ranges_m.astype(np.float32)
        fan = bearings[0], bearings[-1], bearings[1] - bearings[0], 0.0, 0.1, 0.05, scan.reach_m
        message = self._make("sensor_msgs/LaserScan", self._header(time_s, frame), *fan, ranges, ranges[:0])
        self._write(topic, time_s, message)

    def _make(self, kind, *values):
        return self._store.types[kind.replace("/", "/msg/")](*values)

    def _turn(self, pose: Pose, roll_deg=0, pitch_deg=0):
        angles = np.radians([roll_deg, pitch_deg]).tolist()
        return self._make(
            "geometry_msgs/Quaternion", *Rotation.from_euler("xyz", [*angles, pose[2]]).as_quat()
        )

    def _header(self, time_s, frame):
        stamp = self._make("builtin_interfaces/Time", *divmod(round(time_s * 1e9), 10**9))
        return self._make("std_msgs/Header", *[0] * self._is_ros1, stamp, frame)

    def _write(self, topic, time_s, message):
        kind, store = message.__msgtype__, self._store
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=store)
        data = (store.serialize_ros1 if self._is_ros1 else store.serialize_cdr)(message, kind)
        self._writer.write(self._connections[topic], round(time_s * 1e9), data)
