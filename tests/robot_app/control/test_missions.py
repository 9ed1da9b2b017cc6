"""Short missions through all three tiers, judged by the simulator's truth."""

import math
from itertools import pairwise

import pytest

from config.errors import InputError
from config.floor_map import outline
from config.mission import Zone
from models.detection import Detection
from robot_app import Skill
from tests.drivers.sim.rooms import ZONES, partition, room
from tests.robot_app.control.rig import Rig, mission_with

PAPER = {"type": "paper", "at": (2.2, 3.0)}


def tally(rig):
    score = rig.world.score()
    return [score[key] for key in ("delivered", "misplaced", "missed", "collisions", "distractors_moved")]


def test_litter_behind_a_door_is_sorted_round_an_obstacle_and_a_distractor():
    zones = {"paper": ZONES["paper"], "cans": Zone(area=(0.3, 2.8, 1.5, 3.8), takes=("pepsican",))}
    rig = Rig(
        mission_with(base=room(partition(0.9)), zones=zones),
        placed=[PAPER, {"type": "pepsican", "at": (7.0, 0.8), "lying": True}, {"type": "ball", "at": (6, 2)}],
        obstacles=[(2.0, 0.6, 2.5, 1.1)],
    ).run()
    assert rig.output.ending == "completed"
    assert tally(rig) == [2, 0, 0, 0, 0]
    assert rig.world.score()["ended_at_home"]


def test_litter_already_in_its_zone_stays_put():
    rig = Rig(mission_with(), placed=[{"type": "paper", "at": (3.5, 2.0)}]).run()
    (item,) = rig.world.score()["items"]
    assert math.dist(item["start"], item["end"]) < 0.01
    assert ("in-zone", "item-1", "paper") in rig.facts


def test_litter_with_no_room_in_its_zone_is_left_and_listed():
    rig = Rig(mission_with(), placed=[{"type": "pepsican", "at": (2.5, 1.0)}]).run()
    assert rig.output.ending == "completed"
    assert [(item["type"], item["why"]) for item in rig.controller.account.uncollected()] == [
        ("pepsican", "zone-full")
    ]


def test_an_item_that_cannot_be_gripped_is_given_up_and_the_mission_still_ends_at_home():
    rig = Rig(mission_with(time_limit_s=900.0), placed=[PAPER], grasp_failure=1).run()
    assert (rig.output.ending, rig.world.score()["ended_at_home"]) == ("completed", True)
    assert [item["type"] for item in rig.controller.account.uncollected()] == ["paper"]


def test_a_wrong_start_pose_is_corrected():
    rig = Rig(mission_with("(go-to 6 2)"), start_error=(0.3, 10)).run()
    assert math.dist(rig.world.true_pose[:2], (6, 2)) < 0.25


def kidnapped_in(base, to=(1.5, 1.1, 0)):
    raps = "(define-rap (spin) (method (task-net (sequence (wait 3) (turn 1800)))))"
    return Rig(mission_with("(spin)", base), raps=raps, kidnaps=[{"at": 3, "to": to}])


def test_a_lost_robot_does_not_guess_between_two_places_that_sound_alike(monkeypatch):
    monkeypatch.setattr("skills.relocalising.PATIENCE_S", 25.0)
    rig = kidnapped_in(room(), to=(3.2, 2.3, 90)).run()
    assert (rig.output.ending, rig.incidents()[0]) == ("fault", "lost")
    assert rig.report()["collisions"] == 0


def test_a_lost_robot_stops_and_finds_itself_before_it_goes_on():
    rig = kidnapped_in(room(outline((6.8, 2.6, 8, 4))))
    rig.run(until=lambda: rig.time_s > 3)
    assert ("lost",) not in rig.facts
    rig.run(until=lambda: ("lost",) in rig.facts)
    assert ("lost",) in rig.facts
    rig.step()
    while ("lost",) in rig.facts:
        assert rig.speed_m_s == 0 or rig.controller.world.position.may_roam
        rig.step()
    assert math.dist(rig.world.true_pose[:2], rig.output.telemetry.pose[:2]) < 0.2


def test_unmapped_boxes_all_round_do_not_make_the_robot_lost():
    boxes = [(0.2, 2.7, 2.5, 3.0), (0.2, 1.0, 2.5, 1.3), (2.2, 1.3, 2.5, 2.7)]
    rig = Rig(mission_with("(turn 1800)", zones={}), obstacles=boxes).run()
    assert (rig.output.ending, rig.incidents()) == ("completed", [])


def test_a_low_battery_sends_the_robot_home():
    rig = Rig(mission_with(), placed=[PAPER], battery_volts=11.6, battery_drain=100).run()
    assert (rig.output.ending, rig.world.score()["ended_at_home"]) == ("fault", True)
    assert "battery-low" in rig.output.reason


def test_an_unknown_door_is_found_on_the_map():
    rig = Rig(mission_with("(go-to-door lab)", room(partition(0.9)))).run()
    assert rig.output.ending == "completed"
    assert math.dist(rig.world.true_pose[:2], (5, 2)) < 0.5


def test_a_forbidden_line_is_never_crossed():
    rig = Rig(mission_with("(navigate 7 2)", room(forbidden_lines=((5, 0, 5, 4),)), zones={})).run()
    assert "no-path" in rig.output.reason
    assert rig.world.true_pose.x < 5


def test_a_spot_given_in_millimetres_fails_at_once_as_off_the_map():
    rig = Rig(mission_with("(go-to 2500 1500)")).run()
    assert rig.output.reason.endswith("failed: off-the-map")
    assert rig.time_s < 3


def test_the_nearer_detection_is_fetched():
    placed = [{"type": "pepsican", "at": (2.3, 2.0)}, {"type": "coffeecup", "at": (3.3, 2.5)}]
    rig = Rig(mission_with("(fetch-nearer)"), placed=placed).run()
    assert ("holding", "pepsican") in rig.facts


def test_the_same_inputs_give_the_same_bytes():
    first, second = (Rig(mission_with("(fetch paper)"), placed=[PAPER]) for _ in range(2))
    while not first.step().ending:
        assert second.step().data == first.output.data
    assert ("holding", "paper") in first.facts


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": "(collect-trash :types (coffeecup))"}, "task: no zone takes 'coffeecup'"),
        ({"task": "(fetch banana)"}, "task: there is no model of 'banana'"),
        ({"zones": {"bin": Zone(area=(3, 1, 4, 2), takes=("peel",))}}, "zones.bin.takes: there is no model"),
    ],
)
def test_a_type_with_no_zone_or_no_model_is_refused_before_the_start(changes, message):
    with pytest.raises(InputError, match=message):
        Rig(mission_with(**changes))


def test_a_zone_behind_a_gap_too_narrow_to_drive_through_is_refused():
    with pytest.raises(InputError, match=r"zones\.cans: is unreachable"):
        Rig(mission_with(base=room(partition(0.48))))


def test_a_zone_little_bigger_than_its_litter_is_hit():
    zones = {"paper": Zone(area=(3.0, 2.0, 3.25, 2.25), takes=("paper",))}
    rig = Rig(mission_with(zones=zones), placed=[PAPER]).run()
    assert tally(rig) == [1, 0, 0, 0, 0]


def test_touching_litter_of_two_types_is_told_apart():
    zones = {"paper": ZONES["paper"], "cans": Zone(area=(0.3, 2.8, 1.5, 3.8), takes=("pepsican",))}
    placed = [{"type": "pepsican", "at": (2.2, 2.0)}, {"type": "paper", "at": (2.28, 2.0)}]
    assert tally(Rig(mission_with(zones=zones), placed=placed).run()) == [2, 0, 0, 0, 0]


def test_litter_that_blocks_a_doorway_is_cleared_so_that_the_load_can_pass():
    raps = "(define-rap (nearest-first) (method (task-net (sequence (fetch paper) (collect-trash)))))"
    zones = {"paper": Zone(area=(6.5, 0.3, 7.7, 1.5), takes=("paper",))}
    placed = [{"type": "paper", "at": (1.9, 2.0)}, {"type": "paper", "at": (5.0, 2.0)}]
    rig = Rig(mission_with("(nearest-first)", room(partition(0.9)), zones=zones), raps=raps, placed=placed)
    rig.run()
    assert tally(rig) == [2, 0, 0, 0, 0]
    assert "litter-in-the-way" in rig.failures()


def test_a_low_thing_is_seen_past_a_load_that_is_itself_recognised():
    raps = "(define-rap (carry) (method (task-net (sequence (fetch pepsican) (go-to 7 2)))))"
    placed = [{"type": "pepsican", "at": (1.9, 2.0)}, {"type": "tape", "at": (5.0, 2.0)}]
    rig = Rig(mission_with("(carry)", zones={}), raps=raps, placed=placed)
    rig.run(until=lambda: ("holding", "pepsican") in rig.facts)
    load = Detection("pepsican", 0.9, (53, 92, 55, 28), "pepsican", None, None)
    rig.controller.equipment.recognition.recogniser.detect = lambda *_, **__: [load]
    rig.run()
    assert (rig.output.ending, rig.world.score()["distractors_moved"]) == ("completed", 0)


def test_litter_that_blocks_the_way_to_a_spot_is_named():
    mission = mission_with("(navigate 7 2)", room(partition(0.9)))
    rig = Rig(mission, placed=[{"type": "paper", "at": (5.0, 2.0)}]).run()
    assert rig.failures() == {"no-path"}
    assert ("in-the-way", "item-1") in rig.facts


def test_a_zone_a_metre_square_in_a_corner_takes_seven_items():
    zones = {"bin": Zone(area=(0.1, 2.9, 1.1, 3.9), takes=("paper",))}
    placed = [{"type": "paper", "at": (2.2 + 0.5 * (n // 2), 1.2 + n % 2)} for n in range(7)]
    assert tally(Rig(mission_with(zones=zones), placed=placed).run()) == [7, 0, 0, 0, 0]


class Watch(Skill):
    def step(self):
        _ = self.robot.sight


@pytest.mark.parametrize(("beside", "skips"), [("(wait)", True), ("(watch)", False)])
def test_frames_are_skipped_over_searched_floor_unless_a_skill_reads_them(beside, skips):
    raps = f"""(define-rap (cruise) (method (task-net
                 (look {beside} (until-end go)) (sequence (patrol) (go (navigate 1 2))))))"""
    rig, examined_s = Rig(mission_with("(cruise)"), raps=raps, skills=(Watch,)), []
    while not rig.step().ending:
        examined_s += [rig.time_s] * (rig.output.telemetry.detections is not None)
    assert max(later - earlier for earlier, later in pairwise(examined_s)) == pytest.approx(
        0.4 if skips else 0.2
    )
