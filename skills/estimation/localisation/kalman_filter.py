"""Follows a pose that is roughly known, with a sigma-point Kalman filter over odometry and ranges.

It also estimates the odometry's faults, the sonar's cone, and the scale of ranges against the map. Unlike a
small cloud of particles, it never grows sure of what the echoes do not show, such as how far along a bare
corridor the robot is.
"""

import math

import numpy as np

from config.geometry import PlainPose, Pose, wrap_angle
from config.kernels import Floats, Series, inlined, typed_kernel
from drivers.base import Scan
from skills.estimation.localisation.scan_fit import agreement, pull_of_scan, thin_out
from skills.estimation.sonar_model import MOVED_M, ranges_in_cone
from skills.grids.cells import Field
from skills.world.position import ends_of

# Drift is in radians a metre. The scales are the shares of travel, of turning and of range that are missed.
X, Y, HEADING, HALF_CONE, DRIFT, SCALE, TURN_SCALE, RANGE_SCALE, VARIABLES = range(9)
FAULT_SPREADS = (math.radians(4), math.radians(1.2), 0.03, 0.03, 0.012)
FIRST_HALF_CONE_RAD, HALF_CONES_RAD = math.radians(9), (0.01, math.radians(20))
SIGMA_AXES, SIGMA_STEP = 4, math.sqrt(3)  # what a ray hits depends on the first four variables
NOISE_M, NOISE_SHARE = 0.017, 0.007  # of an echo from a mapped surface, as one standard deviation
# Of echoes from anything else, for each metre of range. It is far above their true share: a moved desk gives
# the same wrong echo again and again, and must not drag the pose along.
STRAY_DENSITY = 5.5
CHOOSY_SPREAD_M = 0.08  # a pose less sure than this takes echoes more readily, or it would never recover
MAP_ERROR_M = 0.02  # no number of echoes averages this away
# Where many echoes just miss, things have been moved, and those that hit may be the moved ones.
NEAR_MISS_ERROR_M, NEAR_MISS_ECHOES = 0.17, 40
ASTRAY_M, DOUBT_SHARE = 0.55, 0.07  # an echo that misses by less adds this share of that to the pose's spread

# Furniture may have been moved, so its echoes count only a little once the pose is known this well.
FURNITURE_NOISE_M, FURNITURE_SPREAD_M, FURNITURE_SHARE = 0.08, 0.1, 0.03
SCANNED = np.array([X, Y, HEADING, RANGE_SCALE])  # the variables that a scan depends on
SCAN_ROUNDS = 3
# A laser can follow what the odometry's model leaves out: slips, and a scan that was taken a little earlier.
SLIP_M, SLIP_RAD, UNTIMELY_SHARE = 0.003, 0.002, 0.15


@inlined
def _couple(covariance: Floats, target: int, source: int, gradient: float) -> None:
    """From now on, the error of one variable includes this much of another's."""
    for index in range(VARIABLES):
        covariance[target, index] += gradient * covariance[source, index]
    for index in range(VARIABLES):
        covariance[index, target] += gradient * covariance[index, source]


@typed_kernel
def _move(mean: Series, covariance: Floats, forward_m: float, left_m: float, turn_rad: float) -> None:
    cos, sin, ahead_m = math.cos(mean[HEADING]), math.sin(mean[HEADING]), forward_m * (1 + mean[SCALE])
    east_m, north_m = cos * ahead_m - sin * left_m, sin * ahead_m + cos * left_m
    mean[X] += east_m
    mean[Y] += north_m
    mean[HEADING] += turn_rad * (1 + mean[TURN_SCALE]) + mean[DRIFT] * forward_m
    for target, source, gradient in (
        (X, HEADING, -north_m),
        (Y, HEADING, east_m),
        (X, SCALE, cos * forward_m),
        (Y, SCALE, sin * forward_m),
        (HEADING, DRIFT, forward_m),
        (HEADING, TURN_SCALE, turn_rad),
    ):
        _couple(covariance, target, source, gradient)
    rolled_m, turned_rad = abs(forward_m), abs(turn_rad)
    covariance[X, X] += 0.007**2 * rolled_m + 0.004**2 * turned_rad
    covariance[Y, Y] += 0.007**2 * rolled_m + 0.004**2 * turned_rad
    covariance[HEADING, HEADING] += 0.013**2 * rolled_m + 0.012**2 * turned_rad
    covariance[DRIFT, DRIFT] += 0.002**2 * rolled_m
    covariance[SCALE, SCALE] += 0.001**2 * rolled_m
    covariance[TURN_SCALE, TURN_SCALE] += 0.001**2 * turned_rad
    covariance[HALF_CONE, HALF_CONE] += 0.003**2 * rolled_m
    covariance[RANGE_SCALE, RANGE_SCALE] += 0.0003**2 * rolled_m


@inlined
def _factorise(covariance: Floats, roots: Floats) -> None:
    """Fills `roots` with the first columns of the Cholesky factor, one to a row."""
    for axis in range(SIGMA_AXES):
        for index in range(VARIABLES):
            roots[axis, index] = covariance[axis, index]
            for earlier in range(axis):
                roots[axis, index] -= roots[earlier, axis] * roots[earlier, index]
        scale = 1 / math.sqrt(max(roots[axis, axis], 1e-12))
        for index in range(VARIABLES):
            roots[axis, index] *= scale


@inlined
def _sigma_ranges(
    field: Field, mean: Series, root: Series, step: float, mount: PlainPose, limit_m: float
) -> tuple[float, float]:
    pose = mean[X] + step * root[X], mean[Y] + step * root[Y], mean[HEADING] + step * root[HEADING]
    return ranges_in_cone(field, pose, mount, max(mean[HALF_CONE] + step * root[HALF_CONE], 0.0), limit_m)


@typed_kernel
def _hear(
    field: Field,
    walls: Field,
    mean: Series,
    covariance: Floats,
    work: Floats,
    mount: PlainPose,
    range_m: float,
) -> float:
    """Corrects the estimate as far as the echo is likely to be the map's. Returns its miss of a wall."""
    roots, gradients = work[:SIGMA_AXES], work[SIGMA_AXES : SIGMA_AXES + 2]
    misses_m, variances, links = work[-3], work[-2], work[-1]
    _factorise(covariance, roots)
    mapped_m = range_m * (1 + mean[RANGE_SCALE])
    spread_m = math.sqrt(covariance[X, X] + covariance[Y, Y])
    limit_m = mapped_m + 0.5 + 4 * spread_m
    middle = _sigma_ranges(field, mean, roots[0], 0.0, mount, limit_m)
    behind = _sigma_ranges(walls, mean, roots[0], 0.0, mount, limit_m)
    nearest_miss_m = min(abs(mapped_m - middle[0]), abs(mapped_m - middle[1]))
    is_of_furniture = min(abs(mapped_m - behind[0]), abs(mapped_m - behind[1])) > nearest_miss_m + 0.01
    if not is_of_furniture:
        field, middle = walls, behind
    for face in range(2):
        misses_m[face] = mapped_m - middle[face]
        variances[face] = (NOISE_M + NOISE_SHARE * range_m) ** 2
        variances[face] += range_m**2 * covariance[RANGE_SCALE, RANGE_SCALE]
    for axis in range(SIGMA_AXES):
        above = _sigma_ranges(field, mean, roots[axis], SIGMA_STEP, mount, limit_m)
        below = _sigma_ranges(field, mean, roots[axis], -SIGMA_STEP, mount, limit_m)
        for face in range(2):
            gradient = gradients[face, axis] = (above[face] - below[face]) / (2 * SIGMA_STEP)
            bend = (above[face] + below[face] - 2 * middle[face]) / (2 * SIGMA_STEP**2)
            misses_m[face] -= bend
            variances[face] += gradient * (gradient - 2 * range_m * roots[axis, RANGE_SCALE]) + 2 * bend**2
    face = 0 if misses_m[0] ** 2 / variances[0] <= misses_m[1] ** 2 / variances[1] else 1
    miss_m, variance = misses_m[face], variances[face]
    for index in range(VARIABLES):  # the covariance of each variable with the range
        links[index] = -range_m * covariance[index, RANGE_SCALE]
        for axis in range(SIGMA_AXES):
            links[index] += roots[axis, index] * gradients[face, axis]
    pose_m2 = gradients[face, X] ** 2 + gradients[face, Y] ** 2 + 1e-9
    variance += is_of_furniture * FURNITURE_NOISE_M**2
    density = math.exp(-0.5 * miss_m**2 / variance) / math.sqrt(math.tau * variance)
    share = density / (density + STRAY_DENSITY * min(CHOOSY_SPREAD_M / spread_m, 1.0))
    share *= max(1 - is_of_furniture * FURNITURE_SPREAD_M**2 / pose_m2, FURNITURE_SHARE)
    shrinking = share / variance * (1 - (1 - share) * miss_m**2 / variance)
    for index in range(VARIABLES):
        mean[index] += share * links[index] * miss_m / variance
        for other in range(VARIABLES):
            covariance[index, other] -= shrinking * links[index] * links[other]
    if abs(miss_m) < ASTRAY_M and not is_of_furniture:  # moved furniture may have dragged the pose along
        doubt_m2, heading_rad = (1 - share) * (DOUBT_SHARE * miss_m) ** 2, mean[HEADING] + mount[2]
        doubt_m2 *= miss_m**2 > 9 * variance
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        covariance[X, X] += doubt_m2 * cos * cos
        covariance[Y, Y] += doubt_m2 * sin * sin
        covariance[X, Y] = covariance[Y, X] = covariance[X, Y] + doubt_m2 * cos * sin
    mean[HALF_CONE] = min(max(mean[HALF_CONE], HALF_CONES_RAD[0]), HALF_CONES_RAD[1])
    return math.inf if is_of_furniture else float(miss_m)


class KalmanFilter:
    def __init__(self, solid: Field, walls: Field, start: Pose, covariance: Floats) -> None:
        self._solid, self._walls, self._work = solid, walls, np.zeros((SIGMA_AXES + 5, VARIABLES))
        self._mean = np.zeros(VARIABLES)
        self._mean[HALF_CONE] = FIRST_HALF_CONE_RAD
        self.restart(start, covariance)

    @property
    def pose(self) -> Pose:
        x, y, heading_rad = self._mean[:HALF_CONE].tolist()
        return Pose(x, y, wrap_angle(heading_rad))

    @property
    def error_m(self) -> float:
        return math.hypot(self._spread_m, NEAR_MISS_ERROR_M * self._near_miss_share)

    @property
    def pose_covariance(self) -> Floats:
        return self._covariance[:HALF_CONE, :HALF_CONE]

    @property
    def _spread_m(self) -> float:
        return math.sqrt(self._covariance.item(X, X) + self._covariance.item(Y, Y) + MAP_ERROR_M**2)

    @property
    def wheel_errors(self) -> tuple[float, float]:
        return self._mean.item(SCALE), self._mean.item(DRIFT)

    def restart(self, pose: Pose, covariance: Floats) -> None:
        """Go on from this pose. The faults are learnt afresh, from their last values."""
        self._mean[:HALF_CONE] = pose
        self._near_miss_share, self._last_step = 0.0, Pose(0.0, 0.0, 0.0)
        self._covariance = np.diag(np.square((0.0, 0.0, 0.0, *FAULT_SPREADS)))
        self._covariance[:HALF_CONE, :HALF_CONE] = covariance

    def move(self, step: Pose) -> None:
        _move(self._mean, self._covariance, *step)
        self._last_step = step

    def hear(self, mount: Pose, range_m: float) -> None:
        miss_m = abs(
            _hear(self._solid, self._walls, self._mean, self._covariance, self._work, (*mount,), range_m)
        )
        is_hit = miss_m < 3 * (NOISE_M + NOISE_SHARE * range_m)
        if is_hit or miss_m < MOVED_M:
            self._near_miss_share += ((not is_hit) - self._near_miss_share) / NEAR_MISS_ECHOES

    def see(self, scan: Scan) -> None:
        """An iterated update, which takes less and less of what misses."""
        slip_rad = SLIP_RAD + UNTIMELY_SHARE * abs(self._last_step.heading_rad)
        self._covariance[:HALF_CONE, :HALF_CONE] += np.diag(np.square((SLIP_M, SLIP_M, slip_rad)))
        ends, information, gradient = _thinned(scan), np.empty((4, 4)), np.empty(4)
        before, links = self._mean, self._covariance[:, SCANNED]
        prior = links[SCANNED]
        spreads = math.sqrt(max(prior[X, X], prior[Y, Y])), math.sqrt(prior[HEADING, HEADING])
        for _ in range(SCAN_ROUNDS):
            x, y, heading_rad, stretch = self._mean[SCANNED].tolist()
            pull_of_scan(
                self._solid,
                (x, y, heading_rad),
                stretch,
                spreads,
                scan.fired_from[:2],
                ends,
                information,
                gradient,
            )
            gain = links @ np.linalg.inv(np.eye(4) + information @ prior)
            self._mean = before + gain @ (information @ (self._mean - before)[SCANNED] - gradient)
            spreads = spreads[0] / 2, spreads[1] / 2
        covariance = self._covariance - gain @ information @ links.T
        self._covariance = (covariance + covariance.T) / 2

    def judge_scan(self, scan: Scan) -> tuple[float, int]:
        """How well a scan agrees with the map, as a sum over so many returns."""
        stretch, ends = self._mean.item(RANGE_SCALE), _thinned(scan)
        return agreement(self._solid, self._walls, (*self.pose,), stretch, scan.fired_from[:2], ends), len(
            ends
        )


def _thinned(scan: Scan) -> Floats:
    ends = ends_of(scan)
    return ends[: thin_out(ends)]
