"""Settles by parallax what one frame cannot, and remembers the verdicts.

A small blob is a thing until it is shown to be flat. A broad patch, which may be a plank or a step, is floor
until it is shown to stand up.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from config.geometry import FRAME_HEIGHT, FRAME_WIDTH, Point
from models.images import Image
from skills.estimation.blobs import Blob, find_blobs
from skills.estimation.parallax import (
    HALF_HEIGHT_PX,
    HALF_WIDTH_PX,
    LOWEST_THING_M,
    UPRIGHT,
    Keyframes,
    Patch,
)
from skills.estimation.patches import FIELDS, list_patches
from skills.estimation.sides import Horizon
from skills.grids.floor_view import FloorView, project

PATCHES_PER_FRAME = 2
SHOWN_ROWS = 6
RADIUS_M = 0.12  # how far a verdict reaches
SURE, MOST = 2, 4  # votes; flat ones are negative
THING_FRAMES, MARK_FRAMES = 30, 300  # for which each is remembered, since things are moved


@dataclass
class _Verdict:
    foot: Point
    frame: int = 0
    votes: int = 0


class LowThings:
    def __init__(self) -> None:
        self._keyframes, self._patches = Keyframes(), np.empty((PATCHES_PER_FRAME, FIELDS))
        self._verdicts: list[_Verdict] = []
        self._frame = 0

    def correct(self, image: Image, view: FloorView, horizon: Horizon, focal_px: float) -> None:
        """Lowers the view's line to the low things that passed for floor."""
        self._frame += 1
        smooth = np.asarray(cv2.blur(image, (3, 2)), np.uint8)
        for blob in find_blobs(smooth, horizon, focal_px):
            left, top, width, height = blob
            if view.clear_from_row[left + width // 2] > top + height / 2:
                continue
            if self._is_flat(smooth, view, horizon, blob):
                doubts = view.doubtful_to_row[max(left - width, 0) : left + 2 * width]
                doubts[doubts < top + 2 * height] = 0
            else:
                view.stop_at(left, left + width, top + height)
                hidden = view.hidden_from_row[left : left + width + 1]  # the load hides less than it might
                np.maximum(hidden, min(top + height + SHOWN_ROWS, FRAME_HEIGHT), out=hidden)
        for patch in self._broad_patches(smooth, view, horizon[1]):
            if verdict := self._keyframes.judge(smooth, view, horizon[1], patch):
                self._vote(_foot(view, patch), verdict, is_news=verdict == UPRIGHT)
        self._keyframes.offer(image, view)
        self._verdicts = [
            each
            for each in self._verdicts
            if self._frame < each.frame + (THING_FRAMES if each.votes > 0 else MARK_FRAMES)
        ]
        for thing in self._verdicts:
            if thing.votes >= SURE:
                column, row = project(view.homography, *thing.foot)
                if 0 <= column < FRAME_WIDTH and row < view.hidden_from_row[int(column)]:
                    half_px = RADIUS_M / 2 * (row - horizon[0]) / horizon[1]
                    view.stop_at(column - half_px, column + half_px, row)

    def _broad_patches(self, image: Image, view: FloorView, lens_height_m: float) -> Iterator[Patch]:
        count = list_patches(image, view.plain, lens_height_m, self._frame, self._patches)
        for column, foot_row, top_row, least_height_m, shows_foot in self._patches[:count].tolist():
            if shows_foot:
                yield Patch(int(column), int(foot_row), int(top_row), least_height_m)

    def _is_flat(self, image: Image, view: FloorView, horizon: Horizon, blob: Blob) -> bool:
        left, top, width, height = blob
        patch = Patch(left + width // 2, top + height - 1, top, LOWEST_THING_M)
        foot = _foot(view, patch)
        is_inside = HALF_WIDTH_PX < patch.column < FRAME_WIDTH - HALF_WIDTH_PX - 1 and top > HALF_HEIGHT_PX
        if is_inside and (verdict := self._keyframes.judge(image, view, horizon[1], patch)):
            self._vote(foot, verdict, is_news=True)
        return any(each.votes <= -SURE for each in self._near(foot))

    def _near(self, foot: Point) -> list[_Verdict]:
        return [each for each in self._verdicts if math.dist(each.foot, foot) < RADIUS_M]

    def _vote(self, foot: Point, verdict: int, is_news: bool) -> None:
        near = self._near(foot)
        if is_news and not near:
            self._verdicts += (near := [_Verdict(foot)])
        for each in near:
            if each.frame < self._frame:
                votes = max(each.votes, 0) + 1 if verdict == UPRIGHT else min(each.votes, 1) - 1
                each.votes, each.frame = min(max(votes, -MOST), MOST), self._frame


def _foot(view: FloorView, patch: Patch) -> Point:
    return project(view.to_floor, patch.column + 0.5, patch.foot_row + 0.5)
