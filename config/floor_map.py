"""A floor plan in metres, whichever kind of file it came from."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Self

from config.geometry import Point, Pose
from config.strict import Settings

Segment = tuple[float, float, float, float]  # x1, y1, x2, y2
_HAIR_M = 1.234e-7  # each erased area grows by this more than the last, so that no line lies on its edge


def sides(polygon: Sequence[Point]) -> list[Segment]:
    return [(*corner, *polygon[(index + 1) % len(polygon)]) for index, corner in enumerate(polygon)]


def outline(area: Sequence[float]) -> list[Segment]:
    """The sides of the rectangle x_min, y_min, x_max, y_max, counter-clockwise."""
    west, south, east, north = area
    return sides([(west, south), (east, south), (east, north), (west, north)])


class FloorMap(Settings):
    lines: tuple[Segment, ...] = ()  # faces of walls and furniture
    points: tuple[Point, ...] = ()  # solid spots, each `point_size_m` across
    point_size_m: float = 0.02
    forbidden_lines: tuple[Segment, ...] = ()  # not solid, and never to be crossed
    forbidden_areas: tuple[tuple[Point, ...], ...] = ()  # polygons
    places: dict[str, Pose] = {}  # noqa: RUF012 (pydantic copies it); goals, docks and homes by case-folded name
    home: Pose | None = None
    # If so, `lines` go round what is solid, and `forbidden_lines` round what was explored.
    is_picture: bool = False
    # Set where there is no map yet: the rectangle within which the robot is to make one.
    uncharted: tuple[float, float, float, float] | None = None

    def bounds(self) -> tuple[float, float, float, float]:
        """x_min, y_min, x_max, y_max of all that is solid, or else of what is uncharted."""
        if self.uncharted:
            return self.uncharted
        values = [*chain.from_iterable(self.points), *chain.from_iterable(self.lines)]
        xs, ys = values[::2], values[1::2]
        return min(xs), min(ys), max(xs), max(ys)

    def fences(self) -> list[Segment]:
        """The forbidden lines, the sides of the forbidden areas, and the map's own edge."""
        areas = [side for area in self.forbidden_areas for side in sides(area)]
        return [*self.forbidden_lines, *areas, *outline(self.bounds())]

    def erased(self, areas: Sequence[Sequence[float]]) -> Self:
        """The map less what it draws in these rectangles, such as a shut door. They become floor."""
        lines, points, explored = self.lines, self.points, self.forbidden_lines
        for number, (west, south, east, north) in enumerate(areas, 1):
            hair_m = number * _HAIR_M
            area = west - hair_m, south - hair_m, east + hair_m, north + hair_m
            points = tuple((x, y) for x, y in points if not (west <= x <= east and south <= y <= north))
            cut_faces = _edges_of(area, lines, enclosed=True) if self.is_picture else ()
            lines = (*_outside(area, lines), *cut_faces)
            if self.is_picture and explored:
                explored = (*_outside(area, explored), *_edges_of(area, explored, enclosed=False))
        return self.model_copy(update={"lines": lines, "points": points, "forbidden_lines": explored})


def _outside(area: Sequence[float], segments: Sequence[Segment]) -> Iterator[Segment]:
    """The parts of the segments that lie outside a rectangle."""
    for segment in segments:
        x1, y1, x2, y2 = segment
        enters, leaves = 0.0, 1.0  # as shares of its length
        for start, run, low, high in ((x1, x2 - x1, *area[::2]), (y1, y2 - y1, *area[1::2])):
            if run:
                first, last = sorted(((low - start) / run, (high - start) / run))
                enters, leaves = max(enters, first), min(leaves, last)
            elif not low < start < high:
                leaves = 0.0
        if enters >= leaves:
            yield segment
            continue
        if enters > 0:
            yield x1, y1, x1 + enters * (x2 - x1), y1 + enters * (y2 - y1)
        if leaves < 1:
            yield x1 + leaves * (x2 - x1), y1 + leaves * (y2 - y1), x2, y2


def _edges_of(area: Sequence[float], outlines: Sequence[Segment], enclosed: bool) -> Iterator[Segment]:
    """The parts of a rectangle's edge that closed outlines enclose, or those that they do not."""
    for along, across in ((0, 1), (1, 0)):
        low, high = area[along], area[along + 2]
        for level in (area[across], area[across + 2]):
            crossings = sorted(
                each[along]
                + (level - each[across]) * (each[along + 2] - each[along]) / (each[across + 2] - each[across])
                for each in outlines
                if (each[across] > level) != (each[across + 2] > level)
            )
            stops = [low, *(min(max(crossing, low), high) for crossing in crossings), high]
            for index, (start, end) in enumerate(pairwise(stops)):
                if index % 2 == enclosed and start < end:
                    yield (level, start, level, end) if along else (start, level, end, level)
