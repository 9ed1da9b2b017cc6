"""A scanning laser at the height of people's shins. Litter is too low to show, and glass lets it through."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from config.floor_map import Segment
from config.geometry import Pose
from config.kernels import kernel
from config.mission import Rectangle
from drivers.sim.conditions import LaserConditions
from drivers.sim.office.staging import Stage

_NEAREST_M, _FURTHEST_M = 0.02, 32.0
_GLINT_SINE = math.sin(math.radians(2))  # glass answers only a beam that meets it this squarely
_PANE_M = (1.0, 3.0)
_MIXED_WITHIN_M = 1.5  # a beam that grazes an edge blends it with what is no further behind than this
_NO_GLASS = np.empty((0, 4))


@kernel
def _cast(
    faces: NDArray[np.float64],
    is_furniture: NDArray[np.bool_],
    glass: NDArray[np.float64],
    x: float,
    y: float,
    headings_rad: NDArray[np.float64],
    ranges_m: NDArray[np.float64],
) -> None:
    """Shorten each evenly spaced beam to the faces that it meets. Walls in a `glass` area are clear."""
    beams = len(headings_rad)
    step_rad = (headings_rad[-1] - headings_rad[0]) / (beams - 1) if beams > 1 else 1.0
    for index in range(len(faces)):
        a_x, a_y = faces[index, 0] - x, faces[index, 1] - y
        b_x, b_y = faces[index, 2] - x, faces[index, 3] - y
        if a_x * b_y < a_y * b_x:
            a_x, a_y, b_x, b_y = b_x, b_y, a_x, a_y
        twice_area, along_x, along_y = a_x * b_y - a_y * b_x, b_x - a_x, b_y - a_y
        from_rad = (math.atan2(a_y, a_x) - headings_rad[0]) % math.tau
        span_rad = math.atan2(twice_area, a_x * b_x + a_y * b_y)
        for start_rad in (from_rad, from_rad - math.tau):
            first = max(0, math.ceil(start_rad / step_rad - 1e-9))
            for beam in range(first, min(beams, math.floor((start_rad + span_rad) / step_rad + 1e-9) + 1)):
                cos, sin = math.cos(headings_rad[beam]), math.sin(headings_rad[beam])
                range_m = twice_area / (cos * along_y - sin * along_x)
                if not 0 < range_m < ranges_m[beam]:
                    continue
                hit_x, hit_y, is_clear = x + range_m * cos, y + range_m * sin, False
                for pane in range(len(glass)):
                    if (
                        glass[pane, 0] <= hit_x <= glass[pane, 2]
                        and glass[pane, 1] <= hit_y <= glass[pane, 3]
                    ):
                        slant = abs(cos * along_x + sin * along_y) / math.hypot(along_x, along_y)
                        is_clear = slant > _GLINT_SINE and not is_furniture[index]
                if not is_clear:
                    ranges_m[beam] = range_m


def _draw_glass(stage: Stage, share: float, rng: np.random.Generator) -> list[Rectangle]:
    """Draw square areas that take in about that share of the walls' length."""
    walls = np.reshape(
        [face for solid in stage.solids if solid.kind == "wall" for face in solid.faces], (-1, 4)
    )
    lengths_m = np.hypot(*(walls[:, 2:] - walls[:, :2]).T)
    panes = []
    for _ in range(round(share * lengths_m.sum() / np.mean(_PANE_M))):
        wall = walls[rng.choice(len(walls), p=lengths_m / lengths_m.sum())]
        x, y = (wall[:2] + rng.random() * (wall[2:] - wall[:2])).tolist()
        half_m = rng.uniform(*_PANE_M) / 2
        panes.append((x - half_m, y - half_m, x + half_m, y + half_m))
    return panes


class Laser:
    def __init__(
        self,
        at: tuple[float, float, float],
        conditions: LaserConditions,
        stage: Stage,
        rng: np.random.Generator,
    ) -> None:
        self.glass = _draw_glass(stage, conditions.glass_share, rng)
        self._glass = np.reshape(self.glass, (-1, 4))
        self._conditions, self._stage, self._rng = conditions, stage, rng
        self._mount = Pose(
            at[0] + conditions.forward_m,
            at[1] + conditions.left_m,
            math.radians(at[2] + conditions.heading_deg),
        )

    def scan(
        self, robot: Pose, visitors: Sequence[Segment], bearings_rad: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return the ranges in metres, which are infinite where nothing answers."""
        conditions, stage, rng = self._conditions, self._stage, self._rng
        x, y, heading_rad = robot.compose(self._mount)
        headings_rad, ranges_m = bearings_rad + heading_rad, np.full(len(bearings_rad), _FURTHEST_M)
        _cast(stage.faces, stage.is_furniture, self._glass, x, y, headings_rad, ranges_m)
        if visitors:
            _cast(np.array(visitors, float), stage.is_furniture, _NO_GLASS, x, y, headings_rad, ranges_m)
        luck = rng.random(len(ranges_m))
        is_silent = (ranges_m >= _FURTHEST_M) | (luck > 1 - conditions.silent_share)
        if conditions.mixed_share:
            gaps_m = np.diff(ranges_m)
            is_mixed = (luck[:-1] < conditions.mixed_share) & (np.abs(gaps_m) < _MIXED_WITHIN_M)
            is_mixed &= np.abs(gaps_m) > 0.1 * ranges_m[:-1]
            ranges_m[:-1] += is_mixed * gaps_m * luck[:-1] / conditions.mixed_share
        ranges_m *= 1 + conditions.range_error
        ranges_m += conditions.noise_m * rng.standard_normal(len(ranges_m))
        return np.where(is_silent, math.inf, np.maximum(ranges_m, _NEAREST_M))
