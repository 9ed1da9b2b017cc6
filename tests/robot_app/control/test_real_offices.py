"""Short missions among what a real office has: marks on the floor, litter by walls, and doubt."""

import pytest

from config.floor_map import FloorMap, outline
from config.geometry import Pose
from config.mission import Zone
from tests.drivers.sim.rooms import ZONES, partition, room
from tests.robot_app.control.rig import Rig, mission_with
from tests.robot_app.control.test_missions import PAPER, tally

YELLOW, RED = (230, 200, 30), (150, 30, 40)


def test_tape_round_the_zone_and_a_rug_in_the_doorway_are_driven_over():
    zones = {"paper": Zone(area=(6.0, 1.5, 7.0, 2.5), takes=("paper",))}
    strips = [(5.95, 1.45, 7.05, 1.5), (5.95, 2.5, 7.05, 2.55), (5.95, 1.5, 6.0, 2.5), (7.0, 1.5, 7.05, 2.5)]
    patches = [
        {"area": (4.2, 1, 5.6, 3), "colour": RED},
        *({"area": each, "colour": YELLOW} for each in strips),
    ]
    rig = Rig(mission_with(base=room(partition(0.9)), zones=zones), placed=[PAPER], patches=patches).run()
    assert tally(rig) == [1, 0, 0, 0, 0]
    assert "no-path" not in rig.failures()


@pytest.mark.parametrize("gap_m", [0.01, 0.04])
def test_a_can_is_fetched_from_beside_a_wall_without_touching_it(gap_m):
    zones = {"cans": ZONES["paper"].model_copy(update={"takes": ("pepsican",)})}
    placed = [{"type": "pepsican", "at": (2.4, 4 - 0.033 - gap_m)}]
    assert tally(Rig(mission_with(zones=zones), placed=placed).run()) == [1, 0, 0, 0, 0]


def test_litter_is_fetched_from_where_the_map_shows_a_cabinet_that_has_been_moved():
    mapped = mission_with(base=room(outline((2, 3.0, 2.8, 3.9))))
    rig = Rig(
        mapped,
        world=mission_with(base=room(outline((2, 3.25, 2.8, 3.95)))),
        placed=[PAPER | {"at": (2.4, 3.08)}],
    )
    assert tally(rig.run()) == [1, 0, 0, 0, 0]


def test_what_stays_unsure_from_close_by_is_left_and_reported():
    rig = Rig(mission_with(), placed=[PAPER])
    recogniser = rig.controller.equipment.recognition.recogniser
    detect = recogniser.detect
    recogniser.detect = lambda *given, **named: [each._replace(score=0.6) for each in detect(*given, **named)]
    assert rig.run().output.ending == "completed"
    assert [item["why"] for item in rig.controller.account.uncollected()] == ["unsure"]
    assert rig.world.score()["items"][0]["events"] == {}


@pytest.mark.parametrize(("blocked_s", "goes_round"), [(5, False), (500, True)])
def test_it_waits_a_moment_before_it_takes_a_long_way_round(blocked_s, goes_round):
    ring = FloorMap(lines=(*outline((0, 0, 12, 3)), (1.5, 1.2, 10.5, 1.2)))
    mission = mission_with(
        "(go-to 6 0.6)", floor_map=ring, home=Pose(1.0, 0.6, 0.0), zones={}, has_camera=False
    )
    rig, norths_m = (
        Rig(mission, blockages=[{"area": (4, 0, 4.3, 1.2), "start": 2, "duration": blocked_s}]),
        [],
    )
    assert rig.run(until=lambda: norths_m.append(rig.world.true_pose.y)).output.ending == "completed"
    assert (max(norths_m) > 1.5) == goes_round
