"""What a viewer that knows only Foxglove's schemas finds in a log."""

import math
import time
from collections import defaultdict

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory
from scipy.spatial.transform import Rotation

from config.geometry import CameraView, Pose
from config.robot import CameraSettings
from robot_app.session.log.reader import LogReader
from robot_app.session.log.views import SCHEMAS


@pytest.fixture(scope="module")
def topics(chore_folder):
    found = defaultdict(list)
    with (chore_folder / "a.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, record, message in reader.iter_decoded_messages(topics=list(SCHEMAS)):
            found[channel.topic].append((record, message))
    return found


def spots(cloud):
    return np.frombuffer(cloud.data, "<f4").reshape(-1, cloud.point_stride // 4)[:, :2]


def off_the_walls_m(points):
    return np.abs(np.hstack([points, np.subtract(points, (4, 3))])).min(axis=1)


def test_every_topic_is_there_at_wall_clock_times(topics):
    assert topics.keys() == SCHEMAS.keys()
    record, pose = topics["/pose"][-1]
    assert pose.timestamp.ToNanoseconds() == record.log_time == pytest.approx(time.time_ns(), abs=3600e9)


def test_the_clouds_lie_where_their_things_are(topics):
    assert off_the_walls_m(spots(topics["/map"][0][1])).max() < 1e-6
    assert np.median(off_the_walls_m(spots(topics["/scan/points"][-1][1]))) < 0.1
    assert math.dist(spots(topics["/litter"][-1][1]).mean(axis=0), (2.6, 1.3)) < 0.3


def test_the_transforms_and_the_calibration_project_as_the_robots_camera_does(topics, chore_folder):
    with LogReader(chore_folder / "a.mcap") as reader:
        seen = max(
            map(reader.telemetry, cycles := list(reader.cycles())), key=lambda each: abs(each.head_rad[0])
        )
        number = next(cycle.number for cycle in cycles if reader.telemetry(cycle) == seen)
    view = CameraView(CameraSettings(), *seen.head_rad)
    point = np.array([*Pose(*seen.pose).to_world(*view.floor_point(30, 110)), 0])
    for each in topics["/tf"][number][1].transforms:
        at, turn = each.translation, each.rotation
        point = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).inv().apply(point - (at.x, at.y, at.z))
    pixel = np.reshape(topics["/camera/calibration"][0][1].K, (3, 3)) @ point
    assert pixel[:2] / pixel[2] == pytest.approx((30, 110))


def test_a_scan_reads_back_whole(chore_folder):
    with LogReader(chore_folder / "a.mcap") as reader:
        cycle = [each for each in reader.cycles() if each.raw_scan][-1]
        scan, points = reader.scan(cycle), reader.scan_points(cycle)
    assert scan.reach_m > 1 and np.ptp(scan.bearings_rad) == pytest.approx(math.pi)
    assert np.median(off_the_walls_m(points)) < 0.1
