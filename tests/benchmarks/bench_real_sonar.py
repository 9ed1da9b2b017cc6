"""Localises a real 3-DX by its sonar and odometry alone, on the map that `map build` makes from its laser."""

import lzma
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader

from config.geometry import Pose
from config.maps import read_map
from config.mission import Mission
from config.robot import PIONEER_SONAR_RING
from skills.estimation.localisation.range_localiser import RangeLocaliser
from skills.world.body import Body
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

BAG = Path(__file__).parents[3] / "shared/recordings/p3dx-sonar-laser.bag.xz"
RING = [Pose(x, y, math.radians(heading_deg)) for x, y, heading_deg in PIONEER_SONAR_RING[:8]]
NO_ECHO_M, ROUND_PACKETS = 5.0, 4  # the driver repeats each range until its sonar fires again


def read(bag):
    """The odometry as rows of seconds, x, y and heading; and the sonar as rows of seconds and ranges."""
    odometry, sonar = [], []
    with AnyReader([bag]) as reader:
        for connection, _, raw in reader.messages(
            [c for c in reader.connections if c.topic in ("/pose", "/sonar")]
        ):
            message = reader.deserialize(raw, connection.msgtype)
            seconds = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
            if connection.topic == "/sonar":
                sonar.append((seconds, *message.ranges))
            else:
                at, turn = message.pose.pose.position, message.pose.pose.orientation
                odometry.append((seconds, at.x, at.y, 2 * math.atan2(turn.z, turn.w)))
    return np.array(odometry), np.array(sonar)


def pose_at(track, seconds):
    columns = track[:, 1], track[:, 2], np.unwrap(track[:, 3])
    return Pose(*(float(np.interp(seconds, track[:, 0], column)) for column in columns))


def prepare(folder):
    """The floor plan, the laser's track, the odometry and the sonar."""
    bag = folder / BAG.stem
    bag.write_bytes(lzma.decompress(BAG.read_bytes()))
    subprocess.run([sys.executable, "run_robot.py", "map", "build", bag, "--out", folder / "map"], check=True)
    rows = np.loadtxt(folder / "map/trajectory.tum")
    track = np.column_stack([rows[:, :3], 2 * np.arctan2(rows[:, 6], rows[:, 7])])
    floor_map, start = read_map(folder / "map/map.yaml", None), pose_at(track, 0)
    mission = Mission(source="", floor_map=floor_map, home=start, zones={})
    return FloorPlan(mission, Body(mission.robot)), track, *read(bag)


def localise(plan, track, odometry, sonar):
    """For each packet: the error of the localiser, the one that it claims, whether lost, and odometry's."""
    start, last = pose_at(track, sonar[0, 0]), pose_at(odometry, sonar[0, 0])
    localiser, reckoned, results = RangeLocaliser(plan, start, 0), start, []
    before_m, ages = np.zeros(len(RING)), np.zeros(len(RING))
    for seconds, *ranges_m in sonar.tolist():
        now, ages = pose_at(odometry, seconds), ages + 1
        fired = np.flatnonzero((ranges_m != before_m) | (ages >= ROUND_PACKETS)).tolist()
        step, last, before_m, ages[fired] = last.step_to(now), now, np.array(ranges_m), 0
        localiser.hear_nothing(
            [Echo(each, RING[each], math.inf) for each in fired if ranges_m[each] >= NO_ECHO_M]
        )
        localiser.update(
            step, [Echo(each, RING[each], ranges_m[each]) for each in fired if ranges_m[each] < NO_ECHO_M]
        )
        true, reckoned = pose_at(track, seconds)[:2], reckoned.compose(step)
        results.append(
            (
                math.dist(true, localiser.pose[:2]),
                localiser.error_m,
                localiser.lost,
                math.dist(true, reckoned[:2]),
            )
        )
    return np.array(results).T


def main():
    with tempfile.TemporaryDirectory() as folder:
        errors_m, claims_m, lost, drifts_m = localise(*prepare(Path(folder)))
    print(f"{len(errors_m)} packets; lost or unchecked in {lost.mean():.1%}")
    print(f"within three times the claimed error in {np.mean(errors_m < 3 * claims_m):.1%}")
    for name, values_m in (("sonar", errors_m), ("odometry alone", drifts_m)):
        share, worst_m = np.mean(values_m < 0.25), np.percentile(values_m, 95)
        print(f"{name}: within 0.25 m in {share:.1%}; 95th percentile {worst_m:.2f} m")


if __name__ == "__main__":
    main()
