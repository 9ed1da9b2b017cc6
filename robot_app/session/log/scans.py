"""A laser's scan as a `foxglove.LaserScan`, and back."""

import math

import numpy as np
from foxglove_schemas_protobuf.LaserScan_pb2 import LaserScan
from foxglove_schemas_protobuf.Pose_pb2 import Pose as PoseMessage
from numpy.typing import NDArray

from config.geometry import Pose
from drivers.base import Scan


def set_pose(message: PoseMessage, x: float, y: float, heading_rad: float) -> None:
    position, orientation = message.position, message.orientation
    position.x, position.y = x, y
    orientation.z, orientation.w = math.sin(heading_rad / 2), math.cos(heading_rad / 2)


def as_message(scan: Scan) -> LaserScan:
    """The beams must be evenly spaced, as those of every laser are. The schema has no place for the reach."""
    first_rad, last_rad = scan.bearings_rad[[0, -1]].tolist()
    message = LaserScan(
        frame_id="odom", start_angle=first_rad, end_angle=last_rad, ranges=scan.ranges_m.tolist()
    )
    set_pose(message.pose, *scan.fired_from)
    return message


def from_message(data: bytes, reach_m: float) -> Scan:
    message = LaserScan.FromString(data)
    position, orientation = message.pose.position, message.pose.orientation
    fired_from = Pose(position.x, position.y, 2 * math.atan2(orientation.z, orientation.w))
    bearings_rad = np.linspace(message.start_angle, message.end_angle, len(message.ranges))
    return Scan(fired_from, bearings_rad, np.array(message.ranges), reach_m)


def points_on_map(scan: Scan, pose: Pose, odometry: Pose) -> NDArray[np.float64]:
    """Where the beams ended, given the robot's pose on the map and in the odometry's frame."""
    x, y, heading_rad = pose.compose(odometry.step_to(scan.fired_from))
    answered = np.isfinite(scan.ranges_m)
    ends = complex(x, y) + scan.ranges_m[answered] * np.exp(1j * (heading_rad + scan.bearings_rad[answered]))
    return np.column_stack([ends.real, ends.imag])
