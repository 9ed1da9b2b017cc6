"""Maps that are pictures: dark is solid, light is free, and grey is unexplored and so forbidden."""

import math
import warnings
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BeforeValidator, Field

from config.errors import InputError
from config.floor_map import FloorMap, Segment
from config.geometry import Pose
from config.occupancy import Grid
from config.reading.yaml_file import YamlFile
from config.strict import Section

_MOST_PIXELS = 100_000_000
_MOST_SEGMENTS = 200_000
_MOST_CORNERS = 10 * _MOST_SEGMENTS  # a slanting face has many
_UNREADABLE = "not a readable PNG, PGM, BMP, JPEG or TIFF image"
_SPECK_M = 0.15  # unexplored streaks thinner than this are gaps between laser rays
_UNEXPLORED_GREY = 205
_AnyCase = BeforeValidator(lambda word: word.casefold() if isinstance(word, str) else word)


class _Description(Section):
    """A ROS `map_server` file."""

    image: str
    resolution: float = Field(ge=0.001, le=1)
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of the lower-left corner; the angle is in radians
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], _AnyCase] = "trinary"


def read_ros_map(path: Path) -> FloorMap:
    file = YamlFile(path)
    description = file.parse(_Description)
    if description.free_thresh > description.occupied_thresh:
        raise file.error(("free_thresh",), "must not be above occupied_thresh")
    if abs(angle := description.origin[2]) > math.tau + 0.01:
        cause = f"its angle is in radians; if {angle:g} is degrees, write {math.radians(angle):.6g}"
        raise file.error(("origin",), cause)
    return _trace(file.beside("image", description.image), description)


def read_image_map(path: Path, resolution_m: float) -> FloorMap:
    return _trace(path, _Description(image=path.name, resolution=resolution_m))


def _trace(path: Path, description: _Description) -> FloorMap:
    shade, opaque = _read_shades(path)
    levels = np.arange(256)
    if description.mode == "raw":
        occupancy = np.where(levels <= 100, levels / 100, np.nan)
    else:
        occupancy = levels / 255 if description.negate else 1 - levels / 255
    is_solid, is_free = occupancy > description.occupied_thresh, occupancy < description.free_thresh
    if description.mode == "trinary" and not description.negate:
        is_free[_UNEXPLORED_GREY] = False  # ROS 2 saves a free_thresh of 0.25, under which this grey is free
    solid = is_solid[shade] & opaque
    unexplored = ~(solid | (is_free[shade] & opaque))
    speck = np.ones((round(_SPECK_M / description.resolution) | 1,) * 2, np.uint8)
    unexplored = cv2.morphologyEx(unexplored.view(np.uint8), cv2.MORPH_OPEN, speck).view(bool)

    def outlines(cells: np.typing.NDArray[np.bool_]) -> tuple[Segment, ...]:
        cell_m, frame = description.resolution, Pose(*description.origin)
        grid = Grid(np.ascontiguousarray(cells[::-1]), (cell_m / 2, cell_m / 2), cell_m)
        # Tracing a photograph's noise would take minutes, so its corners are counted first.
        if _corners(cells) > _MOST_CORNERS or len(segments := grid.outlines()) > _MOST_SEGMENTS:
            raise InputError(f"{path}: more than {_MOST_SEGMENTS:,} wall faces; is this a floor plan?")
        return tuple((*frame.to_world(x1, y1), *frame.to_world(x2, y2)) for x1, y1, x2, y2 in segments)

    return FloorMap(lines=outlines(solid), forbidden_lines=outlines(~unexplored) if unexplored.any() else ())


def _corners(cells: np.typing.NDArray[np.bool_]) -> int:
    edges = cells[1:] ^ cells[:-1]
    return int(np.count_nonzero(edges[:, 1:] ^ edges[:, :-1]))


def _refuse_unfit(path: Path) -> None:
    """From the header alone: a small file can unpack to gigabytes."""
    from PIL import Image  # slow to import, and other maps do not need it

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as picture:
            is_too_large = picture.width * picture.height > _MOST_PIXELS
    except Image.DecompressionBombError:
        is_too_large = True
    except (OSError, ValueError):
        raise InputError(f"{path}: {_UNREADABLE}") from None
    if is_too_large:
        raise InputError(f"{path}: larger than the limit of {_MOST_PIXELS // 10**6} megapixels")


def _read_shades(path: Path) -> tuple[np.typing.NDArray[np.uint8], np.typing.NDArray[np.bool_]]:
    """Each pixel's grey level, and whether it is opaque."""
    _refuse_unfit(path)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        image = None
    if image is None or image.dtype.kind != "u":
        raise InputError(f"{path}: {_UNREADABLE}")
    channels = np.atleast_3d(image // 256 ** (image.itemsize - 1)).astype(np.uint8)
    colours = channels[..., :3]
    shade = (colours.sum(2, np.uint16) // colours.shape[2]).astype(np.uint8)
    return shade, np.asarray((channels[..., 3:] > 127).all(2))
