"""A particle filter over sonar readings, which keeps unlikely places alive until they are ruled out."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from config.geometry import Pose
from config.kernels import Floats, Series, typed_kernel
from drivers.state import ORIGIN
from skills.estimation.localisation.echo_fit import as_rows
from skills.estimation.localisation.finding import ROOM_M, Premises
from skills.grids.cells import Field
from skills.grids.field import distance_at
from skills.world.position import Echo

Work = Iterator[int]  # it pauses often, and gives the work done since: one reading at one pose is 1

POWER = 0.7  # even fresh readings share the map's errors
POSES_AT_ONCE, MOVING_WORK = 1024, 6
HEADINGS, HOPELESS_RATIO, SURVIVING_WEIGHT = 36, 0.003, 1.5
# A lattice is luckier at one place than at its twin, so the first readings are taken in rounds, between which
# the particles spread out. Each round has a share of the power, and a blur in metres.
SOWN_SHARE, SOWN_BLUR_M, ROUNDS = 0.3, 0.08, ((0.3, 0.06), (0.4, 0.05))
BLUR_M = 0.05
ATTENTION_POWER = 0.25  # a place gets particles by this power of its probability
BIN_SIZES, BIN_STRIDES, BINS = (0.75, 0.75, math.tau / 8), np.array([1, 181, 7919]), 16381
FOR_A_PLACE, FEWEST, MOST = 250, 2500, 8000
JITTER_M, SLIP_SHARE = 0.025, 0.05
LEVER_M, VEER_RAD_M, TURN_SHARE = 1.2, math.radians(2), 0.04
THROUGH_WALL_RATIO = 0.01
ONE_PLACE_M, ONE_PLACE_RAD = 1.0, math.radians(35)


class Place(NamedTuple):
    pose: Pose
    covariance: Floats
    share: float  # of the probability

    @property
    def spread_m(self) -> float:
        return math.sqrt(self.covariance[0, 0] + self.covariance[1, 1])

    def is_at(self, pose: Pose) -> bool:
        x, y, turn_rad = self.pose.step_to(pose)
        return math.hypot(x, y) < ONE_PLACE_M / 2 and abs(turn_rad) < ONE_PLACE_RAD / 2


class Particles:
    def __init__(self, premises: Premises, rng: np.random.Generator, poses: Floats) -> None:
        self._premises, self._rng = premises, rng
        self._poses, self._weights = poses, np.full(len(poses), 1 / max(len(poses), 1))
        self.nats = 0.0  # by how much they have explained the readings better than chance

    def sow(self, readings: Sequence[Echo]) -> Work:
        """Tries every heading at every spot of the floor, and keeps a fair sample of those that fit."""
        echoes_first = sorted(readings, key=lambda each: each.range_m == math.inf)  # they rule out more
        spots, rows = self._premises.spots, as_rows(echoes_first, SOWN_BLUR_M)
        kept, at_once = [np.array([[*spots[0], 0.0, 1e-9]])], POSES_AT_ONCE // HEADINGS
        for first in range(0, len(spots), at_once):
            some = spots[first : first + at_once]
            headings_rad = (self._rng.random((len(some), 1)) + np.arange(HEADINGS)) * math.tau / HEADINGS
            poses = np.column_stack([some.repeat(HEADINGS, 0), headings_rad.ravel()])
            ratios, work = self._premises.echo_fit.weigh(poses, rows, HOPELESS_RATIO)
            weights = ratios ** (POWER * SOWN_SHARE)
            survives = weights > SURVIVING_WEIGHT * self._rng.random(len(poses))
            kept.append(np.column_stack([poses[survives], np.maximum(weights[survives], SURVIVING_WEIGHT)]))
            yield work
        survivors = np.vstack(kept)
        self._poses, self.nats = survivors[:, :3].copy(), 0.0
        self._take(survivors[:, 3] / (len(spots) * HEADINGS))
        for share, blur_m in ROUNDS:
            yield from self.move(ORIGIN, 2 * JITTER_M)
            yield from self.hear(readings, share, blur_m)

    def hear(self, readings: Sequence[Echo], share: float = 1.0, blur_m: float = BLUR_M) -> Work:
        rows, ratios = as_rows(readings, blur_m), []
        for first in range(0, len(self._poses), POSES_AT_ONCE):
            some, work = self._premises.echo_fit.weigh(self._poses[first : first + POSES_AT_ONCE], rows)
            ratios.append(some)
            yield work
        self._take(self._weights * np.concatenate(ratios) ** (share * POWER))

    def move(self, step: Pose, jitter_m: float = JITTER_M) -> Work:
        self._resample()
        driven_m, poses = math.hypot(step.x, step.y), self._poses
        spread_m = math.hypot(jitter_m, SLIP_SHARE * driven_m)
        spread_rad = math.hypot(jitter_m / LEVER_M, VEER_RAD_M * driven_m, TURN_SHARE * step.heading_rad)
        poses[:, :2] = self._spots_after(step)
        poses[:, 2] += step.heading_rad
        poses += self._rng.standard_normal(poses.shape) * (spread_m, spread_m, spread_rad)
        is_in_wall = _at(self._premises.walls, poses) < ROOM_M
        self._take(self._weights * np.where(is_in_wall, THROUGH_WALL_RATIO, 1.0))
        yield MOVING_WORK * len(poses)

    def likeliest(self) -> Place:
        bins = self._bins()
        centre = self._poses[np.argmax(self._weights * (bins == np.bincount(bins, self._weights).argmax()))]
        offsets = self._poses - centre
        offsets[:, 2] = (offsets[:, 2] + math.pi) % math.tau - math.pi
        near = (offsets[:, 0] ** 2 + offsets[:, 1] ** 2 < ONE_PLACE_M**2) & (
            abs(offsets[:, 2]) < ONE_PLACE_RAD
        )
        offsets, share = offsets[near], float(self._weights[near].sum())
        weights = self._weights[near] / share
        mean = weights @ offsets
        covariance = (offsets - mean).T * weights @ (offsets - mean)
        covariance += np.diag(np.square((BLUR_M, BLUR_M, BLUR_M / LEVER_M)))
        return Place(Pose(*(centre + mean).tolist()), covariance, share)

    def share_near(self, field: Field, distance_m: float, step: Pose) -> float:
        """The probability that, after a step, the robot is this near to what a field measures."""
        return float(self._weights[_at(field, self._spots_after(step)) < distance_m].sum())

    def _spots_after(self, step: Pose) -> Floats:
        x, y, heading_rad = self._poses.T
        cos, sin = np.cos(heading_rad), np.sin(heading_rad)
        return np.column_stack([x + cos * step.x - sin * step.y, y + sin * step.x + cos * step.y])

    def _take(self, weights: Series) -> None:
        self._weights, self.nats = weights / weights.sum(), self.nats + math.log(weights.sum())

    def _bins(self) -> np.ndarray:
        """The same number for poses that are at about the same place, and seldom for any others."""
        cells = np.floor(self._poses / BIN_SIZES).astype(int)
        cells[:, 2] %= 8
        return np.asarray(cells @ BIN_STRIDES % BINS)

    def _resample(self) -> None:
        bins = self._bins()
        masses = np.bincount(bins, self._weights)
        masses = masses[bins] / masses.max() + 1e-100
        chances = self._weights * masses ** (ATTENTION_POWER - 1)
        ladder = np.cumsum(chances)
        count = int(min(max(FOR_A_PLACE * ladder[-1] / self._weights[masses >= 1].sum(), FEWEST), MOST))
        picks = np.searchsorted(ladder, (self._rng.random() + np.arange(count)) * (ladder[-1] / count))
        weights = masses[picks] ** (1 - ATTENTION_POWER)
        self._poses, self._weights = self._poses[picks], weights / weights.sum()


@typed_kernel
def _fill_distances(field: Field, spots: Floats, distances_m: Series) -> None:
    for index in range(len(spots)):
        distances_m[index] = distance_at(field, spots[index, 0], spots[index, 1])


def _at(field: Field, spots: Floats) -> Series:
    _fill_distances(field, spots, distances_m := np.empty(len(spots)))
    return distances_m
