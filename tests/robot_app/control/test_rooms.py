"""Rooms, priorities, the dock and the survey, on the simulator."""

import math

import pytest

from config.errors import InputError
from config.floor_map import FloorMap, outline
from config.geometry import Pose
from config.mission import Zone
from config.robot import RobotSettings
from robot_app.control.cycle import OperatorEvent
from tests.robot_app.control.rig import Rig, mission_with

TWO_ROOMS = {
    "floor_map": FloorMap(lines=(*outline((0, 0, 6.5, 3)), (3.5, 0, 3.5, 1), (3.5, 2, 3.5, 3))),
    "home": Pose(0.8, 1.5, 0.0),
    "rooms": {"hall": (0, 0, 3.5, 3), "lab": (3.5, 0, 6.5, 3)},
    "zones": {"bin": Zone(area=(0.2, 2.0, 1.6, 2.9), takes=("pepsican", "paper"))},
}
LITTER = [{"type": "paper", "at": (2.4, 0.9)}, {"type": "pepsican", "at": (5.0, 1.6)}]
NO_GRIPPER = RobotSettings(gripper="none")


def rig_for(task, changes=(), **simulation):
    return Rig(mission_with(task, **TWO_ROOMS | dict(changes)), **simulation)


def test_a_survey_needs_no_gripper_and_lists_the_litter_by_room():
    rig = rig_for("(survey)", {"robot": NO_GRIPPER, "zones": {}}, placed=LITTER).run()
    report = rig.report()
    found = sorted(report["uncollected"], key=lambda item: item["type"])
    assert [(item["type"], item["room"], item["why"]) for item in found] == [
        ("paper", "hall", "surveyed"),
        ("pepsican", "lab", "surveyed"),
    ]
    assert all(math.dist(item["at"], true["at"]) < 0.25 for item, true in zip(found, LITTER, strict=True))
    assert (rig.output.ending, report["ended_at_home"], report["touches"]) == ("completed", True, 0)
    assert {("in-room", "hall"), ("item-in", found[1]["id"], "lab"), ("lacks", "gripper")} <= rig.facts
    assert ("clock", math.floor(rig.controller.world.clock_s + 1e-6)) in rig.facts


def test_a_task_that_needs_the_missing_gripper_is_refused_by_name():
    with pytest.raises(InputError, match=r"task: collect-trash needs the gripper, for [a-z-]+; .*\(survey\)"):
        rig_for("(collect-trash)", {"robot": NO_GRIPPER})


@pytest.mark.parametrize("task", ["(collect-trash :avoid lab)", "(collect-trash :rooms (hall))"])
def test_a_room_that_is_left_out_is_not_entered_and_is_reported(task):
    rig = rig_for(task, placed=LITTER)
    rig.run(until=lambda: ("in-room", "lab") in rig.facts)
    report = rig.report()
    assert (rig.output.ending, report["delivered"]) == ("completed", 1)
    assert {each["why"] for each in report["uncollected"]} | {report["unsearched"][0]["why"]} == {"left-out"}


def test_a_type_that_goes_first_is_searched_for_before_a_nearer_item_is_fetched():
    rig = rig_for("(collect-trash :first pepsican)", placed=LITTER)
    rig.run(until=lambda: rig.controller.memory.facts("holding"))
    assert ("holding", "pepsican") in rig.facts
    assert rig.run().report()["delivered"] == 2


def test_an_item_is_sorted_as_what_it_is_said_to_be():
    zones = TWO_ROOMS["zones"] | {"cups": Zone(area=(2.0, 2.0, 3.2, 2.9), takes=("coffeecup",))}
    rig = rig_for("(wait)", {"zones": zones}, placed=LITTER[:1])
    rig.run(until=lambda: rig.controller.memory.facts("litter"))
    name = rig.controller.memory.facts("litter")[0][1]
    rig.step(
        *(
            OperatorEvent("task", {"text": text})
            for text in (f"(identify {name} coffeecup)", f"(collect {name})")
        )
    )
    rig.run(until=lambda: not rig.controller.memory.facts("errand"))
    assert rig.report()["items"][0]["zone"] == "cups"


def test_the_robot_leaves_a_room_that_becomes_busy_and_waits_for_it():
    rig = rig_for(
        "(collect-trash)", {"home": Pose(4.2, 1.5, 0.0)}, placed=[{"type": "paper", "at": (5.8, 1.5)}]
    )
    rig.step(OperatorEvent("fact", {"text": "(room-busy lab)"}))
    rig.run(until=lambda: rig.time_s > 40)
    assert not rig.output.ending
    assert rig.world.true_pose.x < 3.3
    rig.step(OperatorEvent("forget", {"text": "(room-busy ?)"}))
    assert rig.run().report()["delivered"] == 1


def test_the_shipped_mission_charges_at_the_dock_and_resumes():
    dock = {"dock": Pose(0.5, 0.6, math.pi)}
    rig = rig_for(
        "(collect-trash)", dock, placed=LITTER[:1], battery_volts=11.3, battery_drain=40, charge_rate=600
    )
    rig.run(until=lambda: ("charging",) in rig.facts)
    assert ("battery-low",) in rig.facts
    report = rig.run().report()
    assert (rig.output.ending, report["delivered"], report["collisions"]) == ("completed", 1, 0)
    assert rig.controller.memory.facts("battery")[0][1] > 12


def test_a_dock_that_cannot_be_reached_is_refused():
    shut = FloorMap(lines=(*outline((0, 0, 6.5, 3)), (3.5, 0, 3.5, 3)))
    with pytest.raises(InputError, match="dock: the map shows no way"):
        rig_for("(wait)", {"floor_map": shut, "dock": Pose(5, 1.5, 0)})


def test_an_item_is_delivered_although_an_errand_came_as_the_paddles_closed_on_it():
    rig = rig_for("(collect-trash :rooms hall)", placed=LITTER[:1])
    rig.run(until=lambda: rig.controller.world.state.switches.grips_something)
    assert not rig.controller.world.litter.load
    rig.step(OperatorEvent("task", {"text": "(go-to 4 1.5)"}))
    assert rig.run().report()["delivered"] == 1
