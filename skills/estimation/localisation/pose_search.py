"""Finds a pose that is not known: first near the last estimate, and then over the whole floor.

It is a histogram filter. Readings are gathered for a leg, over which the odometry is taken to be right, and
weighed at every pose. If the robot drives on, the weights are carried along to where the next leg begins.
"""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from config.geometry import Pose
from config.kernels import Floats, Series, typed_kernel
from drivers.state import ORIGIN
from skills.estimation.localisation import lattice
from skills.estimation.localisation.finding import Premises
from skills.estimation.localisation.lattice import HEADINGS, NEAR_M, PITCH_M, PITCH_RAD
from skills.estimation.sonar_model import MAX_RANGE_M
from skills.grids.cells import Field
from skills.world.position import Echo

NEARBY_M = 2.2
BEARINGS, ELSEWHERE_M = 60, 0.4  # readings from one direction say the same again, until it has driven so far
INDEPENDENT_READINGS = 24  # more count for no more, since neighbours share their errors
MOST_READINGS = 90  # in a leg
LEG_M, LATER_POWER = 0.8, 0.5  # a later leg hears much that the last one did
KEPT_POWER = 0.9  # or one small flaw of the map, heard in leg after leg, would decide between two like rooms
REMEMBERED_ECHOES, TURN_ERROR_SHARE = 2, 0.03
FORGOTTEN_RATIO = 1e-7  # of the best weight: what is less is not carried along

RECKONED_M, RECKONED_TURNS = 1.2, 3  # how far a pose may have slipped without the robot being carried off
ONE_PLACE_RAD = math.radians(25)  # poses this near to each other, and within `NEAR_M`, are no rivals
PRIOR_SPREAD = (0.15, math.radians(7))  # a robot is set down only roughly where it is said to be
TURNED_PRIOR, MOVED_PRIOR = 0.01, 0.001  # for a pose, where the one that was said has 1
MOVED_M, CARRIED_SHARE = 1.5, 0.3  # nearer spots are likelier, but one that is carried may be anywhere


class Place(NamedTuple):
    pose: Pose
    covariance: Floats
    share: float  # of the probability of all the poses
    fit: float  # the logarithm of its best pose's likelihood


@typed_kernel
def _fill_prior(spots: Floats, trust: float, prior: Floats) -> None:
    for spot in range(len(spots)):
        prior[spot] = MOVED_PRIOR * max(1 / (1 + (spots[spot, 2] / MOVED_M) ** 2), CARRIED_SHARE)
        near = trust * math.exp(-0.5 * (spots[spot, 2] / PRIOR_SPREAD[0]) ** 2)
        for heading in range(HEADINGS if spots[spot, 2] < 1 else 0):
            turn_rad = min(heading, HEADINGS - heading) * PITCH_RAD
            prior[spot, heading] += near * (TURNED_PRIOR + math.exp(-0.5 * (turn_rad / PRIOR_SPREAD[1]) ** 2))


@typed_kernel
def _fill_posterior(prior: Floats, likelihoods: Floats, power: float, weights: Floats) -> None:
    for spot, heading in np.ndindex(weights.shape):
        likelihood = likelihoods[spot, heading]
        weights[spot, heading] = prior[spot, heading] * likelihood**power if likelihood else 0.0


class Leg:
    """The readings of a stretch of driving, in the frame in which it began."""

    def __init__(self, heading_rad: float, is_first: bool) -> None:
        self._heading_rad, self.is_first, self.moved, self.driven_m = heading_rad, is_first, ORIGIN, 0.0
        self.turned_rad = 0.0  # with no wrapping
        self._ranges_m: dict[int, deque[float]] = {}  # each sensor's latest
        self._views: set[tuple[int, int, bool]] = set()
        self._waiting: list[Floats] = []
        self.rows, self.best = np.zeros((0, 6)), np.zeros(MOST_READINGS)  # as `lattice.weigh` takes them

    @property
    def readings(self) -> int:
        """How many echoes it has; silences are not counted."""
        return self.readings_within(MAX_RANGE_M)

    def readings_within(self, range_m: float) -> int:
        return int(np.count_nonzero(self.rows[::HEADINGS, -1] < range_m))

    def move(self, step: Pose) -> None:
        self.moved, self.driven_m = self.moved.compose(step), self.driven_m + abs(step.x)
        self.turned_rad += step.heading_rad

    def hear(self, echoes: Iterable[Echo]) -> None:
        """While the robot stands, an echo counts when it has come twice, which a phantom seldom does."""
        for echo in echoes:
            before_m = self._ranges_m.setdefault(echo.sensor, deque(maxlen=REMEMBERED_ECHOES))
            is_repeated = any(
                math.isclose(echo.range_m, each, rel_tol=0.05, abs_tol=0.05) for each in before_m
            )
            before_m.append(echo.range_m)
            if is_repeated or not self.is_first:
                self._add(self.moved.compose(echo.mount), echo.range_m)

    def _add(self, mount: Pose, range_m: float) -> None:
        view = (
            round(mount.heading_rad * BEARINGS / math.tau) % BEARINGS,
            int(self.driven_m / ELSEWHERE_M),
            range_m < math.inf,
        )
        if view not in self._views and len(self._views) < MOST_READINGS:
            self._views.add(view)
            self._waiting.append(lattice.at_every_heading(self._heading_rad, mount, range_m))

    def admit_new_readings(self) -> None:
        self.rows, self._waiting = np.vstack([self.rows, *self._waiting]), []


class PoseSearch:
    """Its poses are those of the moment when the leg began."""

    def __init__(self, premises: Premises, rays: lattice.Rays, centre: Pose, trust: float) -> None:
        """It begins nearby. `trust`, from 0 to 1, is that in the centre."""
        self._premises, self._rays = premises, rays
        self._centre, self._trust, self.is_wide, self._is_weighing = centre, trust, False, False
        self.leg = Leg(centre.heading_rad, is_first=True)
        self._earlier_fit, self._earlier_readings, self.legs = 0.0, 0, 0
        self._reckoned = np.zeros(2)  # east and north of the centre, where the leg began by the odometry
        self._lay_out()

    def widen(self) -> None:
        """Search the whole floor, by the same readings."""
        likelihoods, weighed, self.is_wide = self._likelihoods, self._weighed, True
        self._lay_out()
        self._likelihoods[: len(weighed)], self._weighed[: len(weighed)] = likelihoods, weighed

    @property
    def readings(self) -> int:
        """How many have been weighed, in all legs."""
        return self._earlier_readings + self.leg.readings

    def weigh(self) -> bool:
        """Does a bounded amount of work. True when every pose has been weighed on the same readings."""
        if not self._is_weighing:
            if self.leg.driven_m > LEG_M and len(self.leg.rows):
                self._next_leg()
            self.leg.admit_new_readings()
        self._is_weighing = not lattice.weigh(
            (self._premises.solid, self._premises.walls),
            self._rays,
            self._centre[:2],
            self._spots,
            self._likelihoods,
            self._weighed,
            self.leg.rows,
            self.leg.best,
        )
        return not self._is_weighing

    def likeliest(self) -> Place:
        return self._take_best(self._posterior())

    def centre_and_rival(self) -> tuple[Place, Place]:
        """The place where the robot was said to be, and the likeliest other one."""
        weights = self._posterior()
        return self._take_place(weights, 0, 0), self._take_best(weights)

    def as_reckoned(self) -> Place:
        """The likeliest place about where the odometry has led from the centre."""
        weights, turns = self._posterior(), np.arange(-RECKONED_TURNS, RECKONED_TURNS + 1)
        near = np.flatnonzero(np.hypot(*(self._spots[:, :2] - self._reckoned).T) < RECKONED_M)
        if not len(near):
            return Place(self._centre, np.eye(3), 0.0, -math.inf)
        spot, turn = divmod(int(weights[np.ix_(near, turns)].argmax()), len(turns))
        return self._take_place(weights, near[spot], turns[turn])

    def share_near(self, field: Field, distance_m: float) -> float:
        """The probability that the leg began this near to what a field measures."""
        return float(self._posterior()[self._distances_m(field, self._spots) < distance_m].sum())

    def _lay_out(self) -> None:
        """The spots that have room for the robot, nearest first, each yet to be weighed."""
        solid, (x, y, _) = self._premises.solid, self._centre
        west, south, east, north = x - NEARBY_M, y - NEARBY_M, x + NEARBY_M, y + NEARBY_M
        if self.is_wide:
            west, south = min(west, solid[1]), min(south, solid[2])
            east = max(east, solid[1] + self._rays.shape[1] * lattice.RAY_PITCH_M)
            north = max(north, solid[2] + self._rays.shape[0] * lattice.RAY_PITCH_M)
        east_m, north_m = np.meshgrid(_steps_m(west - x, east - x), _steps_m(south - y, north - y))
        spots = np.column_stack([east_m.ravel(), north_m.ravel(), np.hypot(east_m, north_m).ravel()])
        is_wanted = spots[:, 2] <= NEARBY_M
        if self.is_wide:
            is_wanted |= self._distances_m(self._premises.near_floor, spots) > 0.5
        wanted = np.flatnonzero(
            is_wanted & (self._distances_m(self._premises.walls, spots) > PITCH_M) | (spots[:, 2] == 0)
        )
        wanted = wanted[np.argsort(spots[wanted, 2], kind="stable")]
        self._spots, self._corner = spots[wanted], (spots.item(0, 0), spots.item(0, 1))
        self._numbers = np.full(east_m.shape, -1)
        self._numbers.flat[wanted] = np.arange(len(wanted))
        self._prior, self._likelihoods, self._weights = np.ones((3, len(wanted), HEADINGS))
        self._weighed = np.zeros(len(wanted), np.int64)
        _fill_prior(self._spots, self._trust, self._prior)

    def _distances_m(self, field: Field, spots: Floats) -> Series:
        distances_m = np.empty(len(spots))
        lattice.distances_to(field, self._centre[:2], spots, distances_m)
        return distances_m

    def _next_leg(self) -> None:
        weights, (x, y, heading_rad) = self._posterior(), self._centre
        self._earlier_fit += math.log(self._likelihoods.flat[weights.argmax()] + 1e-300)
        self._earlier_readings, self.legs = self.readings, self.legs + 1
        step = Pose(0.0, 0.0, heading_rad).to_world(*self.leg.moved[:2])
        self._reckoned += step
        self._prior.fill(0)
        least = FORGOTTEN_RATIO * weights.max()
        lattice.carry(self._spots, self._numbers, self._corner, weights, step, least, self._prior)
        self._prior **= KEPT_POWER
        self._likelihoods[:], self._weighed[:] = self._prior > 0, 0
        self._centre = Pose(x, y, heading_rad + self.leg.moved.heading_rad)
        self.leg = Leg(self._centre.heading_rad, is_first=False)

    def _posterior(self) -> Floats:
        power = min(INDEPENDENT_READINGS / max(self.leg.readings, 1), 1.0) * (
            1 if self.leg.is_first else LATER_POWER
        )
        _fill_posterior(self._prior, self._likelihoods, power, self._weights)
        self._weights /= self._weights.sum() + 1e-300
        return self._weights

    def _take_best(self, weights: Floats) -> Place:
        return self._take_place(weights, *divmod(int(weights.argmax()), HEADINGS))

    def _take_place(self, weights: Floats, spot: int, heading: int) -> Place:
        """Sums up the poses round this one, and takes them out of `weights`."""
        near = np.flatnonzero(np.hypot(*(self._spots[:, :2] - self._spots[spot, :2]).T) < NEAR_M + 0.01)
        reach = int(ONE_PLACE_RAD / PITCH_RAD)
        turns = np.arange(heading - reach, heading + reach + 1)
        cells = np.ix_(near, turns % HEADINGS)
        shares = weights[cells].ravel() + 1e-100
        offsets = np.column_stack(
            [self._spots[near, :2].repeat(len(turns), 0), np.tile(turns * PITCH_RAD, len(near))]
        )
        pose = Pose(*(np.average(offsets, 0, shares) + self._centre).tolist()).compose(self.leg.moved)
        covariance = (
            np.cov(offsets.T, aweights=shares, ddof=0) + np.diag(np.square((PITCH_M, PITCH_M, PITCH_RAD))) / 6
        )
        covariance[2, 2] += (TURN_ERROR_SHARE * self.leg.turned_rad) ** 2
        weights[cells] = 0
        fit = self._earlier_fit + math.log(self._likelihoods[cells].max() + 1e-300)
        return Place(pose, covariance, float(shares.sum()), fit)


def _steps_m(low_m: float, high_m: float) -> Series:
    return np.arange(math.floor(low_m / PITCH_M), math.ceil(high_m / PITCH_M) + 1, dtype=float) * PITCH_M
