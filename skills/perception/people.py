"""Tells people from furniture by the one thing that shows from a low camera: they walk."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from config.geometry import FRAME_WIDTH, Point, Pose
from skills.routine import PioneerSkill

if TYPE_CHECKING:
    from skills.grids.floor_view import FloorView

SIGHT_M = 4.0
FEWEST_COLUMNS, BLUR_ROWS = 2, 3
KEPT_VIEWS, RECENT_VIEWS, VIEW_EVERY_S = 12, 4, 0.35
ASIDE_M, SLACK_M, RANGE_ERROR = 0.15, 0.3, 0.12  # how far off a foot may be; the last is a share of the range
ONE_PERSON_M, CONFIRMING_S = 1.0, 2.0
WALKED_M = 0.2  # across the line of sight, since the range of a thing that stands still may wander


class _View(NamedTuple):
    time_s: float
    floor: FloorView
    feet: list[Point]  # of the tall things that are not on the map


class _Track(NamedTuple):
    first_at: Point
    last_at: Point
    seen_s: float
    has_walked: bool


class WatchPeople(PioneerSkill):
    """Find people: tall things that come onto floor which was bare a moment ago, or leave it, and move on.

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
            if self.now_s - track.seen_s < (self.lasts if track.has_walked else CONFIRMING_S)
        ]
        for x, y in (track.last_at for track in self._tracks if track.has_walked):
            self.assert_fact("person", round(2 * x) / 2, round(2 * y) / 2)
            for room in world.plan.rooms_at(x, y):
                self.assert_fact("person-in", room)

    def _see(self, view: _View) -> None:
        lens = view.floor.lens
        for earlier in list(self._views)[-RECENT_VIEWS:]:
            for foot in earlier.feet:
                if _shows_bare(view.floor, foot, earlier.floor.lens):
                    self._follow(foot, lens)
        for foot in view.feet:
            if any(_shows_bare(earlier.floor, foot, lens) for earlier in self._views):
                self._follow(foot, lens)
        if not self._views or view.time_s - self._views[-1].time_s > VIEW_EVERY_S:
            self._views.append(view)

    def _follow(self, spot: Point, lens: Point) -> None:
        near = [track for track in self._tracks if math.dist(track.last_at, spot) < ONE_PERSON_M]
        first_at = near[0].first_at if near else spot
        across_m = Pose(*lens, math.atan2(spot[1] - lens[1], spot[0] - lens[0])).to_local(*first_at)[1]
        has_walked = abs(across_m) > WALKED_M or any(track.has_walked for track in near)
        others = [track for track in self._tracks if track not in near]
        self._tracks = [*others, _Track(first_at, spot, self.now_s, has_walked)]

    def _feet(self, floor: FloorView) -> list[Point]:
        import numpy as np

        from skills.grids.floor_view import project

        rows = floor.clear_from_row
        is_foot = (floor.tall_to_row >= rows - BLUR_ROWS) & (rows < floor.hidden_from_row - BLUR_ROWS)
        steps = np.flatnonzero(np.abs(np.diff(rows * is_foot)) > BLUR_ROWS / 2) + 1
        feet = []
        for run in np.split(np.arange(FRAME_WIDTH), steps):
            if len(run) >= FEWEST_COLUMNS and is_foot[column := run[len(run) // 2]]:
                foot = project(floor.to_floor, column + 0.5, rows[column])
                range_m = math.dist(foot, floor.lens)
                off_the_map_m = self.robot.world.plan.room_m(*foot) if range_m < SIGHT_M else 0.0
                if off_the_map_m > ASIDE_M + RANGE_ERROR / 3 * range_m:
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
    if row >= floor.hidden_from_row[columns].min():
        return False
    bare_from_row = max(floor.clear_from_row[columns].max(), floor.doubtful_to_row[columns].max())
    bare_to_m = math.dist(floor.lens, project(floor.to_floor, (left + right) / 2, bare_from_row))
    return bare_to_m > range_m + SLACK_M + RANGE_ERROR * math.dist(seen_from, spot)
