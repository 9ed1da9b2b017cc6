"""A picture of a map, with axes in metres and all that a mission lays out on it."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from config.floor_map import Segment, outline, sides
from config.geometry import Point, Pose
from config.mission import Mission, Rectangle
from config.occupancy import as_array
from models.images import Image as Pixels
from robot_app.mapping.reach import Reach

LONGEST_PX, SHORTEST_PX = 1400, 780
MARGIN_PX, KEY_PX, TEXT_PX = 56, 30, 15
FINENESS = 2  # it is drawn this much larger and then reduced, which smooths the lines
COLOURS = {
    "wall": (30, 30, 30),
    "forbidden or unexplored": (150, 110, 190),
    "unreachable": (215, 50, 40),
    "zone": (20, 140, 70),
    "room": (170, 120, 20),
    "place": (20, 90, 200),
}
_GRID, _AXIS, _LITTER = (228, 228, 228), (90, 90, 90), (230, 110, 0)
_TINT = 60  # of 255
Colour = tuple[int, int, int]


def draw_map(
    mission: Mission, reach: Reach, has_home: bool, litter: Sequence[tuple[str, Point]] = ()
) -> Pixels:
    """What cannot be reached is red. Returns BGR pixels."""
    floor_map, faulty = mission.floor_map, {problem.key for problem in reach.problems}
    sheet = _Sheet(floor_map.bounds())

    def colour(kind: str, *key: str) -> Colour:
        return COLOURS["unreachable" if key in faulty else kind]

    edges = [side for patch in reach.patches for each in patch.outlines for side in sides(each)]
    sheet.shade(edges, COLOURS["unreachable"])
    if floor_map.is_picture:
        unexplored = floor_map.forbidden_lines and (*floor_map.forbidden_lines, *outline(sheet.bounds))
        sheet.shade(unexplored, COLOURS["forbidden or unexplored"])
        sheet.shade(floor_map.lines, COLOURS["wall"])
    for area in floor_map.forbidden_areas:
        sheet.shade(sides(area), COLOURS["forbidden or unexplored"])
    sheet.lines(floor_map.forbidden_lines, COLOURS["forbidden or unexplored"])
    sheet.lines(floor_map.lines, COLOURS["wall"])
    sheet.dots(floor_map.points, COLOURS["wall"])
    for name, room in mission.rooms.items():
        sheet.lines(outline(room), colour("room", "rooms", name))
        sheet.text((room[0], room[3]), f" {name}", colour("room", "rooms", name), "la")
    for name, zone in mission.zones.items():
        west, south, east, north = zone.area
        sheet.shade(outline(zone.area), colour("zone", "zones", name))
        sheet.text(((west + east) / 2, (south + north) / 2), name, colour("zone", "zones", name), "mm")
    places = {name: pose[:2] for name, pose in floor_map.places.items()} | mission.places
    for name, spot in places.items():
        sheet.mark(spot, name, colour("place", "places", name))
    for name, pose in (("home", mission.home if has_home else None), ("dock", mission.dock)):
        if pose:
            sheet.arrow(pose, colour("place", name))
            sheet.mark(pose[:2], name, colour("place", name))
    for label, spot in litter:
        sheet.mark(spot, label, _LITTER)
    return sheet.finish(COLOURS | ({"litter": _LITTER} if litter else {}))


def _tick_step_m(span_m: float) -> float:
    """A round step that gives no more than twenty ticks."""
    decade = 10 ** math.floor(math.log10(span_m / 20))
    return float(next(decade * digit for digit in (1, 2, 5, 10) if span_m / (decade * digit) <= 20))


class _Sheet:
    """Takes metres on the map."""

    def __init__(self, bounds: Rectangle) -> None:
        border_m = 0.03 * max(bounds[2] - bounds[0], bounds[3] - bounds[1])
        self.bounds = np.add(bounds, np.multiply((-1, -1, 1, 1), border_m)).tolist()
        west, south, east, north = self.bounds
        self._px_per_m = FINENESS * LONGEST_PX / max(east - west, north - south)
        width, height = (round(self._px_per_m * span_m / FINENESS) for span_m in (east - west, north - south))
        size = max(width + 2 * MARGIN_PX, SHORTEST_PX), height + 2 * MARGIN_PX + KEY_PX
        self._image = Image.new("RGB", (FINENESS * size[0], FINENESS * size[1]), "white")
        self._pen = ImageDraw.Draw(self._image)
        self._font = ImageFont.load_default(FINENESS * TEXT_PX)
        self._draw_axes()

    def lines(self, segments: Iterable[Segment], colour: Colour, width_px: int = 2) -> None:
        for ends in self._pixels(as_array(segments, 4).reshape(-1, 2)).reshape(-1, 4).tolist():
            self._pen.line(ends, colour, FINENESS * width_px)

    def dots(self, points: Sequence[Point], colour: Colour) -> None:
        pixels = np.unique(self._pixels(as_array(points, 2)).astype(int), axis=0)
        for nudge in np.ndindex(FINENESS + 1, FINENESS + 1):
            self._pen.point((pixels + nudge - 1).ravel().tolist(), colour)

    def shade(self, outlines: Iterable[Segment], colour: Colour) -> None:
        """Tints what closed outlines enclose: all that has an odd number of them to its left."""
        width, height = self._image.size
        ends = self._pixels(as_array(outlines, 4).reshape(-1, 2, 2))
        if not len(ends):
            return
        first_rows, end_rows = np.sort(np.ceil(ends[..., 1]).clip(0, height).astype(int)).T
        counts, top = end_rows - first_rows, first_rows.min()
        rows = np.arange(counts.sum()) + np.repeat(end_rows - counts.cumsum(), counts)
        (x1, x2), (y1, y2) = np.repeat(ends, counts, axis=0).T
        columns = (x1 + (rows - y1) * (x2 - x1) / (y2 - y1)).clip(0, width).astype(int)
        crossings = np.zeros((end_rows.max() - top + 1, width + 1), np.uint8)
        np.add.at(crossings, (rows - top, columns), 1)
        opacity = crossings.cumsum(axis=1, dtype=np.uint8) % 2 * _TINT
        self._image.paste(colour, (0, top), Image.fromarray(opacity))

    def text(self, spot: Point, text: str, colour: Colour, anchor: str) -> None:
        at = tuple(self._pixels(np.array([spot]))[0].tolist())
        line = " ".join(text.splitlines())
        self._pen.text(at, line, colour, self._font, anchor, stroke_width=FINENESS, stroke_fill="white")

    def mark(self, spot: Point, name: str, colour: Colour) -> None:
        self.text((spot[0], spot[1] + 7 * FINENESS / self._px_per_m), name, colour, "md")
        self._pen.circle(self._pixels(np.array([spot]))[0].tolist(), 5 * FINENESS, colour)

    def arrow(self, pose: Pose, colour: Colour) -> None:
        self.lines([(*pose[:2], *pose.to_world(22 * FINENESS / self._px_per_m, 0))], colour, 3)

    def finish(self, key: dict[str, Colour]) -> Pixels:
        left, top = FINENESS * MARGIN_PX, self._image.height - FINENESS * KEY_PX
        for name, colour in key.items():
            self._pen.circle((left, top), 5 * FINENESS, colour)
            self._pen.text((left + 9 * FINENESS, top), name, _AXIS, self._font, "lm")
            left += round(self._font.getlength(name)) + 32 * FINENESS
        return np.ascontiguousarray(np.asarray(self._image.reduce(FINENESS))[..., ::-1])

    def _pixels(self, spots: np.typing.NDArray[np.float64]) -> np.typing.NDArray[np.float64]:
        """What is far off the sheet comes nearer, since Pillow's coordinates overflow."""
        pixels = (spots - self.bounds[::3]) * (self._px_per_m, -self._px_per_m) + FINENESS * MARGIN_PX
        return np.asarray(pixels.clip(-30_000, 30_000))

    def _draw_axes(self) -> None:
        west, south, east, north = self.bounds
        step_m, gap_m = _tick_step_m(max(east - west, north - south)), 6 * FINENESS / self._px_per_m
        for x in step_m * np.arange(math.ceil(west / step_m), math.floor(east / step_m) + 1):
            self.lines([(x, south, x, north)], _GRID, 1)
            self.text((x, south - gap_m), f"{x:.10g}", _AXIS, "ma")
        for y in step_m * np.arange(math.ceil(south / step_m), math.floor(north / step_m) + 1):
            self.lines([(west, y, east, y)], _GRID, 1)
            self.text((west - gap_m, y), f"{y:.10g}", _AXIS, "rm")
        self.lines(outline((west, south, east, north)), _AXIS, 1)
        self.text((east, south - 4 * gap_m), "x, metres", _AXIS, "ra")
        self.text((west, north + gap_m), "y, metres", _AXIS, "ld")
