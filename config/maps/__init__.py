"""Floor plans from MobileRobots `.map` files, ROS `map_server` files and plain images."""

from pathlib import Path

from pydantic import ValidationError

from config.errors import InputError
from config.floor_map import FloorMap
from config.maps.aria import read_aria_map
from config.maps.image import read_image_map, read_ros_map
from config.reading.text_file import read_text

_IMAGE_SUFFIXES = (".png", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff")
_ROS_SUFFIXES = (".yaml", ".yml")
_WORKING_FILES = {
    ".pbstream": "Cartographer's own state; convert it with cartographer_pbstream_to_ros_map",
    ".posegraph": "slam_toolbox's own state; use its save_map service, and name the .yaml file",
    ".xcf": "GIMP's own format; export it as PGM or PNG",
}
_SMALLEST_M, _LONGEST_M, _LARGEST_M2 = 0.5, 1000.0, 60_000.0
_COPY_LIMIT_MB = 64


def why_wrong_scale(path: Path, resolution_m: float | None, key: str) -> str | None:
    """A plain image needs the size of a pixel, and no other map does. `key` is how the user gives it."""
    if path.suffix.casefold() not in _IMAGE_SUFFIXES:
        return (
            None if resolution_m is None else f"only images need {key}, and {path.name} states its own scale"
        )
    return f"an image needs {key}, the metres that a pixel spans" if resolution_m is None else None


def read_map(path: Path, resolution_m: float | None = None) -> FloorMap:
    """`resolution_m` is the size of a pixel, for a plain image."""
    if cause := why_wrong_scale(path, resolution_m, "--resolution"):
        raise InputError(f"{path}: {cause}")
    if what := _WORKING_FILES.get(path.suffix.casefold()):
        raise InputError(f"{path}: this is {what}")
    if resolution_m is not None:
        floor_map = read_image_map(path, resolution_m)
    elif path.suffix.casefold() in _ROS_SUFFIXES:
        floor_map = read_ros_map(path)
    elif path.suffix.casefold() == ".json":
        floor_map = _read_copy(path)
    else:
        floor_map = read_aria_map(path)
    if not floor_map.lines and not floor_map.points:
        raise InputError(f"{path}: the map has no walls and no obstacle points")
    west, south, east, north = floor_map.bounds()
    width, height = east - west, north - south
    refuse_too_large(str(path), width, height)
    if min(width, height) < _SMALLEST_M:
        cause = "too small for the robot; a .map file is in millimetres, not metres"
        raise InputError(f"{path}: the map spans {width:g} by {height:g} m, {cause}")
    return floor_map


def refuse_too_large(name: str, width_m: float, height_m: float) -> None:
    if max(width_m, height_m) > _LONGEST_M or width_m * height_m > _LARGEST_M2:
        limit = f"{_LONGEST_M:g} m a side and {_LARGEST_M2:,g} square metres"
        raise InputError(f"{name}: the map spans {width_m:g} by {height_m:g} m, past the limit of {limit}")


def _read_copy(path: Path) -> FloorMap:
    """The exact copy of a floor plan that a log held."""
    try:
        return FloorMap.model_validate_json(read_text(path, _COPY_LIMIT_MB))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise InputError(f"{path}: not a floor plan as `to-mission` writes it: {cause}") from None
