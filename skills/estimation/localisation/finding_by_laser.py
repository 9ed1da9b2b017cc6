"""Finds a lost robot by its laser: the best of many proposals, each fitted to the last few scans."""

import math
from collections import deque
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.localisation.correlation import PITCH_M, PITCH_RAD, propose
from skills.estimation.localisation.finding import GUARDED_M, Estimate, Finding, Premises, Trust
from skills.estimation.localisation.kalman_filter import KalmanFilter
from skills.estimation.localisation.scan_fit import UNMAPPED_SCORE
from skills.estimation.sonar_model import HEMMED_IN_M, HEMMED_IN_SHARE
from skills.grids.field import distance_at
from skills.world.position import Echo, ends_of

KEPT_SCANS, NEW_VIEW_M, NEW_VIEW_RAD = 5, 0.7, math.radians(45)
PROPOSALS, KEPT_RIVALS, SCANS_A_CYCLE = 24, 4, 12
ROUGHLY = np.diag(np.square((PITCH_M, PITCH_M, PITCH_RAD)))  # the covariance of a proposal
SAME_PLACE_M, SAME_PLACE_RAD = 0.5, 0.3
ALL_ROUND_VIEWS, PATIENT_CYCLES, AMPLE_RETURNS = 4, 80, 120
GOOD_SCORE, LEVEL_SHARE = 0.45, 0.95  # for each return; and of the best score
CLEAR_LEAD, CLEAR_LEAD_SHARE = 12.0, 0.08  # in returns, and as a share of them
UNEXPLAINED_LEAD = 0.3


class Trial(NamedTuple):
    score: float  # as `KalmanFilter.judge_scan` gives it, summed over the scans
    returns: int
    origin: Pose  # where the search began, if this is right

    @property
    def is_good(self) -> bool:
        return self.score > GOOD_SCORE * self.returns

    def is_near(self, other: "Trial", odometry: Pose) -> bool:
        x, y, turn_rad = self.origin.compose(odometry).step_to(other.origin.compose(odometry))
        return math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD

    def is_clearly_above(self, other: "Trial") -> bool:
        """The more that even the best leaves unexplained, the wider its lead must be."""
        needed = CLEAR_LEAD_SHARE * self.returns + UNEXPLAINED_LEAD * (self.returns - self.score)
        return self.score - other.score > max(CLEAR_LEAD, needed)


class FindingByLaser(Finding):
    def __init__(self, premises: Premises, last: Estimate, trust: Trust) -> None:
        self._premises, self._last, self._trust = premises, last, trust
        self._scans: deque[tuple[Pose, Scan]] = deque(maxlen=KEPT_SCANS)  # with the odometry, newest first
        self._odometry, self._cycles, self._steps = ORIGIN, 0, self._search()

    def see(self, scan: Scan) -> None:
        step = self._scans[0][0].step_to(self._odometry) if self._scans else None
        if step is None or math.hypot(step.x, step.y) > NEW_VIEW_M or abs(step.heading_rad) > NEW_VIEW_RAD:
            self._scans.appendleft((self._odometry, scan))

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        self._odometry, self._cycles = self._odometry.compose(step), self._cycles + 1
        return next(self._steps) if self._scans else None

    def _search(self) -> Generator[Estimate | None, None, None]:
        trials: list[Trial] = []
        while True:
            scans = list(self._scans)
            newest = scans[0][0]
            said = self._try(self._last[0].compose(newest), scans)
            cloud = [
                ends_of(scan._replace(fired_from=newest.step_to(at).compose(scan.fired_from)))
                for at, scan in scans[:3]
            ]
            poses = yield from propose(self._premises.solid, np.vstack(cloud), PROPOSALS)
            trials = yield from self._rank(
                [*(each.origin.compose(newest) for each in trials[:KEPT_RIVALS]), *poses], scans
            )
            yield self._decide(said, trials, scans)
            while self._scans[0] is scans[0] and self._cycles % PATIENT_CYCLES:
                yield None

    def _rank(
        self, poses: Sequence[Pose], scans: Sequence[tuple[Pose, Scan]]
    ) -> Generator[None, None, list[Trial]]:
        """Best first, and each at a place of its own."""
        trials, ranked = [], list[Trial]()
        for count, pose in enumerate(poses, 1):
            if distance_at(self._premises.near_floor, pose.x, pose.y):
                trials.append(self._try(pose, scans))
            if count % (SCANS_A_CYCLE // len(scans)) == 0:
                yield
        for trial in sorted(trials, reverse=True):
            if not any(trial.is_near(better, scans[0][0]) for better in ranked):
                ranked.append(trial)
        return ranked

    def _try(self, pose: Pose, scans: Sequence[tuple[Pose, Scan]]) -> Trial:
        """Fits the newest scan from this pose, and follows the others back in time."""
        (odometry, newest), premises = scans[0], self._premises
        kalman, score, returns = KalmanFilter(premises.solid, premises.walls, pose, ROUGHLY), 0.0, 0
        kalman.see(newest)
        kalman.restart(kalman.pose, ROUGHLY / 4)  # from so rough a guess, one update does not get there
        origin = kalman.pose.compose(odometry.step_to(ORIGIN))
        for taken_at, scan in scans:
            kalman.move(odometry.step_to(taken_at))
            kalman.see(scan)
            total, count = kalman.judge_scan(scan)
            odometry, score, returns = taken_at, score + total, returns + count
        return Trial(score, returns, origin)

    def _decide(
        self, said: Trial, trials: list[Trial], scans: Sequence[tuple[Pose, Scan]]
    ) -> Estimate | None:
        best, forbidden, here = max([said, *trials]), self._premises.forbidden, self._odometry
        has_looked_round = len(scans) >= ALL_ROUND_VIEWS or self._cycles > PATIENT_CYCLES
        if self._trust and self._stands(said, best, has_looked_round):
            return said.origin.compose(here), self._last[1] + ROUGHLY / 4
        likely = [each for each in (said, *trials) if not best.is_clearly_above(each)]
        is_alone = all(each.is_near(best, scans[0][0]) for each in likely)
        pose, has_seen_enough = best.origin.compose(here), has_looked_round or best.returns > AMPLE_RETURNS
        if best.is_good and is_alone and has_seen_enough and self._premises.is_floor(pose):
            return pose, ROUGHLY / 2
        spots = (each.origin.compose(here)[:2] for each in likely)
        is_safe = forbidden is None or (
            best.is_good and all(distance_at(forbidden, *spot) > GUARDED_M for spot in spots)
        )
        self.may_roam = has_looked_round and is_safe
        return None

    def _stands(self, said: Trial, best: Trial, has_looked_round: bool) -> bool:
        """Whether to keep to the last estimate: if it fits, and in the end if nothing refutes it."""
        is_unchecked = self._trust is Trust.UNCHECKED
        if said.is_good and not best.is_clearly_above(said):
            return has_looked_round or (is_unchecked and said.score > LEVEL_SHARE * best.score)
        # Boxes all round a robot look like any corner of the map, but no beam then passes through a wall.
        ranges_m = np.concatenate([scan.ranges_m for _, scan in self._scans])
        is_hemmed_in = is_unchecked and np.mean(ranges_m < HEMMED_IN_M) > HEMMED_IN_SHARE
        is_refuted = best.is_good and best.is_clearly_above(said) and not is_hemmed_in
        least_score = UNMAPPED_SCORE * said.returns if is_unchecked else 0.0
        return has_looked_round and not is_refuted and said.score >= least_score
