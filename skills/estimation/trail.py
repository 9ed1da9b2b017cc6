"""The ways that the robot has driven. What has since come onto one is likely to move on."""

import math

import numpy as np

from config.geometry import Point
from skills.grids.cells import CELL_M, cells_at, slices, window_round
from skills.world.obstacles import CLEAR, RETRACED, SEEN, TALL, Obstacles

SPACING_M, HALF_WIDTH_M, PASSING_S = 0.25, 0.3, 30.0
DRIVEN_CELLS = 5  # from a spot, so far the robot's body reached
_DRIVEN = np.hypot(*np.indices((2 * DRIVEN_CELLS + 1,) * 2) - DRIVEN_CELLS) <= DRIVEN_CELLS


class Trail:
    def __init__(self, obstacles: Obstacles) -> None:
        self._obstacles = obstacles
        self._spots: dict[Point, Point] = {}  # one spot where the robot has stood, in each square
        self._shut_s: dict[Point, float] = {}  # since when something out of sight has stood by such a spot

    def stand_on(self, x: float, y: float) -> None:
        self._spots[x // SPACING_M, y // SPACING_M] = x, y

    def trust(self, robot: Point, sight_m: float) -> list[Point]:
        """Takes what seems to lie low round the spots nearby for marks to crawl over, and lists the spots."""
        spots = [spot for spot in self._spots.values() if math.dist(spot, robot) < sight_m]
        for spot in spots:
            window = window_round(self._obstacles.field, CELL_M, *spot, DRIVEN_CELLS * CELL_M)
            layers = self._obstacles.layers[:, *slices(window)]
            if layers.shape[1:] == _DRIVEN.shape:
                is_low = _DRIVEN & (layers[TALL] * layers[SEEN] == 0)
                layers[SEEN][is_low], layers[CLEAR][is_low] = 0, RETRACED
        return spots

    def long_shut(self, robot: Point, sight_m: float, now_s: float) -> list[Point]:
        """The spots out of sight that have been shut for longer than a passer-by would stay."""
        field, spots = self._obstacles.field, np.array(list(self._spots.values())).reshape(-1, 2)
        cells = cells_at(field, CELL_M, spots)
        is_shut = field[0][cells] < np.minimum(self._obstacles.on_map[0][cells], HALF_WIDTH_M - CELL_M)
        is_shut &= np.hypot(*(spots - robot).T) > sight_m
        self._shut_s = {(x, y): self._shut_s.get((x, y), now_s) for x, y in spots[is_shut].tolist()}
        return [spot for spot, since_s in self._shut_s.items() if now_s - since_s > PASSING_S]
