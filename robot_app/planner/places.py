"""The numbered places that a tour can stop at, and the metres between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from config.geometry import Point, Pose
from config.kernels import Floats
from robot_app.planner.roadmap import Roadmap

TURN_M_PER_RAD = 0.5  # turning takes as long as driving this far
SHORTEST_RUN_M = 0.7  # a nearer spot straight ahead must not serve as a free turning place
SPARE_PLACES = 64
NODES_PER_SLICE = 30_000


class Places:
    """Place 0 is the robot. The viewpoints follow in order, then places added for items, zones and home."""

    def __init__(self, roadmap: Roadmap, viewpoints: Floats) -> None:
        self._roadmap = roadmap
        spots = np.flatnonzero(np.isin(roadmap.spots.view(complex), viewpoints.view(complex)))
        self._place_of_spot = {spot: place for place, spot in enumerate(spots.tolist(), 1)}
        self._spots = np.pad(spots, (1, SPARE_PLACES))
        # It is read by spot, so its columns are contiguous.
        self._to_spots_m = np.zeros((len(self._spots), len(roadmap.spots)), np.float32, order="F")
        self.legs_m = np.zeros((len(self._spots),) * 2, np.float32)
        self.near = lru_cache(256)(self._near)

    def measure(self) -> Iterator[None]:
        """Call this once, first. It pauses after each slice of work."""
        end, step = 1 + len(self._place_of_spot), max(NODES_PER_SLICE // len(self._roadmap.spots), 1)
        for first in range(1, end, step):
            batch = slice(first, min(first + step, end))
            self._to_spots_m[batch] = self._roadmap.distances_m(self._spots[batch])
            yield
        self.legs_m[:] = self._to_spots_m[:, self._spots]

    @property
    def has_room(self) -> bool:
        """Whether there are spare places for one more set of errands."""
        return len(self._place_of_spot) < len(self._spots) - SPARE_PLACES // 2

    def point(self, place: int) -> Point:
        x, y = self._roadmap.spots[self._spots[place]].tolist()
        return round(x, 2), round(y, 2)

    def start_from(self, pose: Pose) -> None:
        near = self._roadmap.beside(pose[:2])
        offsets = (self._roadmap.spots[near] - pose[:2]).view(complex)[:, 0] * np.exp(-1j * pose.heading_rad)
        first_m = np.abs(offsets) + TURN_M_PER_RAD * np.abs(np.angle(offsets))
        through_m = first_m + 2 * np.maximum(SHORTEST_RUN_M - np.abs(offsets), 0)
        onward_m = self._to_spots_m[:, near]
        self.legs_m[0] = np.where(onward_m > 0, through_m + onward_m, first_m).min(axis=1)

    def _near(self, point: Point) -> int:
        spot = int(self._roadmap.beside(point)[0])
        if spot not in self._place_of_spot:
            place = self._place_of_spot[spot] = len(self._place_of_spot) + 1
            self._spots[place] = spot
            self._to_spots_m[place] = self._roadmap.distances_m(np.array([spot]))
            self.legs_m[place] = self.legs_m[:, place] = self._to_spots_m[place, self._spots]
        return self._place_of_spot[spot]
