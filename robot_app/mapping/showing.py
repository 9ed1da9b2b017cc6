"""`map show`: a mission or a bare map, as a picture and in words."""

from collections.abc import Iterator
from pathlib import Path

from config.geometry import Pose
from config.maps import read_map
from config.mission import Mission
from config.mission_file import load_draft
from config.reading.yaml_file import YamlFile
from robot_app.mapping.drawing import draw_map
from robot_app.mapping.reach import find_reach, find_reach_without_home
from robot_app.outputs import MAP_PICTURE, write_picture

MOST_PATCHES = 10


def show_map(path: Path, resolution_m: float | None, out: Path) -> Iterator[str]:
    """Writes the picture, and yields what there is to say of it."""
    mission, has_home = _read(path, resolution_m)
    reach = find_reach(mission) if has_home else find_reach_without_home(mission)
    write_picture(out, MAP_PICTURE, draw_map(mission, reach, has_home))
    west, south, east, north = mission.floor_map.bounds()
    yield f"The map spans x {west:.1f} to {east:.1f} and y {south:.1f} to {north:.1f} m."
    if not has_home:
        yield "It has no home, so reach is judged from its largest floor."
    for key, why in reach.problems:
        yield f"{'.'.join(key)}: {why}"
    for area_m2, (x, y), why, _ in reach.patches[:MOST_PATCHES]:
        yield f"Unreachable: {area_m2:.1f} m2 around ({x:.1f}, {y:.1f}): {why}"
    if rest := reach.patches[MOST_PATCHES:]:
        yield f"Unreachable: {sum(patch.area_m2 for patch in rest):.1f} m2 in {len(rest)} smaller patches"
    yield f"Picture: {out}"


def _read(path: Path, resolution_m: float | None) -> tuple[Mission, bool]:
    if resolution_m is None and path.suffix.casefold() in (".yaml", ".yml") and not _is_ros_map(path):
        return load_draft(path)
    floor_map = read_map(path, resolution_m)
    home = floor_map.home or Pose(0.0, 0.0, 0.0)
    return Mission(source=path.name, floor_map=floor_map, home=home, zones={}), floor_map.home is not None


def _is_ros_map(path: Path) -> bool:
    keys = YamlFile(path).data
    return (
        isinstance(keys, dict) and "map" not in keys and not keys.keys().isdisjoint({"image", "resolution"})
    )
