"""Reads a mission file and the files that it names."""

import math
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import Field, JsonValue

from config.errors import InputError
from config.floor_map import FloorMap, outline
from config.geometry import Pose, wrap_angle
from config.maps import read_map, why_wrong_scale
from config.mission import DEFAULT_TASK, Area, Mission, Name, Zone
from config.reading.mission_checks import find_problems
from config.reading.robot_file import read_robot
from config.reading.yaml_file import YamlFile
from config.robot import RobotSettings
from config.simulation import Simulation
from config.strict import Section, Spot, WrittenPose

SHIPPED = Path(str(files("config") / "data"))
SHIPPED_MISSION = SHIPPED / "office.yaml"
_SHIPPED_ROBOT = "pioneer2dx.yaml"


class MissionFile(Section):
    map: str
    map_resolution: float | None = Field(None, ge=0.001, le=1)
    home: WrittenPose | None = None
    zones: dict[Name, Zone] = Field(default_factory=dict, max_length=1000)
    places: dict[Name, Spot] = Field(default_factory=dict, max_length=1000)
    rooms: dict[Name, Area] = Field(default_factory=dict, max_length=1000)
    forbidden: tuple[Area, ...] = Field((), max_length=1000)
    erase: tuple[Area, ...] = Field((), max_length=1000)  # what the map draws there is rubbed out
    dock: WrittenPose | None = None
    expect: dict[str, JsonValue] = Field(default_factory=dict)
    robot: str | None = None
    task: str = DEFAULT_TASK
    time_limit: float = Field(3600.0, gt=0)
    simulation: Simulation = Simulation()


def load_mission(
    path: Path | str | None, overrides: Sequence[str] = (), task: str | None = None
) -> tuple[Mission, Simulation]:
    """None is the shipped mission. Each override is `key=value` for the `simulation:` section.

    `task` replaces the file's. Raises InputError for anything unusable, an unreachable zone included.
    """
    if task is not None and not task.strip():
        raise InputError(f"--task: is empty; give a RAP call, such as {DEFAULT_TASK}")
    file = YamlFile(SHIPPED_MISSION if path is None else Path(path))
    for override in overrides:
        key, equals, value = override.partition("=")
        if not (equals and value.strip()):
            raise InputError(f"--set {override}: expected key=value, such as lighting=0.5")
        file.override(("simulation", *key.strip().split(".")), value, f"--set {override}")
    written = file.parse(MissionFile)
    drawn = read_drawn_map(file, written)
    if not (written.home or drawn.home):
        raise file.error(("home",), f"is missing, and {written.map} has no RobotHome")
    mission = build_mission(file, written, drawn, task)
    for place, cause in find_problems(mission, written.simulation, written.forbidden):
        raise file.error(place, cause)
    return mission, written.simulation


def load_draft(path: Path) -> tuple[Mission, bool]:
    """Reads a mission that is being laid out, unchecked against its map, and says whether it has a home."""
    file = YamlFile(path)
    written = file.parse(MissionFile)
    drawn = read_drawn_map(file, written)
    return build_mission(file, written, drawn), bool(written.home or drawn.home)


def load_for_real_robot(path: Path | None) -> Mission:
    """For work that needs no map, such as checking the robot or exploring, so the file need name none.

    A map that it names gives its home and forbidden places. Nothing is checked against that map.
    """
    if path is None:
        return Mission(source="the command", floor_map=FloorMap(), home=Pose(0.0, 0.0, 0.0), zones={})
    file = YamlFile(path)
    if isinstance(file.data, dict) and "map" not in file.data:
        file.data["map"] = "none"
        return build_mission(file, file.parse(MissionFile), FloorMap())
    return load_draft(path)[0]


def read_drawn_map(file: YamlFile, written: MissionFile) -> FloorMap:
    """Reads the map as its own file draws it, without what the mission adds or rubs out."""
    path = file.beside("map", written.map)
    if cause := why_wrong_scale(path, written.map_resolution, "`map_resolution`"):
        raise file.error(("map_resolution" if written.map_resolution else "map",), cause)
    return read_map(path, written.map_resolution)


def build_mission(file: YamlFile, written: MissionFile, drawn: FloorMap, task: str | None = None) -> Mission:
    """Nothing is checked against the map. A mission that has no home gets one at the origin."""
    floor_map = drawn.erased(written.erase) if written.erase else drawn
    forbidden = [tuple(side[:2] for side in outline(area)) for area in written.forbidden]
    names = [name for key in ("zones", "places", "rooms") if getattr(written, key) for name in file.data[key]]
    return Mission(
        source=file.path.name,
        floor_map=floor_map.model_copy(update={"forbidden_areas": (*floor_map.forbidden_areas, *forbidden)}),
        home=_pose(written.home) or drawn.home or Pose(0.0, 0.0, 0.0),
        zones=written.zones,
        places=written.places,
        rooms=written.rooms,
        spellings={name.casefold(): name for name in names if name != name.casefold()},
        dock=_pose(written.dock),
        expect=written.expect,
        robot=_robot(file, written.robot),
        task=task or written.task,
        time_limit_s=written.time_limit,
    )


def _pose(written: tuple[float, float, float] | None) -> Pose | None:
    return written and Pose(*written[:2], wrap_angle(math.radians(written[2])))


def _robot(file: YamlFile, name: str | None) -> RobotSettings:
    if name is None or (name == _SHIPPED_ROBOT and not (file.path.parent / name).exists()):
        return RobotSettings()
    return read_robot(file.beside("robot", name))
