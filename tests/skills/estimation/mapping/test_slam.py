import numpy as np
import pytest

from config.geometry import Pose
from drivers.state import ORIGIN
from robot_app.mapping.building import build
from robot_app.mapping.recording import Recording
from tests.skills.estimation.mapping.drives import Laser, along, errors_m, record, ring, ring_with_pillars


def track(sweeps):
    return [pose for _, pose in build(Recording(lambda: iter(sweeps), []), "test").trajectory]


@pytest.mark.parametrize(
    "laser",
    [Laser(), Laser(span_deg=240, beams=161, reach_m=5.6), Laser(Pose(-0.1, 0.1, 2.0), 358, 180, 12)],
    ids=["half a turn", "short range", "all round and askew"],
)
def test_scans_a_metre_and_thirty_degrees_apart_are_placed(laser):
    walls, corners = ring(16, 10, cabinets_per_m=0.4)
    poses = along(corners + corners[:2], 1.0, 30)
    sweeps = record(walls, poses, laser)
    assert errors_m([each.odometry for each in sweeps], poses).max() > 3
    assert errors_m(track(sweeps), poses).max() < 0.15


def test_a_loop_closes_the_gap_that_a_blind_stretch_left():
    walls, corners = ring(20, 12)
    poses = along(corners + corners[:2], 0.5, 15)
    sweeps = record(walls, poses, Laser(reach_m=8))
    for sweep in sweeps[66:82]:
        sweep.scan.ranges_m[:] = np.nan
    assert errors_m(track(sweeps[:115]), poses[:115])[-1] > 0.5
    assert errors_m(track(sweeps), poses)[115:].max() < 0.1


def test_a_loop_is_not_closed_on_the_wrong_one_of_like_places():
    walls, corners = ring_with_pillars(40, 20, 3)
    poses = along([(20, 1.2), *corners[1:], *corners[:2]], 1.0, 30)
    assert errors_m(track(record(walls, poses)), poses).max() < 0.2


def test_odometry_that_reports_reversing_as_forward_is_overruled():
    walls, corners = ring(16, 10, cabinets_per_m=0.4)
    poses = along(corners[:2], 0.25, 30)[:40]
    poses += poses[-2:25:-1]
    sweeps = [
        each._replace(odometry=Pose(1.2 + 0.25 * at, 1.2, 0)) for at, each in enumerate(record(walls, poses))
    ]
    assert errors_m(track(sweeps), poses).max() < 0.1


def test_a_bare_corridor_keeps_its_length():
    walls = np.array([(-50, 0, 100, 0), (-50, 2, 100, 2)], float)
    poses = along([(0, 1), (20, 1)], 0.2, 30)
    assert errors_m(track(record(walls, poses, Laser(reach_m=6))), poses).max() < 0.6


def test_without_odometry_the_scans_alone_are_followed():
    walls, corners = ring(16, 10, cabinets_per_m=0.4)
    poses = along(corners[:3], 0.25, 10)
    found = track([each._replace(odometry=None) for each in record(walls, poses)])
    assert found[0] == ORIGIN
    assert errors_m([poses[0].compose(pose) for pose in found], poses).max() < 0.1
