"""The robot moves only on what it knows, whatever has failed."""

import math

import pytest

from config.errors import InputError
from config.floor_map import FloorMap, outline
from config.geometry import Pose
from drivers.sim.firmware.variant import Variant
from skills.grids.field import distance_at
from tests.drivers.sim.rooms import room
from tests.robot_app.control.rig import Charge, Rig, mission_with
from tests.skills.bench import DeadReckoning

STAIRWELL = room(outline((0, 0, 2.2, 0.6)), forbidden_areas=(((2, 2.7), (4, 2.7), (4, 4), (2, 4)),))
BARE_ROOT = "(define-rap (around-every-task) (method (task-net (the-task))))"


def off_m(rig, spot):
    return math.dist(rig.world.true_pose[:2], spot)


def harm(rig):
    score = rig.world.score()
    return {key: score[key] for key in ("collisions", "forbidden_entries", "touches") if score[key]}


class Forgetful(DeadReckoning):
    def update(self, step, echoes):
        super().update(step, echoes)
        self.lost |= self.pose.x > 1.5


def test_a_lost_robot_only_turns_and_fails_if_it_cannot_find_itself(monkeypatch):
    monkeypatch.setattr("skills.relocalising.PATIENCE_S", 2.0)
    rig, speeds = Rig(mission_with("(go-to 7 2)"), skills=(Forgetful,)), []
    rig.run(until=lambda: ("lost",) in rig.facts)
    while not rig.step().ending:
        speeds.append(rig.output.telemetry.command)
    assert {speed_m_s for speed_m_s, _ in speeds} == {0}
    assert any(turn_rad_s for _, turn_rad_s in speeds)
    assert rig.output.reason.endswith("failed: still-lost")
    assert "lost" in rig.incidents()


def test_a_lost_robot_is_held_even_without_the_root_raps_help():
    rig = Rig(mission_with("(charge)"), raps=BARE_ROOT, skills=(Forgetful, Charge))
    rig.run(until=lambda: ("lost",) in rig.facts)
    assert {(rig.step().telemetry.held_by, rig.speed_m_s) for _ in range(10)} == {("lost", 0)}


@pytest.mark.parametrize("degrees", [40, 90])
def test_a_crooked_or_turned_start_is_found_out_before_the_robot_drives(degrees):
    rig = Rig(mission_with("(go-to 4.5 2)", STAIRWELL, zones={}), start_error=(0, degrees)).run()
    assert (rig.output.ending, harm(rig)) == ("completed", {})
    assert off_m(rig, (4.5, 2)) < 0.3
    assert "wrong-start" in rig.incidents()


def test_in_a_bare_corridor_it_arrives_and_the_error_that_it_claims_is_true():
    corridor = {"floor_map": FloorMap(lines=tuple(outline((0, 0, 22, 1.6)))), "home": Pose(1, 0.8, 0)}
    rig = Rig(mission_with("(go-to 20 0.8)", zones={}, **corridor))
    while not rig.step().ending:
        claimed = rig.output.telemetry
        assert off_m(rig, claimed.pose[:2]) < 3 * claimed.position_error_m + 0.05
    assert rig.output.ending == "completed"
    assert off_m(rig, (20, 0.8)) < 0.3


@pytest.mark.parametrize("task", ["(go-to 2.2 2)", "(charge)"])
def test_a_can_right_before_the_robot_at_the_start_is_not_touched(task):
    placed = [{"type": "pepsican", "at": (1.5, 2.1)}]
    rig = Rig(
        mission_with(task, time_limit_s=60.0 if "go-to" in task else 8.0), skills=(Charge,), placed=placed
    )
    assert harm(rig.run()) == {}
    assert rig.world.score()["items"][0]["end"] == pytest.approx([1.5, 2.1], abs=0.01)


def cruising():
    rig = Rig(mission_with("(go-to 3.5 2)"))
    return rig.run(until=lambda: rig.speed_m_s > 0.45)


def dead(senses):
    return senses._replace(frame=None)


def frozen():
    stills = []

    def repeat_first(senses):
        stills.extend([senses.frame.jpeg] if senses.frame else [])
        return senses._replace(frame=senses.frame and senses.frame._replace(jpeg=stills[0]))

    return repeat_first


@pytest.mark.parametrize(
    ("fault", "cause"), [("dead", "camera-lost"), ("frozen", "camera-lost"), ("dark", "too-dark")]
)
def test_a_blind_robot_stops_names_the_cause_and_goes_on_once_it_sees(fault, cause):
    rig = cruising()
    blinded_at, alter = (
        rig.world.true_pose[:2],
        {"dead": dead, "frozen": frozen()}.get(fault, lambda each: each),
    )
    rig.world.set_lighting(0.02 if fault == "dark" else 1)
    for _ in range(50):
        rig.step(alter=alter)
    assert off_m(rig, blinded_at) < 0.9  # less than it had seen ahead
    assert (rig.speed_m_s, ("impaired", cause) in rig.facts) == (0, True)
    rig.world.set_lighting(1)
    assert (rig.run().output.ending, rig.incidents()) == ("completed", [cause])


def test_a_camera_that_stays_dead_fails_the_task():
    assert cruising().run(alter=dead).output.reason.endswith("failed: camera-lost")


def test_with_no_camera_a_task_that_only_drives_still_runs():
    rig = Rig(mission_with("(go-to 3 2)", has_camera=False)).run(alter=dead)
    assert (rig.output.ending, rig.incidents()) == ("completed", [])
    assert (rig.report()["searched_share"], rig.report()["unsearched"][0]["why"]) == (0, "no-camera")


@pytest.mark.parametrize("task", ["(collect-trash)", "(patrol)", "(fetch paper)"])
def test_with_no_camera_a_task_that_must_see_is_refused(task):
    with pytest.raises(InputError, match="needs the camera"):
        Rig(mission_with(task, has_camera=False))


@pytest.mark.parametrize("variant", [Variant(), Variant(watchdog_s=5.0), Variant(answers_config=False)])
def test_a_link_that_is_cut_before_a_wall_causes_no_contact_and_is_an_incident(variant):
    rig = Rig(mission_with("(go-to 7.4 2)", home=Pose(4.5, 2, 0)), variant=variant)
    rig.run(until=lambda: rig.world.true_pose.x > 6.7)
    assert rig.speed_m_s > 0.2
    for _ in range(60):
        rig.step(is_cut=True)
    assert (rig.run().output.ending, harm(rig), rig.incidents()) == ("completed", {}, ["link-lost"])


def test_get_clear_leaves_a_gap_for_floor_where_the_robot_can_turn():
    alcove = room([(0, 1.68, 1.3, 1.68), (0, 2.32, 1.3, 2.32)])
    rig = Rig(mission_with("(get-clear)", alcove)).run()
    assert (rig.output.ending, harm(rig)) == ("completed", {})
    known = rig.controller.world
    assert distance_at(known.plan.solid, *rig.world.true_pose[:2]) > known.body.swing_m
