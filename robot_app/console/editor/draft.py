"""A mission file that is being laid out: what is wrong with a layout, and saving it."""

import codecs
import copy
import hashlib
import os
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import yaml

from config.errors import InputError
from config.maps import read_map
from config.mission_file import MissionFile, build_mission, read_drawn_map
from config.reading.mission_checks import find_problems
from config.reading.yaml_file import YamlFile
from config.simulation import LITTER_TYPES
from robot_app.console.editor.layout import KINDS, Shape, as_keys, read_shapes, rewrite
from robot_app.mapping.reach import Problem, find_reach, find_reach_without_home
from robot_app.outputs import write_whole

Json = dict[str, Any]
_NO_HOME = Problem(("home",), "is not placed yet, so reach is judged from the largest floor")


def start_mission_file(path: Path, floor: Path, resolution_m: float | None) -> None:
    """Writes a mission file that names a map and nothing else."""
    if path.exists():
        raise InputError(f"{path}: it exists, and --map starts a new mission file; leave --map out")
    read_map(floor, resolution_m)
    keys: Json = {"map": Path(os.path.relpath(floor.resolve(), path.resolve().parent)).as_posix()}
    keys |= {"map_resolution": resolution_m} if resolution_m else {}
    write_whole(path, yaml.safe_dump(keys, allow_unicode=True).encode())


class Draft:
    """Its methods raise InputError."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.open()

    def open(self) -> Json:
        """Reads the file afresh, and gives all that the page starts from."""
        file = YamlFile(self._path)
        if isinstance(file.data, dict) and "image" in file.data:
            cause = f"this is a map; start a mission on it with: map edit mission.yaml --map {self._path}"
            raise InputError(f"{self._path}: {cause}")
        written = file.parse(MissionFile)
        self._file, self._drawn = file, read_drawn_map(file, written)
        mission, shapes = build_mission(file, written, self._drawn), read_shapes(file)
        taken = (name for shape in shapes for name in shape.takes)
        return {
            "name": self._path.name,
            "mapName": written.map,
            "floorMap": self._drawn.model_dump(),
            "robot": mission.robot.model_dump(),
            "types": list(dict.fromkeys([*LITTER_TYPES, *written.simulation.kinds, *taken])),
            **_as_saved(shapes),
        }

    def review(self, shapes: Sequence[Shape], with_floor: bool) -> Json:
        """Says what cannot be reached and why. `with_floor` asks for the map less what is rubbed out."""
        file = self._with(shapes)
        written = file.parse(MissionFile)
        mission = build_mission(file, written, self._drawn)
        if written.home or self._drawn.home:
            problems, patches = find_reach(mission)
        else:
            problems, patches = find_reach_without_home(mission)
            problems.insert(0, _NO_HOME)
        if not problems:  # the rest of what `run` would refuse
            first = islice(find_problems(mission, written.simulation, written.forbidden), 1)
            problems = [Problem(tuple(map(str, place)), why) for place, why in first]
        floor = mission.floor_map.model_copy(update={"forbidden_areas": self._drawn.forbidden_areas})
        return {
            "problems": [{"key": key, "why": why, "shape": _index_of(key, shapes)} for key, why in problems],
            "patches": [patch._asdict() for patch in patches],
            "floorMap": floor.model_dump() if with_floor else None,
        }

    def save(self, shapes: Sequence[Shape], version: str) -> Json:
        """Keeps whatever else was changed in the file meanwhile. `version` is of the shapes last read."""
        self._with(shapes).parse(MissionFile)
        file = YamlFile(self._path)
        saved = read_shapes(file)
        if _as_saved(saved)["version"] != version:
            raise InputError(f"{self._path}: its layout was changed elsewhere; reload the page to see it")
        if not os.access(self._path, os.W_OK):
            raise InputError(f"{self._path}: cannot be written: permission denied")
        before = self._path.read_bytes()
        mark = codecs.BOM_UTF8 * before.startswith(codecs.BOM_UTF8)
        try:
            after = mark + rewrite(before.decode("utf-8-sig"), saved, shapes).encode()
        except (yaml.YAMLError, LookupError, ValueError):
            after = b""  # it is written in a way that splicing does not know, and is refused below
        if not _holds(after, shapes, file):
            cause = "the change cannot be made without making others, as where a YAML alias shares a value"
            raise InputError(f"{self._path}: {cause}; make it in a text editor")
        mode = self._path.stat().st_mode
        write_whole(self._path.resolve(), after)
        self._path.chmod(mode)
        self._file = YamlFile(self._path)
        return _as_saved(read_shapes(self._file))

    def _with(self, shapes: Sequence[Shape]) -> YamlFile:
        file = copy.copy(self._file)
        file.data = file.data | as_keys(shapes)
        return file


def _as_saved(shapes: Sequence[Shape]) -> Json:
    return {"shapes": shapes, "version": hashlib.sha256(msgspec.json.encode(shapes)).hexdigest()}


def _index_of(key: tuple[str, ...], shapes: Sequence[Shape]) -> int | None:
    keys = ((shape.kind, shape.name.casefold()) if shape.name else (shape.kind,) for shape in shapes)
    return next((index for index, each in enumerate(keys) if each == key), None)


def _holds(data: bytes, shapes: Sequence[Shape], before: YamlFile) -> bool:
    """Whether a new text reads as these shapes, with every other key as before."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mission.yaml")).write_bytes(data)
        try:
            after = YamlFile(path)
            is_as_wanted = as_keys(read_shapes(after)) == as_keys(shapes)
        except InputError:
            return False
    others = [
        {key: value for key, value in each.data.items() if key not in KINDS} for each in (before, after)
    ]
    return is_as_wanted and others[0] == others[1]
