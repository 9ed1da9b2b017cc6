"""A floor plan in metres, whichever kind of file it came from."""

from collections.abc import Sequence

from config.geometry import Point, Pose
from config.strict import Settings

Segment = tuple[float, float, float, float]  # x1, y1, x2, y2


def outline(area: Sequence[float]) -> list[Segment]:
    """The sides of the rectangle x_min, y_min, x_max, y_max, counter-clockwise."""
    west, south, east, north = area
    corners = [(west, south), (east, south), (east, north), (west, north)]
    return [(*corners[index], *corners[(index + 1) % 4]) for index in range(4)]


class FloorMap(Settings):
    lines: tuple[Segment, ...] = ()  # faces of walls and furniture
    points: tuple[Point, ...] = ()  # solid spots, each `point_size_m` across
    point_size_m: float = 0.02
    forbidden_lines: tuple[Segment, ...] = ()  # not solid, and never to be crossed
    forbidden_areas: tuple[tuple[Point, ...], ...] = ()  # polygons
    places: dict[str, Pose] = {}  # noqa: RUF012 (pydantic copies it); goals, docks and homes by case-folded name
    home: Pose | None = None
