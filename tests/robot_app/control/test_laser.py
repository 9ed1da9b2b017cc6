"""Missions with a laser, and robots that must find out where they are."""

import math

import pytest

from config.floor_map import outline
from config.robot import LaserSettings, RobotSettings
from skills.world.obstacles import SCANNED, SURE
from tests.drivers.sim.rooms import room
from tests.robot_app.control.rig import Rig, mission_with

WITH_LASER = RobotSettings(laser=LaserSettings())
ALCOVE = outline((6.4, 0, 8, 1.1))  # it makes the room's corners differ


def error_m(rig):
    return math.dist(rig.controller.world.pose[:2], rig.world.true_pose[:2])


def test_a_laser_holds_the_pose_against_bad_odometry_and_maps_a_thin_leg():
    mission = mission_with("(go-to 5.5 2)", robot=WITH_LASER, has_camera=False)
    rig, errors_m = Rig(mission, odometry_drift=4, obstacles=[(3.5, 1.98, 3.54, 2.02)]), []
    rig.run(until=lambda: errors_m.append(error_m(rig)))
    assert (rig.output.ending, rig.report()["collisions"]) == ("completed", 0)
    assert max(errors_m) < 0.05
    assert 1 <= (rig.controller.world.obstacles.layers[SCANNED] >= SURE).sum() <= 6


def test_a_laser_notices_someone_who_comes_near():
    rig = Rig(
        mission_with("(wait 6)", robot=WITH_LASER), blockages=[{"area": (2, 2.5, 2.3, 2.8), "start": 3}]
    )
    obstacles = rig.run(until=lambda: rig.time_s > 2.8).controller.world.obstacles
    assert obstacles.surprised_s < 0
    rig.run(until=lambda: rig.time_s > 3.3)
    assert math.dist(obstacles.surprised_at, (2, 2.5)) < 0.1


@pytest.mark.parametrize(("robot", "within_s"), [(WITH_LASER, 15), (RobotSettings(), 60)])
def test_a_robot_that_starts_anywhere_finds_itself_and_does_its_task(robot, within_s):
    mission = mission_with("(go-to 2 3)", base=room(ALCOVE), robot=robot)
    rig = Rig(mission, kidnaps=[{"at": 0, "to": (6, 2.6, 200)}])
    rig.run(until=lambda: rig.time_s > 1 and not rig.controller.world.position.lost)
    assert rig.time_s < within_s
    assert error_m(rig) < 0.3
    assert rig.run().output.ending == "completed"
    assert math.dist(rig.world.true_pose[:2], (2, 3)) < 0.25


@pytest.mark.parametrize(("forbidden", "drives"), [((), True), ((((3.5, 0.3), (4.5, 0.3), (4, 1)),), False)])
def test_between_places_that_look_alike_it_drives_about_unless_it_may_be_near_stairs(forbidden, drives):
    mission = mission_with("(wait 1)", base=room(forbidden_areas=forbidden), robot=WITH_LASER)
    rig = Rig(mission, kidnaps=[{"at": 0, "to": (3, 2.5, 70)}])
    rig.run(until=lambda: rig.time_s > 20)
    assert rig.controller.world.position.lost
    assert (math.dist(rig.world.true_pose[:2], (3, 2.5)) > 0.3) == drives
    assert rig.report()["collisions"] == 0
