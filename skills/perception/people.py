"""Tells people from furniture by the one thing that shows from a low camera: they move."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from config.geometry import FRAME_WIDTH, Point
from skills.routine import PioneerSkill

if TYPE_CHECKING:
    from skills.grids.floor_view import FloorView

SIGHT_M = 4.0
FEWEST_COLUMNS, BLUR_ROWS = 2, 3
KEPT_VIEWS, VIEW_EVERY_S = 12, 0.35
ASIDE_M, SLACK_M, RANGE_ERROR = 0.15, 0.3, 0.12  # how far off a foot may be; the last is a share of the range
ONE_PERSON_M, CONFIRMING_S, CONFIRMING_FRAMES = 1.0, 2.0, 3


class _View(NamedTuple):
    time_s: float
    floor: FloorView
    feet: list[Point]  # of the tall things that are not on the map


class _Track(NamedTuple):
    spot: Point
    seen_s: float
    frames: int


class WatchPeople(PioneerSkill):
    """Find people: tall things that stand on floor which was bare a moment ago, or that have just left it.

    Each is taken to be where they were last seen, for `lasts` seconds. One who stands still is not noticed.
    """

    fails_with = ()
    predicates = ("(person ?x ?y)", "(person-in ?room)")
    lasts: float = 20.0

    def start(self) -> None:
        self._views: deque[_View] = deque(maxlen=KEPT_VIEWS)
        self._tracks: list[_Track] = []

    def step(self) -> None:
        world = self.robot.world
        self.robot.estimation.camera.is_watched = True
        picture = world.camera.picture
        if world.position.lost:
            self._views.clear()
        elif world.camera.is_new and picture and picture.floor:
            self._see(_View(self.now_s, picture.floor, self._feet(picture.floor)))
        self._tracks = [
            track
            for track in self._tracks
            if self.now_s - track.seen_s < (self.lasts if track.frames >= CONFIRMING_FRAMES else CONFIRMING_S)
        ]
        for (x, y), _, frames in self._tracks:
            if frames >= CONFIRMING_FRAMES:
                self.assert_fact("person", round(2 * x) / 2, round(2 * y) / 2)
                for room in world.plan.rooms_at(x, y):
                    self.assert_fact("person-in", room)

    def _see(self, view: _View) -> None:
        for foot in view.feet:
            if sum(_shows_bare(earlier.floor, foot, view.floor.lens) for earlier in self._views) > 1:
                self._follow(foot)
        if not self._views or view.time_s - self._views[-1].time_s > VIEW_EVERY_S:
            self._views.append(view)

    def _follow(self, spot: Point) -> None:
        near = [track for track in self._tracks if math.dist(track.spot, spot) < ONE_PERSON_M]
        frames = max((track.frames + (track.seen_s < self.now_s) for track in near), default=1)
        self._tracks = [
            *(track for track in self._tracks if track not in near),
            _Track(spot, self.now_s, frames),
        ]

    def _feet(self, floor: FloorView) -> list[Point]:
        import numpy as np

        from skills.grids.floor_view import project

        rows = floor.clear_from_row
        is_foot = (floor.tall_to_row >= rows - BLUR_ROWS) & (rows < floor.hidden_from_row - BLUR_ROWS)
        feet = []
        for run in np.split(
            np.arange(FRAME_WIDTH), np.flatnonzero(np.abs(np.diff(rows * is_foot)) > 1.5) + 1
        ):
            if len(run) >= FEWEST_COLUMNS and is_foot[column := run[len(run) // 2]]:
                foot = project(floor.to_floor, column + 0.5, rows[column])
                range_m = math.dist(foot, floor.lens)
                if range_m < SIGHT_M and self.robot.world.plan.room_m(*foot) > ASIDE_M + 0.04 * range_m:
                    feet.append(foot)
        return feet


def _shows_bare(floor: FloorView, spot: Point, seen_from: Point) -> bool:
    """Whether a frame shows bare floor at a spot, and as far round it as its place may be off."""
    from skills.grids.floor_view import project

    range_m = math.dist(floor.lens, spot)
    if not ASIDE_M < range_m < SIGHT_M:
        return False
    east, north = (ASIDE_M * (spot[axis] - floor.lens[axis]) / range_m for axis in (0, 1))
    (left, row), (right, _) = (
        project(floor.homography, spot[0] - side * north, spot[1] + side * east) for side in (1, -1)
    )
    if not 0 <= left < right < FRAME_WIDTH:
        return False
    columns = slice(int(left), int(right) + 1)
    first_thing = project(floor.to_floor, (left + right) / 2, floor.clear_from_row[columns].max())
    error_m = SLACK_M + RANGE_ERROR * math.dist(seen_from, spot)
    return (
        bool(row < floor.hidden_from_row[columns].min())
        and math.dist(floor.lens, first_thing) > range_m + error_m
    )
