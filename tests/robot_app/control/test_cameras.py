"""Missions with a camera that cannot turn, and with a head that does not obey."""

import math

from config.floor_map import outline
from config.robot import RobotSettings
from tests.drivers.sim.rooms import room
from tests.robot_app.control.rig import Rig, mission_with

FIXED = RobotSettings(camera={"head": "fixed"})
DESKS = (*outline((0.2, 3.3, 1.4, 3.9)), *outline((2.4, 0.1, 3.2, 0.6)), *outline((4.5, 3.2, 5.6, 3.9)))


def test_a_fixed_camera_turns_the_body_to_find_litter_beside_and_behind_the_start():
    mission = mission_with(robot=FIXED, home=room().home._replace(x=2.0))
    rig = Rig(
        mission, placed=[{"type": "paper", "at": (0.7, 1.2)}, {"type": "paper", "at": (5.0, 0.7)}]
    ).run()
    report = rig.report()
    assert (report["delivered"], report["collisions"], report["touches"]) == (2, 0, 0)
    assert report["searched_share"] > 0.97


def test_a_fixed_camera_looks_round_a_corner_before_it_drives_there():
    mission = mission_with("(go-to 3.4 0.6)", room([(2.8, 0, 2.8, 2.6)]), robot=FIXED, zones={})
    rig, looks = Rig(mission), 0
    while not rig.step().ending:
        looks += (
            rig.controller.equipment.actuators.base.wish[0] > 0
            and rig.output.telemetry.command[0] == 0 != rig.output.telemetry.command[1]
        )
    assert looks and math.dist(rig.world.true_pose[:2], (3.4, 0.6)) < 0.25


def test_a_head_that_does_not_obey_stops_the_robot_within_seconds_and_is_named():
    rig = Rig(mission_with(base=room(DESKS)), head="absent").run()
    (incident,) = rig.report()["incidents"]
    assert (
        incident["kind"] == "head-stuck" and incident["seconds"] < 8 and "head: fixed" in incident["detail"]
    )
    assert "head-stuck" in rig.failures() and rig.time_s < 45
    assert math.dist(rig.world.true_pose[:2], room().home[:2]) < 1.5


def test_the_mission_goes_on_when_the_head_comes_to_life():
    rig = Rig(mission_with("(go-to 7 2)", room(DESKS)), head="absent")
    rig.run(until=rig.incidents)
    rig.simulator.firmware._head._is_deaf = False
    assert rig.run().incidents() == ["head-stuck"] and math.dist(rig.world.true_pose[:2], (7, 2)) < 0.3
