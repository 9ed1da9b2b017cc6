"""Finds a pose that is not known, by weighing echoes against a lattice of poses round the last estimate.

A pose's likelihood is a ratio: how much likelier the echoes are there than in a room that is not on the map.
"""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from config.geometry import PlainPose, Pose
from config.kernels import Floats, Grid, Ints, Series, inlined, typed_kernel
from drivers.state import ORIGIN
from skills.estimation.sonar_model import GLANCING_COSINE, MAX_RANGE_M, cast, is_on_surface
from skills.grids.cells import Field
from skills.grids.field import distance_at
from skills.world.position import Echo

PITCH_M, HEADINGS = 0.15, 36
PITCH_RAD = math.tau / HEADINGS
RAY_PITCH_M, RAY_BEARINGS = 0.1, 72  # each ray is cast once, and serves many poses
RAYS_ASIDE = 2  # of a sonar's axis
WIDEST_M = 8.0
BEARING_STEP_RAD = math.radians(6)  # echoes from one direction say the same again
INDEPENDENT_ECHOES = 24  # more count for no more, since neighbours share their errors
REMEMBERED_ECHOES = 2
HOPELESS_RATIO = 1e-8  # of the best likelihood
WORK_PER_CYCLE, CAST_WORK = 80_000, 6  # weighing one echo at one pose is 1

ONE_PLACE = (0.45, math.radians(25))  # poses this near to each other are no rivals
PRIOR_SPREAD = (0.15, math.radians(7))  # a robot is set down only roughly where it is said to be
TURNED_PRIOR, MOVED_PRIOR, MOVED_M = 0.01, 0.001, 1.5  # for a pose, where the one that was said has 1

# The likelihoods of an echo that the first surface does not explain, and the gain for one that it does.
SHORT_RATIO, BEHIND_RATIO, LONG_RATIO, FIT_RATIO_M = 0.6, 0.8, 0.25, 0.45
SPREAD_M, SPREAD_SHARE = 0.045, 0.015  # of an echo, given that the truth lies between poses


def _spiral() -> Floats:
    """The lattice's spots, as east, north and distance, nearest first."""
    steps = np.arange(-round(WIDEST_M / PITCH_M), round(WIDEST_M / PITCH_M) + 1) * PITCH_M
    east_m, north_m = (axis.ravel() for axis in np.meshgrid(steps, steps))
    spots = np.column_stack([east_m, north_m, np.hypot(east_m, north_m)])
    return spots[np.argsort(spots[:, 2], kind="stable")]


SPOTS = _spiral()
RAY_SIDE = 2 * round((WIDEST_M + 1) / RAY_PITCH_M) + 1


class Place(NamedTuple):
    pose: Pose
    covariance: Floats
    share: float  # of the probability of all the poses
    fit: float  # the logarithm of its best pose's likelihood


@inlined
def _bell(miss: float) -> float:
    """Nearly a Gaussian of height 1, with longer tails, and quicker."""
    root = 1 / (1 + miss * miss / 8)
    return (root * root) ** 2


@inlined
def _weigh_echo(
    field: Field, rays: Grid, centre: PlainPose, echo: Series, x: float, y: float
) -> tuple[float, int]:
    """The likelihood of an echo at an offset from the centre, and the work that it took.

    The cone is not known: the nearest ray answers if it is wide, and any one of them if it is narrow.
    `rays` remembers ranges: 0 until a ray is cast, and negative where it strikes at a glancing angle.
    """
    x, y, axis, cos, sin, range_m = x + echo[0], y + echo[1], int(echo[2]), echo[3], echo[4], echo[5]
    middle = RAY_SIDE // 2
    column = min(max(int(x / RAY_PITCH_M + middle + 0.5), 0), RAY_SIDE - 1)
    row = min(max(int(y / RAY_PITCH_M + middle + 0.5), 0), RAY_SIDE - 1)
    x, y = centre[0] + x, centre[1] + y
    from_x, from_y = centre[0] + (column - middle) * RAY_PITCH_M, centre[1] + (row - middle) * RAY_PITCH_M
    heard_m = range_m + (x - from_x) * cos + (y - from_y) * sin
    sharpness = 1 / (SPREAD_M + SPREAD_SHARE * range_m)
    nearest_m, facing_m, any_ray, work = math.inf, math.inf, 0.0, 1
    for ray in range(axis - RAYS_ASIDE, axis + RAYS_ASIDE + 1):
        at = np.uint32(row * RAY_SIDE + column), np.uint32(ray + RAY_BEARINGS) % np.uint32(RAY_BEARINGS)
        if rays[at] == 0:
            angle_rad = ray * math.tau / RAY_BEARINGS
            cast_m, cosine = cast(
                field, from_x, from_y, math.cos(angle_rad), math.sin(angle_rad), MAX_RANGE_M + 1
            )
            rays[at] = cast_m if cosine > GLANCING_COSINE else -cast_m
            work += CAST_WORK
        ray_m = float(rays[at])
        nearest_m, facing_m = min(nearest_m, abs(ray_m)), min(facing_m, ray_m if ray_m > 0 else math.inf)
        any_ray += _bell((heard_m - abs(ray_m)) * sharpness)
    fit = (any_ray / (2 * RAYS_ASIDE + 1) + _bell((heard_m - nearest_m) * sharpness)) / 2
    if heard_m < facing_m:
        stray = SHORT_RATIO
    else:
        stray = (
            BEHIND_RATIO
            if is_on_surface(field, x + range_m * cos, y + range_m * sin, PITCH_M)
            else LONG_RATIO
        )
    return stray + FIT_RATIO_M * sharpness * fit, work


@typed_kernel
def _weigh(
    field: Field,
    rays: Grid,
    centre: PlainPose,
    spots: Floats,
    likelihoods: Floats,
    weighed: Ints,
    echoes: Floats,
    best: Series,
) -> bool:
    """Brings the nearest spots up to date with the echoes. False if the cycle's work ran out first.

    `weighed` counts the echoes that each spot has had, and is -1 at first. `echoes` has a row for each echo
    at each heading. `best` is the highest likelihood that any pose has had before each echo.
    """
    count, work = len(echoes) // HEADINGS, 0
    for spot in range(len(spots)):
        x, y = spots[spot, 0], spots[spot, 1]
        if weighed[spot] == count:
            continue
        is_free = distance_at(field, centre[0] + x, centre[1] + y) > PITCH_M or spot == 0
        for heading in range(HEADINGS if is_free else 0):
            likelihood = likelihoods[spot, heading] if weighed[spot] > 0 else 1.0
            for echo in range(max(weighed[spot], 0), count):
                if likelihood < HOPELESS_RATIO * best[echo] and spots[spot, 2] > ONE_PLACE[0]:
                    likelihood = 0.0
                    break
                best[echo] = max(best[echo], likelihood)
                ratio, cost = _weigh_echo(field, rays, centre, echoes[echo * HEADINGS + heading], x, y)
                likelihood, work = likelihood * ratio, work + cost
            likelihoods[spot, heading] = likelihood
        weighed[spot] = count
        if work > WORK_PER_CYCLE:
            return False
    return True


@inlined
def _turn_rad(heading: int) -> float:
    return ((heading + HEADINGS // 2) % HEADINGS - HEADINGS // 2) * PITCH_RAD


@typed_kernel
def _apply_prior(spots: Floats, likelihoods: Floats, trust: float, power: float, weights: Floats) -> None:
    """Fills `weights` with the posterior, unscaled, of the likelihoods raised to this power."""
    for spot in range(len(spots)):
        moved = MOVED_PRIOR / (1 + (spots[spot, 2] / MOVED_M) ** 2)
        near = trust * math.exp(-0.5 * (spots[spot, 2] / PRIOR_SPREAD[0]) ** 2) if spots[spot, 2] < 1 else 0.0
        for heading in range(HEADINGS):
            if not likelihoods[spot, heading]:
                weights[spot, heading] = 0.0
                continue
            facing = math.exp(-0.5 * (_turn_rad(heading) / PRIOR_SPREAD[1]) ** 2) if near else 0.0
            weights[spot, heading] = likelihoods[spot, heading] ** power * (
                moved + near * (TURNED_PRIOR + facing)
            )


class PoseSearch:
    """Its poses are those of the moment when it began. The odometry since then is taken to be right."""

    def __init__(self, solid: Field) -> None:
        self._solid = solid
        # Every search uses the same tables, since the first touch of fresh memory takes milliseconds.
        self._rays = np.empty((RAY_SIDE**2, RAY_BEARINGS), np.float32)
        self._likelihoods, self._weights = np.full((2, len(SPOTS), HEADINGS), 0.0)
        self.begin(ORIGIN, 0.0)

    def begin(self, centre: Pose, radius_m: float) -> None:
        """The radius may be raised at any time."""
        self._centre, self.radius_m, self._moved = centre, radius_m, ORIGIN
        self._ranges_m: dict[int, deque[float]] = {}  # each sensor's latest
        self._bearings: set[int] = set()
        self._echoes = np.zeros((0, 6))
        self._waiting: list[Floats] = []
        self._rays.fill(0)
        self._likelihoods.fill(0)
        self._weighed, self._is_weighing = np.full(len(SPOTS), -1), False
        self._best = np.zeros(round(math.tau / BEARING_STEP_RAD))

    @property
    def echoes(self) -> int:
        """How many are being weighed."""
        return len(self._echoes) // HEADINGS

    def echoes_within(self, range_m: float) -> int:
        return int(np.count_nonzero(self._echoes[::HEADINGS, -1] < range_m))

    @property
    def _spots(self) -> Floats:
        return SPOTS[: np.searchsorted(SPOTS[:, 2], min(self.radius_m, WIDEST_M), "right")]

    def update(self, step: Pose, echoes: Iterable[Echo]) -> bool:
        """Does a bounded amount of weighing. True when every pose has been weighed on the same echoes."""
        self._moved = self._moved.compose(step)
        for sensor, mount, range_m in echoes:
            before_m = self._ranges_m.setdefault(sensor, deque(maxlen=REMEMBERED_ECHOES))
            is_repeated = any(
                math.isclose(range_m, other_m, rel_tol=0.05, abs_tol=0.05) for other_m in before_m
            )
            before_m.append(range_m)
            if is_repeated:  # a phantom seldom comes twice
                self._add(mount, range_m)
        if not self._is_weighing:
            self._echoes, self._waiting = np.vstack([self._echoes, *self._waiting]), []
        self._is_weighing = not _weigh(
            self._solid,
            self._rays,
            (*self._centre,),
            self._spots,
            self._likelihoods,
            self._weighed,
            self._echoes,
            self._best,
        )
        return not self._is_weighing

    def add_beams(self, beams: Iterable[Echo]) -> None:
        for _, mount, range_m in beams:
            self._add(mount, range_m)

    def _add(self, mount: Pose, range_m: float) -> None:
        mount = self._moved.compose(mount)
        if (bearing := round(mount.heading_rad / BEARING_STEP_RAD) % len(self._best)) not in self._bearings:
            self._bearings.add(bearing)
            self._waiting.append(self._at_every_heading(mount, range_m))

    def places(self, trust: float) -> tuple[Place, Place]:
        """The place where the robot was said to be, and the likeliest other one. `trust` is from 0 to 1."""
        spots = self._spots
        weights = self._weights[: len(spots)]
        _apply_prior(
            spots, self._likelihoods, trust, min(INDEPENDENT_ECHOES / max(self.echoes, 1), 1.0), weights
        )
        total = weights.sum() + 1e-300
        said = self._take_place(weights, total, 0, 0)
        return said, self._take_place(weights, total, *divmod(int(weights.argmax()), HEADINGS))

    def _take_place(self, weights: Floats, total: float, spot: int, heading: int) -> Place:
        """Sums up the poses round this one, and takes them out of `weights`."""
        near = np.flatnonzero(np.hypot(*(self._spots[:, :2] - SPOTS[spot, :2]).T) < ONE_PLACE[0] + 0.01)
        reach = int(ONE_PLACE[1] / PITCH_RAD)
        turns = np.arange(heading - reach, heading + reach + 1)
        cells = np.ix_(near, turns % HEADINGS)
        shares = weights[cells].ravel() / total + 1e-100
        offsets = np.column_stack(
            [SPOTS[near, :2].repeat(len(turns), 0), np.tile(turns * PITCH_RAD, len(near))]
        )
        pose = Pose(*(np.average(offsets, 0, shares) + self._centre).tolist()).compose(self._moved)
        covariance = (
            np.cov(offsets.T, aweights=shares, ddof=0) + np.diag(np.square((PITCH_M, PITCH_M, PITCH_RAD))) / 6
        )
        weights[cells] = 0
        return Place(pose, covariance, float(shares.sum()), math.log(self._likelihoods[cells].max() + 1e-300))

    def _at_every_heading(self, mount: Pose, range_m: float) -> Floats:
        """Rows of the sonar's offset east and north, its nearest ray, its direction, and the range."""
        turns = np.exp(1j * (self._centre.heading_rad + np.arange(HEADINGS) * PITCH_RAD))
        offsets, directions = turns * complex(mount.x, mount.y), turns * np.exp(1j * mount.heading_rad)
        rays = np.round(np.angle(directions) * RAY_BEARINGS / math.tau) % RAY_BEARINGS
        return np.column_stack(
            [offsets.real, offsets.imag, rays, directions.real, directions.imag, np.full(HEADINGS, range_m)]
        )
