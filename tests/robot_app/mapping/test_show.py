from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from config.floor_map import FloorMap, outline
from config.geometry import Pose
from config.mission import Mission, Zone
from robot_app.mapping.drawing import COLOURS
from robot_app.mapping.reach import find_reach


def two_rooms(door_m):
    return [*outline((0, 0, 8, 4)), (4, 0, 4, 2 - door_m / 2), (4, 2 + door_m / 2, 4, 4)]


def write_map(lines):
    rows = [" ".join(str(round(1000 * value)) for value in line) for line in lines]
    Path("floor.map").write_text("\n".join(["2D-Map", "LINES", *rows, "DATA", ""]))


def mission(door_m, forbidden=(), home=(1, 1)):
    return Mission(
        source="test",
        floor_map=FloorMap(lines=two_rooms(door_m), forbidden_areas=forbidden),
        home=Pose(*home, 0),
        zones={"far": Zone(area=(6, 1, 7, 2), takes=()), "near": Zone(area=(2, 1, 3, 2), takes=())},
        places={"desk": (6, 3)},
        rooms={"kitchen": (5, 0, 8, 4)},
    )


def test_behind_a_wide_door_everything_is_in_reach():
    assert find_reach(mission(0.9)) == ([], [])


@pytest.mark.parametrize(
    ("shut", "cause"),
    [
        (mission(0.45), "narrower than the 0.54 m"),
        (mission(0), "walls or furniture"),
        (mission(0.9, [[(3.8, 1), (4.2, 1), (4.2, 3), (3.8, 3)]]), "forbidden"),
    ],
)
def test_all_that_is_shut_off_is_named_with_the_cause(shut, cause):
    problems, (patch,) = find_reach(shut)
    assert {each.key for each in problems} == {("zones", "far"), ("places", "desk"), ("rooms", "kitchen")}
    assert all(cause in each.why for each in (*problems, patch))
    assert patch.area_m2 == pytest.approx(14, abs=1)


def test_a_home_in_a_wall_is_the_only_problem():
    assert [each.key for each in find_reach(mission(0, home=(4, 1))).problems] == [("home",)]


@pytest.mark.parametrize("source", ["floor.map", "mission.yaml"])
def test_a_map_with_no_home_is_drawn_with_its_unreachable_floor(cli, source):
    write_map(two_rooms(0.3))
    Path("mission.yaml").write_text("map: floor.map\n")
    status, output = cli(f"map show {source} --out floor.png")
    assert (status, "Unreachable: 14." in output) == (0, True)
    red, green, _ = np.moveaxis(np.asarray(Image.open("floor.png"), int), 2, 0)
    assert 0.2 < np.mean(red - green > (COLOURS["unreachable"][0] - COLOURS["unreachable"][1]) / 5) < 0.5


def test_the_picture_never_replaces_a_map(cli):
    Image.new("L", (40, 40), 0).save("plan.png")
    before = Path("plan.png").read_bytes()
    assert cli("map show plan.png --resolution 0.05 --out plan.png")[0] == 2
    assert Path("plan.png").read_bytes() == before
    assert "--resolution" in cli("map show plan.png --out other.png")[1]
