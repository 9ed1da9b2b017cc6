import json
import re
from pathlib import Path

import numpy as np
import pytest

from config.floor_map import FloorMap, outline
from config.maps.aria import format_aria_map
from config.mission_file import load_mission
from config.occupancy import distances_to_segments, why_off_the_floor
from drivers.sim.simulator import Simulator
from models.library import Library
from raps.sources import read_sources
from robot_app.control.controller import Controller
from robot_app.control.cycle import CycleInput, OperatorEvent, Setup
from robot_app.mapping.exploring import BY_HAND, without_map
from robot_app.session.log.reader import LogReader

WALLS = (*outline((0, 0, 5, 3)), (2.6, 0, 2.6, 1.9))  # the second room does not show from home
MISSION = "map: office.map\nhome: [1, 1, 20]\nforbidden: [[4.3, 0, 5, 0.7]]  # stairs\n"


def write_mission(robot):
    Path("office.map").write_text(format_aria_map(FloorMap(lines=WALLS)))
    Path("robot.yaml").write_text(robot)
    Path("office.yaml").write_text(MISSION + "robot: robot.yaml\n")


@pytest.mark.parametrize(("robot", "tolerance_m"), [("laser: {}", 0.1), ("{}", 0.25)], ids=["laser", "sonar"])
def test_it_maps_the_floor_and_comes_home(cli, robot, tolerance_m):
    write_mission(robot)
    status, output = cli("map explore office.yaml --out made --within 6 --log a.mcap --report a.json")
    report = json.loads(Path("a.json").read_text())
    assert (status, report["collisions"], report["forbidden_entries"]) == (0, 0, 0), output
    if robot == "{}":  # with a laser it is done before the first status line
        assert 5 < float(re.search(r"(\d+) m2 mapped", output)[1]) <= 15
    made, _ = load_mission("made/mission.yaml")
    corners = np.reshape(made.floor_map.lines, (-1, 2))
    assert np.quantile(distances_to_segments(corners, WALLS).min(axis=1), 0.75) < tolerance_m
    along_walls = np.linspace(*np.reshape(WALLS, (-1, 2, 2)).swapaxes(0, 1), 20)
    assert (
        np.quantile(distances_to_segments(along_walls, made.floor_map.lines).min(axis=1), 0.9) < tolerance_m
    )
    for spot in [(0.4, 2.6), (2.2, 0.4), (3, 0.4), (4.6, 2.6), (3.8, 1)]:
        assert why_off_the_floor(made.floor_map, spot) is None
    assert why_off_the_floor(made.floor_map.model_copy(update={"forbidden_areas": ()}), (4.6, 0.3))
    assert np.loadtxt("made/trajectory.tum")[-1, 1:3] == pytest.approx([1, 1], abs=0.3)
    assert "# stairs" in Path("made/mission.yaml").read_text()
    with LogReader(Path("a.mcap")) as log:
        assert not log.preamble.mission["floor_map"]["lines"]


def test_a_held_key_drives_it_over_seen_floor_and_not_into_a_wall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_mission("{}")
    world, simulation = load_mission("office.yaml", ["realism=1", "chairs=0", "distractors=0", "litter={}"])
    mission = without_map(world, 6).model_copy(update={"task": BY_HAND})
    controller = Controller(Setup(mission, read_sources(), Library.shipped(), (), 0))
    simulator, data = Simulator(world, simulation, 9), b""
    for _ in range(200):
        key = OperatorEvent("drive", {"speed": 0.4, "turn": 0})
        data = controller.step(CycleInput(simulator.exchange(data), (key,))).data
    assert simulator.world.true_pose.x > 1.8
    assert simulator.world.score()["collisions"] == 0


def test_the_log_of_an_exploration_replays_and_gives_a_map_too(cli):
    write_mission("laser: {}")
    cli("map explore office.yaml --out made --within 6 --log a.mcap --task '(turn 200)'")
    assert cli("replay a.mcap")[0] == cli("map build a.mcap --out built")[0] == 0
    explored, built = (np.loadtxt(f"{folder}/trajectory.tum") for folder in ("made", "built"))
    assert built[-1] == pytest.approx(explored[-1], abs=0.02)


def test_a_session_that_maps_no_wall_fails_and_writes_nothing(cli):
    write_mission("{}")
    status, _ = cli("map explore office.yaml --out made --within 6 --task '(wait 0)'")
    assert (status, list(Path().glob("made/*"))) == (1, [])


def test_a_folder_with_another_map_is_refused_before_anything_moves(cli):
    write_mission("{}")
    Path("map.yaml").write_text("image: mine.pgm")
    assert (cli("map explore office.yaml --out .")[0], list(Path().glob("logs/*"))) == (2, [])
