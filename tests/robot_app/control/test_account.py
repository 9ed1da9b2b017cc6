"""The robot claims only what happened, and does no harm with its load."""

import json
from pathlib import Path

import pytest

from config.floor_map import FloorMap, outline
from config.geometry import Pose
from config.mission import Zone
from tests.robot_app.control.rig import Rig, mission_with

CLOSET = {"floor_map": FloorMap(lines=tuple(outline((0, 0, 3.5, 3)))), "home": Pose(1, 1.2, 0), "zones": {}}
AISLE = {"floor_map": FloorMap(lines=tuple(outline((0, 0, 6.5, 1.1)))), "home": Pose(4.4, 0.55, 3.14)}


def in_turn(*calls):
    return f"(define-rap (in-turn) (method (task-net (sequence {' '.join(calls)}))))"


def test_a_robot_in_the_dark_searches_nothing_and_fails():
    rig = Rig(mission_with("(patrol)", **CLOSET), lighting=0.05).run()
    report = rig.report()
    assert rig.output.reason.endswith("failed: too-dark")
    assert (report["searched_share"], rig.incidents()) == (0, ["too-dark"])
    assert [(each["why"], each["area_m2"]) for each in report["unsearched"]] == [
        ("too-dark", pytest.approx(10, abs=1))
    ]


def test_a_search_that_is_cut_short_says_how_much_is_left():
    report = Rig(mission_with("(patrol)", time_limit_s=4.0)).run().report()
    assert 0 < report["searched_share"] < 0.6
    assert {each["why"] for each in report["unsearched"]} == {"not-visited"}
    left_m2 = sum(each["area_m2"] for each in report["unsearched"])
    assert left_m2 == pytest.approx(8 * 4 * (1 - report["searched_share"]), rel=0.1)


@pytest.mark.parametrize("search", ["(patrol)", "(collect-trash)"])
def test_a_second_search_covers_the_floor_afresh(search):
    rig = Rig(mission_with("(in-turn)", **CLOSET), raps=in_turn(search, "(remember (done))", search))
    rig.run(until=lambda: ("done",) in rig.facts)
    assert rig.report()["searched_share"] > 0.95
    covered = set()
    while not rig.step().ending:
        covered.update(rig.output.telemetry.newly_covered)
    assert len(covered) > 0.85 * rig.controller.world.coverage.searchable.sum()
    assert (rig.output.ending, rig.report()["unsearched"], rig.incidents()) == ("completed", [], [])


def test_floor_that_cannot_be_reached_is_named_before_and_after_the_run(cli):
    walls = ["0 0 6000 0", "6000 0 6000 3000", "6000 3000 0 3000", "0 3000 0 0"]
    too_narrow = ["3000 0 3000 1350", "3000 1650 3000 3000"]
    Path("two.map").write_text("\n".join(["2D-Map", "LINES", *walls, *too_narrow, "DATA", ""]))
    Path("two.yaml").write_text(
        "{map: two.map, home: [1, 1, 0], task: (patrol), simulation: {placed: [{type: paper, at: [5, 2.6]}]}}"
    )
    _, output = cli("run two.yaml --report two.json")
    report = json.loads(Path("two.json").read_text())
    (patch,) = report["unsearched"]
    assert (patch["why"], patch["area_m2"]) == ("unreachable", pytest.approx(8.5, abs=1))
    assert patch["around"] == pytest.approx([4.5, 1.5], abs=0.3)
    assert report["searched_share"] == pytest.approx(0.5, abs=0.06)
    assert report["items"][0]["why"].startswith("its floor was not searched: unreachable")
    assert output.index("The map shows no way to this floor") < output.index("Completed")
    assert "Not searched" in output


def test_deliveries_in_an_aisle_leave_the_way_open():
    zones = {
        "cans": Zone(area=(2.8, 0.15, 3.6, 0.95), takes=("pepsican",)),
        "paper": Zone(area=(5.5, 0.15, 6.3, 0.95), takes=("paper",)),
    }
    kinds = {2.0: "pepsican", 1.4: "pepsican", 0.7: "paper"}
    placed = [{"type": kind, "at": (x, 0.55)} for x, kind in kinds.items()]
    report = Rig(mission_with(zones=zones, **AISLE), placed=placed).run().report()
    assert (report["delivered"], report["believed_delivered"], report["ended_at_home"]) == (3, 3, True)


@pytest.mark.parametrize(
    ("home", "left"), [(Pose(1, 0.45, 0), []), (Pose(5.9, 0.45, 3.14), ["would-shut-the-way"])]
)
def test_a_delivery_that_fills_an_aisle_waits_until_nothing_beyond_it_is_needed(home, left):
    mission = mission_with(
        floor_map=FloorMap(lines=tuple(outline((0, 0, 7.5, 0.9)))),
        home=home,
        zones={"cans": Zone(area=(4.0, 0.15, 4.8, 0.75), takes=("pepsican",))},
    )
    report = Rig(mission, seed=2, placed=[{"type": "pepsican", "at": (2.5, 0.45)}]).run().report()
    assert [each["why"] for each in report["uncollected"]] == left
    assert (report["delivered"], report["ended_at_home"]) == (1 - len(left), True)
    assert report["searched_share"] > 0.95


def test_a_load_with_nowhere_to_go_but_a_wrong_zone_stays_in_the_gripper():
    zones = {"cans": Zone(area=(0, 0, 3.5, 3), takes=("pepsican",))}
    rig = Rig(
        mission_with("(in-turn)", **CLOSET | {"zones": zones}),
        raps=in_turn("(fetch paper)", "(empty-gripper)"),
        placed=[{"type": "paper", "at": (2.0, 1.2)}],
    ).run()
    report = rig.report()
    assert (rig.output.ending, report["items"][0]["events"]) == ("fault", {"grasped": 1})
    assert [each["why"] for each in report["uncollected"]] == ["still-held"]
