"""`map explore`: a session whose controller has no map, and the files of the one that it makes."""

import io
import math
import os
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from config.floor_map import FloorMap
from config.geometry import Pose
from config.mission import Mission
from config.mission_file import SHIPPED_MISSION, load_for_real_robot, load_mission
from config.simulation import Simulation
from robot_app.cli.attempt import Attempt
from robot_app.cli.session.running import RunOptions, run_loaded
from robot_app.hardware.options import SIMULATOR
from robot_app.mapping.writing import first_mission, prepare_folder, write_map
from robot_app.session.running import Report, Session
from robot_app.session.terminal import printable

EXPLORE, BY_HAND = "(explore)", "(map-by-hand)"
MOST_OPENINGS = 5


def without_map(mission: Mission, within_m: float) -> Mission:
    """All that the robot is told: its home, its settings, and where it must not go."""
    x, y, _ = mission.home
    drawn = mission.floor_map
    floor_map = FloorMap(
        uncharted=(x - within_m, y - within_m, x + within_m, y + within_m),
        forbidden_areas=drawn.forbidden_areas,
        forbidden_lines=() if drawn.is_picture else drawn.forbidden_lines,
    )
    return mission.model_copy(
        update={"floor_map": floor_map, "zones": {}, "places": {}, "rooms": {}, "dock": None, "expect": {}}
    )


def explore_command(options: RunOptions, attempt: Attempt, out: Path, within_m: float) -> bool:
    """Whether the exploration was completed. What has been mapped is written however it ends."""
    is_simulated = options.robot == SIMULATOR
    source = options.mission or (SHIPPED_MISSION if is_simulated else None)
    if is_simulated:
        given, simulation = load_mission(source, options.overrides, options.task)
    else:
        given = load_for_real_robot(source).model_copy(update={"task": options.task or EXPLORE})
        simulation = Simulation()
    prepare_folder(out, [options.mission, options.log, options.report])
    mission_text = _mission_on_new_map(source, given.home, out)

    saved_after = []  # how the session ended, if a map came of it

    def finish(session: Session, report: Report) -> None:
        from skills.estimation.mapping.estimation import MappingEstimation  # these compile kernels
        from skills.exploring.frontiers import openings_left

        estimation = session.controller.equipment.estimation
        assert isinstance(estimation, MappingEstimation)
        occupancy, trajectory = estimation.charting.finish()
        report["unexplored"] = openings_left(session.controller.world, estimation.charting, occupancy)
        if not occupancy.solid.any():
            print("It mapped no wall, so nothing was written.", flush=True)
            return
        for opening in report["unexplored"][:MOST_OPENINGS]:
            x, y = opening["around"]
            print(f"Not explored: beyond an opening {opening['width_m']} m wide, around ({x}, {y})")
        print(printable(write_map(out, occupancy, trajectory, mission_text)), flush=True)
        saved_after.append(report["outcome"])

    world = given if is_simulated else None
    run_loaded(options, without_map(given, within_m), simulation, attempt, world, finish)
    return saved_after == ["completed"] or (saved_after == ["stopped"] and options.task == BY_HAND)


def _mission_on_new_map(source: Path | None, home: Pose, out: Path) -> str:
    """The frame is the same, so the mission's other keys still hold."""
    if source is None:
        return first_mission(home)
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    try:
        keys = yaml.load(source.read_text("utf-8-sig")) or {}
    except YAMLError:  # our own reader forgives more
        return first_mission(home)
    for key in ("map_resolution", "erase"):
        keys.pop(key, None)
    keys["map"] = "map.yaml"
    keys.setdefault("home", [home.x, home.y, round(math.degrees(home.heading_rad), 3)])
    if keys.get("robot") and (robot_file := source.parent / str(keys["robot"])).is_file():
        keys["robot"] = os.path.relpath(robot_file.resolve(), out.resolve())
    yaml.dump(keys, text)
    return text.getvalue()
