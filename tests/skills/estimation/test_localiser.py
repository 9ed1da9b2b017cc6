"""The shipped localiser, fed by the simulator's sonar along a scripted drive."""

import math

import numpy as np
import pytest

from config.floor_map import FloorMap, outline
from config.geometry import Pose, wrap_angle
from config.mission import Mission
from config.robot import PIONEER_SONAR_RING
from drivers.sim.conditions import SonarConditions
from drivers.sim.machine.sonar import Sonar
from skills.estimation.localisation.range_localiser import RangeLocaliser
from skills.world.body import Body
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

RING = [Pose(x, y, math.radians(heading_deg)) for x, y, heading_deg in PIONEER_SONAR_RING]
WALLS = [*outline((0, 0, 9, 6)), *outline((6.2, 4.6, 9, 6)), *outline((3, 0, 3.1, 1))]
DESKS = [(0.2, 4.9, 1.8, 5.7), (4, 2.7, 5.2, 3.3), (7.9, 0.3, 8.7, 1.9)]
START = Pose(2.0, 1.8, 0.0)
IDEAL = SonarConditions()


def faces(boxes):
    return [side for box in boxes for side in outline(box)]


class Drive:
    """The building is `scale` times its map. Poses are in the map's coordinates."""

    def __init__(self, said=START, true=START, sonar=IDEAL, walls=WALLS, desks=(DESKS, DESKS), scale=1.0):
        mapped, real = map(faces, desks)
        mission = Mission(source="", floor_map=FloorMap(lines=(*walls, *mapped)), home=said, zones={})
        self.localiser, self.true = RangeLocaliser(FloorPlan(mission, Body(mission.robot)), said, 0), true
        self._sonar = Sonar(sonar, np.ones(len(real), bool), np.random.default_rng(1))
        self._faces, self._scale, self._pings = np.array([*real, *walls], float) * scale, scale, 0
        self.history = []  # of each cycle: the true error, the claimed one, and whether it was lost

    @property
    def error_m(self):
        return math.dist(self.localiser.pose[:2], self.true[:2])

    def go(self, cycles, forward_m=0.0, turn_rad=0.0):
        """The wheels count 4% too much, and veer."""
        step = Pose(1.04 * forward_m, 0.0, 1.04 * turn_rad + 0.015 * forward_m)
        for _ in range(cycles):
            self.true = self.true.compose(Pose(forward_m, 0.0, turn_rad))
            robot = Pose(self.true.x * self._scale, self.true.y * self._scale, self.true.heading_rad)
            fired = [ping % len(RING) for ping in range(self._pings, self._pings + 5)]
            self._pings += len(fired)
            pings = [(sensor, self._sonar.ping(self._faces, robot, RING[sensor])) for sensor in fired]
            self.localiser.hear_nothing(
                [Echo(sensor, RING[sensor], math.inf) for sensor, m in pings if not m]
            )
            self.localiser.update(step, [Echo(sensor, RING[sensor], m) for sensor, m in pings if m])
            self.history.append((self.error_m, self.localiser.error_m, self.localiser.lost))
        return self

    def find_itself(self):
        for cycle in range(250):
            if not self.go(1, turn_rad=0.04 * (cycle > 20)).localiser.lost:
                break
        return self

    def tour(self):
        for cycles in (100, 44) * 4:
            self.go(cycles, 0.05).go(15, turn_rad=math.pi / 30)
        return self

    def is_found(self):
        turn_rad = wrap_angle(self.localiser.pose.heading_rad - self.true.heading_rad)
        return not self.localiser.lost and self.error_m < 0.2 and abs(turn_rad) < 0.15


@pytest.mark.parametrize("cone_deg", [0, 15, 30])
def test_it_follows_the_pose_through_a_real_office_and_claims_no_more_than_it_knows(cone_deg):
    sonar = SonarConditions(cone_deg, soft_share=0.8, long_share=0.1, short_share=0.03)
    moved = [(0.2, 4.7, 1.8, 5.5), (4.15, 2.8, 5.35, 3.4), DESKS[2], (5, 0.5, 5.4, 0.9)]
    drive = Drive(sonar=sonar, desks=(DESKS, moved), scale=1.02).go(20).tour()
    errors_m, claims_m, lost = np.array(drive.history[20:]).T
    assert not lost.any()
    assert np.percentile(errors_m, 95) < 0.05
    assert np.mean(errors_m < 3 * claims_m) >= 0.99


def test_a_sonar_that_often_overshoots_does_not_make_it_lost():
    drive = Drive(sonar=SonarConditions(long_share=0.3)).find_itself()
    drive.history.clear()
    assert not any(lost for _, _, lost in drive.tour().history)


def test_a_right_start_is_checked_and_soon_confirmed():
    drive = Drive()
    assert drive.go(3).localiser.lost
    assert drive.go(12).is_found()


def test_a_start_among_unmapped_boxes_is_confirmed():
    boxes = [(1.6, 2.5, 2.2, 2.9), (1.7, 0.8, 2.2, 1.2), (2.7, 1.5, 3.1, 2.1)]
    drive = Drive(desks=(DESKS, DESKS + boxes)).find_itself()
    assert not drive.go(100).localiser.lost
    assert drive.error_m < 3 * drive.localiser.error_m


@pytest.mark.parametrize("error", [(0, 0, 0.6), (0, 0, 1.57), (0, 0, 3.14), (1, 0, 0), (-0.8, 1.7, -2)])
def test_a_wrong_start_is_corrected(error):
    assert Drive(said=START.compose(Pose(*error))).find_itself().is_found()


def test_it_stays_lost_between_places_that_sound_alike():
    square = Drive(Pose(2, 2, 0), Pose(1, 2, 0.3), walls=outline((0, 0, 4, 4)), desks=((), ()))
    assert square.find_itself().localiser.lost


@pytest.mark.parametrize("forward_m", [0.0, 0.03])
def test_a_robot_that_is_carried_off_notices_and_finds_itself(forward_m):
    drive = Drive().go(60)
    drive.true = Pose(7.0, 3.4, 2.0)
    assert any(lost for _, _, lost in drive.go(25, forward_m).history[-25:])
    assert drive.find_itself().go(10).is_found()


def test_a_check_in_a_bare_corridor_makes_it_no_surer_of_how_far_along_it_is():
    start = Pose(10, 0.9, 0)
    drive = Drive(start, start, walls=outline((0, 0, 40, 1.8)), desks=((), ())).find_itself().go(200, 0.05)
    claimed_m = drive.localiser.error_m
    assert 0.2 < drive.error_m < 3 * claimed_m
    drive.localiser.check()
    assert not drive.find_itself().localiser.lost
    assert drive.localiser.error_m >= claimed_m
