"""ROS 1 and 2 bags: a `LaserScan` topic, odometry from a topic or from `/tf`, and the laser's transform."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from config.errors import InputError
from config.geometry import Pose, wrap_angle
from drivers.base import Scan
from drivers.ros2.messages import ODOMETRY, SCAN, TRANSFORMS, Message, heading_rad, stamp_s
from drivers.ros2.mountings import LaserMounting, laser_mounting
from drivers.ros2.scans import MOST_BEAMS, deskew, read_beams, sweep_s
from drivers.ros2.transforms import TransformTree
from drivers.state import ORIGIN
from robot_app.mapping.recording import MOST_SCANS, Recording, Sweep, refuse_over

MOST_POSES = 10_000_000  # messages of odometry and transforms
_MOTION = (ODOMETRY, TRANSFORMS, "tf/msg/tfMessage")
_BASE_FRAMES = ("base_footprint", "base_link")
_UNKNOWN_MOUNT = LaserMounting(ORIGIN)
_MENDERS = {".bag": "`rosbag reindex`", ".mcap": "`mcap recover`", ".db3": "sqlite3's `.recover`"}
_SAME_CLOCK_S = 2.0  # between the delays with which the scans and the odometry were recorded


class _Track:
    """The odometry from one source."""

    def __init__(self, base_frame: str) -> None:
        self.base_frame = base_frame
        self.rows: list[tuple[float, ...]] = []  # when it was recorded, its stamp, and the pose

    def add(self, recorded_s: float, message: Message, at: Message, turn: Message) -> None:
        if abs(at.x) + abs(at.y) + abs(turned_rad := heading_rad(turn)) < 1e9:
            self.rows.append((recorded_s, stamp_s(message), at.x, at.y, turned_rad))

    def timed_like(self, scans_delay_s: float) -> tuple[Callable[[float], Pose], bool]:
        """The pose by the time, and whether that is a stamp. Two computers' clocks may disagree."""
        rows = np.array(self.rows)
        by_stamp = bool(abs(np.median(rows[:, 0] - rows[:, 1]) - scans_delay_s) < _SAME_CLOCK_S)
        rows = rows[np.argsort(rows[:, int(by_stamp)], kind="stable")]
        times_s = rows[:, int(by_stamp)].copy()
        parts = rows[:, 2].copy(), rows[:, 3].copy(), np.unwrap(rows[:, 4])

        def pose_at(time_s: float) -> Pose:
            x, y, turned_rad = (float(np.interp(time_s, times_s, part)) for part in parts)
            return Pose(x, y, wrap_angle(turned_rad))

        return pose_at, by_stamp


def read_bag(path: Path, name: str, laser: str | None) -> Recording:
    """`name` is the file's in messages. `laser` is a topic, or None for the best level laser."""
    with _opened(path, name) as bag:
        topics = sorted({each.topic for each in bag.connections if each.msgtype == SCAN})
        firsts = {topic: first for topic in topics if (first := next(_messages(bag, [topic]), None))}
        _check_lasers(bag, name, firsts, laser)
        tree, track = _read_motion(bag, name)
        counts = {topic: bag.topics[topic].msgcount for topic in firsts}

    def mount_of(scan: Message) -> LaserMounting | None:
        return _mounting(tree, scan.header.frame_id, [track.base_frame] if track else [])

    mounts = {topic: mount_of(scan) for topic, (_, _, scan) in firsts.items()}
    topic, notes = _choose_laser(name, mounts, counts, laser)
    _, recorded_s, first = firsts[topic]
    refuse_over(name, len(first.ranges), MOST_BEAMS, "beams in a scan")
    pose_at, by_stamp = track.timed_like(recorded_s - stamp_s(first)) if track else (None, True)
    if not by_stamp:
        notes.append(
            "The scans' and the odometry's clocks differ, so they were paired by when they were recorded."
        )

    def sweeps() -> Iterator[Sweep]:
        frames: dict[str, LaserMounting] = {}  # some robots put two lasers on one topic
        with _opened(path, name) as bag:
            for _, recorded_s, message in _messages(bag, [topic]):
                if (frame := message.header.frame_id) not in frames:
                    frames[frame] = mount_of(message) or _UNKNOWN_MOUNT
                if frames[frame].is_level:
                    yield _sweep(
                        message, frames[frame], pose_at, stamp_s(message) if by_stamp else recorded_s
                    )

    return Recording(sweeps, notes, is_mounting_known=mounts[topic] is not None)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[AnyReader]:
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            yield bag
    except (InputError, PermissionError):
        raise
    except Exception as error:  # on a damaged file, rosbags lets out the errors of all that it calls
        mend = _MENDERS.get(path.suffix, "`ros2 bag reindex` or `mcap recover`")
        cause = str(error).replace(str(path), name)[:200] or type(error).__name__
        raise InputError(f"{name}: the bag is cut off or damaged ({cause}); {mend} may mend it") from None


def _messages(bag: AnyReader, topics: Collection[str]) -> Iterator[tuple[str, float, Message]]:
    if connections := [each for each in bag.connections if each.topic in topics]:
        for connection, recorded_ns, data in bag.messages(connections):
            yield connection.topic, recorded_ns / 1e9, bag.deserialize(data, connection.msgtype)


def _check_lasers(bag: AnyReader, name: str, lasers: Collection[str], laser: str | None) -> None:
    if not lasers:
        topics = ", ".join(sorted(bag.topics)[:20]) or "none"
        raise InputError(f"{name}: it has no laser scans (sensor_msgs/LaserScan); its topics are {topics}")
    if laser and laser.lstrip("/") not in [each.lstrip("/") for each in lasers]:
        raise InputError(f"{name}: it has no scans on {laser}; its lasers are {', '.join(lasers)}")
    refuse_over(name, max(bag.topics[each].msgcount for each in lasers), MOST_SCANS, "scans")


def _read_motion(bag: AnyReader, name: str) -> tuple[TransformTree, _Track | None]:
    """The transforms that hold still, and the best odometry."""
    tree, known = TransformTree(), set()
    sources: dict[tuple[bool, str, str], _Track] = {}
    topics = {each.topic for each in bag.connections if each.msgtype in _MOTION}
    refuse_over(name, sum(bag.topics[each].msgcount for each in topics), MOST_POSES, "poses and transforms")
    for topic, recorded_s, message in _messages(bag, topics):
        if not hasattr(message, "transforms"):
            track = sources.setdefault((False, topic, ""), _Track(message.child_frame_id))
            track.add(recorded_s, message, message.pose.pose.position, message.pose.pose.orientation)
            continue
        for each in message.transforms:
            parent, child = each.header.frame_id, each.child_frame_id
            if "odom" in parent.casefold() and not topic.endswith("_static"):
                track = sources.setdefault((True, parent, child), _Track(child))
                track.add(recorded_s, each, each.transform.translation, each.transform.rotation)
            elif child not in known and "odom" not in child.casefold():
                known.add(child)
                tree.add([each])
    usable = [source for source, track in sources.items() if len({row[2:] for row in track.rows}) > 1]
    best = min(
        usable,
        key=lambda source: (not source[1].endswith("odom"), source[0], len(source[1]), source),
        default=None,
    )
    return tree, best and sources[best]


def _mounting(tree: TransformTree, frame: str, base_frames: list[str]) -> LaserMounting | None:
    matrices = (tree.find(frame, base_frame) for base_frame in (*base_frames, *_BASE_FRAMES))
    return next((laser_mounting(matrix) for matrix in matrices if matrix is not None), None)


def _choose_laser(
    name: str, mounts: dict[str, LaserMounting | None], counts: dict[str, int], laser: str | None
) -> tuple[str, list[str]]:
    """Of the level ones, one whose mounting is known comes first, and then the one with the most scans."""
    allowed = [topic for topic in mounts if not laser or topic.lstrip("/") == laser.lstrip("/")]

    def rank(topic: str) -> tuple[bool, bool, bool, int]:
        is_level = (mounts[topic] or _UNKNOWN_MOUNT).is_level
        return not is_level, not mounts[topic], topic != "/scan", -counts[topic]

    topic = min(allowed, key=rank)
    if (mount := mounts[topic]) and not mount.is_level:
        cause = f"is tilted by {mount.tilt_deg:.0f} degrees, and a map needs a level laser"
        raise InputError(f"{name}: {topic} {cause}")
    several = f"It has several lasers: {', '.join(allowed)}. {topic} was used; `--laser TOPIC` takes another."
    return topic, [several] * (len(allowed) > 1)


def _sweep(
    message: Message, mount: LaserMounting, pose_at: Callable[[float], Pose] | None, time_s: float
) -> Sweep:
    """The stamp is that of the first beam, so the others are moved to where they would be seen from then."""
    bearings_rad, ranges_m = read_beams(message) or (np.zeros(0), np.zeros(0))
    bearings_rad = -bearings_rad if mount.is_upside_down else bearings_rad
    odometry = pose_at and pose_at(time_s)
    if pose_at and odometry and (seconds := sweep_s(message)):
        moved = odometry.compose(mount.pose).step_to(pose_at(time_s + seconds).compose(mount.pose))
        bearings_rad, moved_m = deskew(bearings_rad, ranges_m, moved, np.linspace(0, 1, len(ranges_m)))
        ranges_m = np.where(np.isnan(ranges_m), math.nan, moved_m)
    return Sweep(
        stamp_s(message), odometry, Scan(mount.pose, bearings_rad, ranges_m, float(message.range_max))
    )
