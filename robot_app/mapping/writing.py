"""Writes a map in ROS's format, the robot's trajectory in TUM's, and a mission file to begin from."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from config.errors import InputError
from config.geometry import Pose, wrap_angle
from config.maps.greys import SAVERS_GREY
from robot_app.outputs import Kind, picture_comment, prepare_output, write_output
from skills.estimation.mapping.evidence import Occupancy
from skills.grids.cells import CELL_M

_MARK = f"# {picture_comment('map')}\n"
_BORDER_CELLS = 10  # a narrower grey rim would be read as a gap between beams


def _begins(path: Path, pattern: str) -> bool:
    with path.open("rb") as file:
        return bool(re.match(pattern.encode(), file.read(400)))


_DESCRIPTION = Kind("map", lambda path: _begins(path, _MARK))
_PICTURE = Kind("picture of a map", lambda path: _begins(path, f"P5\n{_MARK}"))
# The format has no room for a mark, so it is known by the map beside it.
_TRAJECTORY = Kind(
    "trajectory",
    lambda path: _begins(path, r"(\S+ ){3}0 0 0 \S+ \S+\n") and path.with_name("map.yaml").is_file(),
)
_MISSION = Kind("mission", lambda _: False)
_FILES = {"map.yaml": _DESCRIPTION, "map.pgm": _PICTURE, "trajectory.tum": _TRAJECTORY}


def prepare_folder(folder: Path, others: Sequence[Path | None]) -> None:
    """Refuses, before the work, a folder in which anything but an earlier map would be replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: a file; the map needs the name of a folder")
    for name, kind in _FILES.items():
        prepare_output(folder / name, kind, others)


def first_mission(home: Pose) -> str:
    place = f"[{home.x:.3f}, {home.y:.3f}, {math.degrees(wrap_angle(home.heading_rad)):.1f}]"
    return f"# Add zones and places with `run-robot map edit`.\nmap: map.yaml\nhome: {place}\n"


def write_map(
    folder: Path, occupancy: Occupancy, trajectory: Iterable[tuple[float, Pose]], mission: str
) -> str:
    """Returns a line that says what was written. A mission file that is there already is left alone."""
    solid, floor, origin = occupancy
    rows, columns = (np.flatnonzero((solid | floor).any(axis=axis)) for axis in (1, 0))
    explored = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    shades = np.full(solid[explored].shape, SAVERS_GREY, np.uint8)
    shades[solid[explored]], shades[floor[explored]] = 0, 254
    shades = np.pad(shades, _BORDER_CELLS, constant_values=SAVERS_GREY)[::-1]
    west, south = np.add(origin, (np.array([columns[0], rows[0]]) - _BORDER_CELLS - 0.5) * CELL_M).tolist()
    description = (
        f"{_MARK}image: map.pgm\nresolution: {CELL_M}\norigin: [{west:.4f}, {south:.4f}, 0.0]\n"
        "mode: trinary\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    header = f"P5\n{_MARK}{len(shades[0])} {len(shades)}\n255\n"
    write_output(folder / "map.pgm", _PICTURE, header.encode() + shades.tobytes())
    write_output(folder / "map.yaml", _DESCRIPTION, description.encode())
    write_output(folder / "trajectory.tum", _TRAJECTORY, "".join(_tum(*each) for each in trajectory).encode())
    if not (folder / "mission.yaml").exists():
        write_output(folder / "mission.yaml", _MISSION, mission.encode())
    width_m, height_m = (np.ptp(columns) + 1) * CELL_M, (np.ptp(rows) + 1) * CELL_M
    floor_m2 = np.count_nonzero(floor) * CELL_M**2
    return f"Map: {folder / 'map.yaml'}, {width_m:.1f} by {height_m:.1f} m, with {floor_m2:.0f} m2 of floor."


def _tum(time_s: float, pose: Pose) -> str:
    half_rad = pose.heading_rad / 2
    stamp = np.format_float_positional(round(time_s, 9), min_digits=6)
    return f"{stamp} {pose.x:.5f} {pose.y:.5f} 0 0 0 {math.sin(half_rad):.7f} {math.cos(half_rad):.7f}\n"
