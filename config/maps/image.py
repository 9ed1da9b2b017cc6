"""Maps that are pictures: dark is solid, light is free, and grey is unexplored and so forbidden."""

import math
import re
import warnings
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from config.errors import InputError, nearest
from config.floor_map import FloorMap, Segment
from config.geometry import Pose
from config.maps.greys import GREY_TOLERANCE, SAVERS_GREY, Cells, interpret_grey
from config.occupancy import Grid
from config.reading.yaml_file import YamlFile
from config.strict import Section, written_as

_MOST_PIXELS = 100_000_000
_MOST_SEGMENTS = 200_000
_MOST_CORNERS = 10 * _MOST_SEGMENTS  # a slanting face has many
_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "TIFF")
_MISSPELT_LIKENESS = 0.7
_AnyCase = BeforeValidator(lambda word: word.casefold() if isinstance(word, str) else word)
# map_saver writes this angle for a map that was published without an orientation.
_NanIsZero = BeforeValidator(lambda word: 0 if re.fullmatch(r"(?i)-?\.?nan", str(word)) else word)
_Origin = tuple[float, float, Annotated[float, _NanIsZero]]


class _Description(Section):
    """A ROS `map_server` file."""

    image: str
    resolution: float = Field(ge=0.001, le=1)
    # Of the lower-left corner.
    origin: Annotated[_Origin, written_as("[x, y, angle in radians]")] = (0.0, 0.0, 0.0)
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], _AnyCase] = "trinary"

    @model_validator(mode="before")
    @classmethod
    def _skip_other_tools_keys(cls, data: Any) -> Any:
        """As ROS does. One that looks like a misspelling of an absent key stays, to be refused."""
        if not isinstance(data, dict):
            return data
        absent = cls.model_fields.keys() - data.keys()
        return {
            key: value
            for key, value in data.items()
            if key in cls.model_fields or nearest(key, absent, _MISSPELT_LIKENESS)
        }


def read_ros_map(path: Path) -> FloorMap:
    file = YamlFile(path)
    description = file.parse(_Description)
    if description.free_thresh > description.occupied_thresh:
        raise file.error(("free_thresh",), "must not be above occupied_thresh")
    if abs(angle := description.origin[2]) > math.tau + 0.01:
        cause = f"its angle is in radians; if {angle:g} is degrees, write {math.radians(angle):.6g}"
        raise file.error(("origin",), cause)
    return _trace(_find_picture(file, description.image), description)


def _find_picture(file: YamlFile, name: str) -> Path:
    """Savers write the picture beside the description, but record the path that they were given."""
    try:
        return file.beside("image", name)
    except (InputError, PermissionError):
        if (beside := file.path.parent / PureWindowsPath(name).name).is_file():
            return beside
        raise


def read_image_map(path: Path, resolution_m: float) -> FloorMap:
    return _trace(path, _Description(image=path.name, resolution=resolution_m))


def _trace(path: Path, description: _Description) -> FloorMap:
    shade, opaque = _read_shades(path)
    levels = np.arange(256)
    if description.mode == "raw":
        lightness = np.where(levels <= 100, 255 - 2.55 * levels, SAVERS_GREY)
    else:
        lightness = 255 - levels if description.negate else levels
    occupancy = 1 - lightness / 255
    is_solid, is_free = occupancy > description.occupied_thresh, occupancy < description.free_thresh
    if description.mode == "raw":
        is_solid[101:] = is_free[101:] = False
    elif description.mode == "trinary":
        # ROS 2 saves a free_thresh of 0.25, under which its own grey would be free.
        is_free[abs(lightness - SAVERS_GREY) <= GREY_TOLERANCE] = False
    solid = is_solid[shade] & opaque
    grey = ~(solid | (is_free[shade] & opaque))
    shade = np.where(opaque, lightness.astype(np.uint8)[shade], SAVERS_GREY)
    grey_walls, unexplored = interpret_grey(grey, solid, shade, description.resolution)

    def outlines(cells: Cells) -> tuple[Segment, ...]:
        cell_m, frame = description.resolution, Pose(*description.origin)
        grid = Grid(np.ascontiguousarray(cells[::-1]), (cell_m / 2, cell_m / 2), cell_m)
        # Tracing a photograph's noise would take minutes, so its corners are counted first.
        if _corners(cells) > _MOST_CORNERS or len(segments := grid.outlines()) > _MOST_SEGMENTS:
            raise InputError(f"{path}: more than {_MOST_SEGMENTS:,} wall faces; is this a floor plan?")
        return tuple((*frame.to_world(x1, y1), *frame.to_world(x2, y2)) for x1, y1, x2, y2 in segments)

    return FloorMap(
        lines=outlines(solid | grey_walls),
        forbidden_lines=outlines(~unexplored) if unexplored.any() else (),
        is_picture=True,
    )


def _corners(cells: Cells) -> int:
    edges = cells[1:] ^ cells[:-1]
    return int(np.count_nonzero(edges[:, 1:] ^ edges[:, :-1]))


def _read_shades(path: Path) -> tuple[np.typing.NDArray[np.uint8], Cells]:
    """Each pixel's grey level, and whether it is opaque."""
    from PIL import Image, UnidentifiedImageError  # slow to import, and other maps do not need it

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > _MOST_PIXELS:  # a small file can unpack to gigabytes
                raise Image.DecompressionBombError
            if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
                pixels = (np.asarray(picture) >> 8).astype(np.uint8)
            elif picture.has_transparency_data:
                pixels = np.asarray(picture.convert("RGBA"))
            else:
                pixels = np.asarray(picture if picture.mode == "L" else picture.convert("RGB"))
    except Image.DecompressionBombError:
        raise InputError(f"{path}: larger than the limit of {_MOST_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a readable PNG, PGM, BMP, JPEG or TIFF image") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "not a readable image: it is cut off or damaged"
        raise InputError(f"{path}: {cause}") from None
    channels = np.atleast_3d(pixels)
    colours = channels[..., :3]
    shade = (colours.sum(2, np.uint16) // colours.shape[2]).astype(np.uint8)
    return shade, np.asarray((channels[..., 3:] > 127).all(2))
