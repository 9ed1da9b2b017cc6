import math
from types import SimpleNamespace

import numpy as np
import pytest

from config.geometry import Pose
from config.robot import RobotSettings
from drivers.ros2 import messages
from drivers.ros2.scans import ScanReader, read_beams


def scan_of(ranges_m, sweep_s=0.0):
    step_rad, ranges = math.tau / len(ranges_m), np.array(ranges_m, np.float32)
    timing = sweep_s / (len(ranges) - 1), sweep_s
    stamped = messages.header(1.0, "laser")
    return messages.make(messages.SCAN, stamped, 0.0, math.tau, step_rad, *timing, 0.1, 8.0, ranges, ranges)


def test_each_special_range_has_its_own_meaning():
    _, ranges_m = read_beams(scan_of([2, math.inf, 9, 0, -math.inf, math.nan, 0.05, -1]))
    assert ranges_m == pytest.approx([2, math.inf, math.inf, math.inf, 0.1, *[math.nan] * 3], nan_ok=True)


@pytest.mark.parametrize("ranges_m", [[0, 0, 0], [math.nan, 0, math.nan], [1] * 10_001])
def test_a_scan_that_tells_nothing_or_is_past_the_limit_counts_as_silence(ranges_m):
    assert read_beams(scan_of(ranges_m)) is None


def test_a_slow_sweep_from_a_moving_robot_still_draws_a_round_room():
    def pose_at(time_s):
        return Pose(0.5 * (time_s - 1), 0.0, 1.5 * (time_s - 1))

    ranges_m = []
    for beam in range(360):
        x, _, heading_rad = pose_at(1 + 0.2 * beam / 359)
        along_m = (x + 1) * math.cos(heading_rad + math.radians(beam))
        ranges_m.append(math.sqrt(along_m**2 + 4 - (x + 1) ** 2) - along_m)  # of radius 2, about (-1, 0)
    history = SimpleNamespace(moment=lambda time_s: SimpleNamespace(odometry=pose_at(time_s)))
    scan = ScanReader(RobotSettings(laser={"at": (0, 0, 0)})).read(scan_of(ranges_m, 0.2), history)
    ends = scan.fired_from.x + scan.ranges_m * np.exp(1j * (scan.bearings_rad + scan.fired_from.heading_rad))
    assert scan.fired_from == pytest.approx(pose_at(1.2))
    assert np.abs(ends + 1) == pytest.approx(2, abs=0.002)
