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
from skills.estimation.localisation.finding import Estimate, Finding, Premises, Trust
from skills.estimation.localisation.kalman_filter import KalmanFilter
from skills.estimation.localisation.scan_fit import UNMAPPED_SCORE
from skills.estimation.sonar_model import HEMMED_IN_M, HEMMED_IN_SHARE
from skills.grids.field import distance_at
from skills.world.position import Echo, ends_of

KEPT_VIEWS, NEW_VIEW_M, NEW_VIEW_RAD = 4, 0.8, math.radians(55)
THING_M = 0.45  # one return stands for each square of this size, or a box close by would outvote the room
PROPOSALS, KEPT_RIVALS, SCANS_A_CYCLE = 24, 4, 9
ROUGHLY = np.diag(np.square((PITCH_M, PITCH_M, PITCH_RAD)))  # the covariance of a proposal
SAME_PLACE_M, SAME_PLACE_RAD = 0.5, 0.3
ALL_ROUND_VIEWS, PATIENT_CYCLES, AMPLE_RETURNS = 3, 80, 20
GOOD_SCORE, FINE_SCORE = 0.35, 0.7  # for each return; without a look round, it takes the second
SLUMP = 0.4  # of that score, in the newest scan
LEVEL_LEAD, EARLY_LEAD, CLEAR_LEAD = 2.0, 9.0, 6.0
UNEXPLAINED_LEAD = 0.2  # a share of what the best leaves
GUARDED_M = 1.2  # from every forbidden place, for each likely pose, if it is to drive about

View = tuple[Pose, Scan]  # with the odometry
Evidence = Sequence[tuple[View, Scan]]  # newest first, each with the sample of it that is scored


class Trial(NamedTuple):
    score: float  # as `KalmanFilter.judge_scan` gives it, summed over the scans
    returns: int
    origin: Pose  # where the search began, if this is right
    has_slumped: bool  # the newest scan fits far worse, as when the robot is carried off while it searches

    @property
    def is_good(self) -> bool:
        return self.score > GOOD_SCORE * self.returns

    def is_near(self, other: "Trial", odometry: Pose) -> bool:
        x, y, turn_rad = self.origin.compose(odometry).step_to(other.origin.compose(odometry))
        return math.hypot(x, y) < SAME_PLACE_M and abs(turn_rad) < SAME_PLACE_RAD

    def is_clearly_above(self, other: "Trial") -> bool:
        """The more that even the best leaves unexplained, the wider its lead must be."""
        return self.score - other.score > CLEAR_LEAD + UNEXPLAINED_LEAD * (self.returns - self.score)


def _is_new(before: Pose, now: Pose, share: float) -> bool:
    """Whether the robot has moved by this share of what makes a new view."""
    x, y, turn_rad = before.step_to(now)
    return math.hypot(x, y) > share * NEW_VIEW_M or abs(turn_rad) > share * NEW_VIEW_RAD


def _one_for_each_thing(views: Sequence[View]) -> list[Scan]:
    ends = [ends_of(scan._replace(fired_from=at.compose(scan.fired_from))) for at, scan in views]
    is_first = np.zeros(sum(map(len, ends)), bool)
    is_first[np.unique(np.vstack(ends) // THING_M @ (1, 1e4), return_index=True)[1]] = True
    samples = []
    for (_, scan), kept in zip(views, np.split(is_first, np.cumsum([*map(len, ends)])[:-1]), strict=True):
        beams = np.flatnonzero(scan.ranges_m < np.inf)[kept]
        samples.append(scan._replace(bearings_rad=scan.bearings_rad[beams], ranges_m=scan.ranges_m[beams]))
    return samples


class FindingByLaser(Finding):
    def __init__(self, premises: Premises, last: Estimate, trust: Trust) -> None:
        self._premises, self._last, self._trust = premises, last, trust
        self._views: deque[View] = deque(maxlen=KEPT_VIEWS)  # newest first
        self._latest: View | None = None
        self._would_roam, self._likely = False, list[Pose]()
        self._odometry, self._cycles, self._steps = ORIGIN, 0, self._search()

    def see(self, scan: Scan) -> None:
        self._latest = self._odometry, scan
        if not self._views or _is_new(self._views[0][0], self._odometry, 1.0):
            self._views.appendleft(self._latest)

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        self._odometry, self._cycles = self._odometry.compose(step), self._cycles + 1
        self.guess = self.guess and self.guess.compose(step)
        estimate, forbidden = next(self._steps) if self._views else None, self._premises.forbidden
        self.may_roam = self._would_roam and (
            forbidden is None
            or all(
                distance_at(forbidden, *each.compose(self._odometry)[:2]) > GUARDED_M for each in self._likely
            )
        )
        return estimate

    def _search(self) -> Generator[Estimate | None, None, None]:
        trials: list[Trial] = []
        while self._latest:
            newest = self._latest[0]
            views = [self._latest, *(each for each in self._views if _is_new(each[0], newest, 0.1))]
            evidence = list(zip(views, _one_for_each_thing(views), strict=True))
            cloud = [
                ends_of(scan._replace(fired_from=newest.step_to(at).compose(scan.fired_from)))
                for (at, _), scan in evidence
            ]
            poses = yield from propose(self._premises.solid, np.vstack(cloud), PROPOSALS)
            said = self._try(self._last[0].compose(newest), evidence)
            yield None
            kept = [each.origin.compose(newest) for each in trials[:KEPT_RIVALS]]
            trials = yield from self._rank(kept + poses, evidence)
            if max([said, *trials]).has_slumped:
                self._views, self._cycles = deque([self._latest], KEPT_VIEWS), 0
                continue
            yield self._decide(said, trials)
            while not _is_new(newest, self._odometry, 0.2) and self._cycles % PATIENT_CYCLES:
                yield None

    def _rank(self, poses: Sequence[Pose], evidence: Evidence) -> Generator[None, None, list[Trial]]:
        """Best first, and each at a place of its own."""
        trials, ranked = [], list[Trial]()
        for pose in poses:
            if distance_at(self._premises.near_floor, pose.x, pose.y):
                trials.append(self._try(pose, evidence))
                if len(trials) % (SCANS_A_CYCLE // len(evidence)) == 0:
                    yield
        for trial in sorted(trials, reverse=True):
            if not any(trial.is_near(better, self._odometry) for better in ranked):
                ranked.append(trial)
        return ranked

    def _try(self, pose: Pose, evidence: Evidence) -> Trial:
        """Fits the newest scan from this pose, and follows the others back in time."""
        (odometry, newest), premises = evidence[0][0], self._premises
        kalman, verdicts = KalmanFilter(premises.solid, premises.walls, pose, ROUGHLY), []
        kalman.see(newest)
        kalman.restart(kalman.pose, ROUGHLY / 4)  # from so rough a guess, one update does not get there
        origin = kalman.pose.compose(odometry.step_to(ORIGIN))
        for (taken_at, scan), sample in evidence:
            kalman.move(odometry.step_to(taken_at))
            kalman.see(scan)
            verdicts.append(kalman.judge_scan(sample))
            odometry = taken_at
        score, returns = map(sum, zip(*verdicts, strict=True))
        newest_score, newest_returns = verdicts[0]
        return Trial(
            score, returns, origin, newest_score < (score / max(returns, 1) - SLUMP) * newest_returns
        )

    def _decide(self, said: Trial, trials: list[Trial]) -> Estimate | None:
        best, forbidden, here = max([said, *trials]), self._premises.forbidden, self._odometry
        has_looked_round = len(self._views) >= ALL_ROUND_VIEWS or self._cycles > PATIENT_CYCLES
        if self._trust is not Trust.NONE and self._stands(said, best, has_looked_round):
            return said.origin.compose(here), self._last[1] + ROUGHLY / 4
        likely = [each for each in (said, *trials) if not best.is_clearly_above(each)]
        self.guess, self._likely = best.origin.compose(here), [each.origin for each in likely]
        is_alone = all(each.is_near(best, here) for each in likely)
        rivals = [each.score for each in trials if not each.is_near(best, here)]
        is_plain = best.score > FINE_SCORE * best.returns and best.score > max([0, *rivals]) + EARLY_LEAD
        has_seen_enough = best.returns > AMPLE_RETURNS and (has_looked_round or is_plain)
        if best.is_good and has_seen_enough and is_alone and self._premises.is_floor(self.guess):
            return self.guess, ROUGHLY / 2
        self._would_roam = has_looked_round and (forbidden is None or best.is_good)
        return None

    def _stands(self, said: Trial, best: Trial, has_looked_round: bool) -> bool:
        """Whether to keep to the last estimate: at once if it fits, and in the end if nothing refutes it."""
        is_unchecked = self._trust is Trust.UNCHECKED
        if is_unchecked and said.is_good and said.score > best.score - LEVEL_LEAD:
            return True
        # Boxes all round a robot look like any corner of the map, but no beam then passes through a wall.
        ranges_m = np.concatenate([scan.ranges_m for _, scan in self._views])
        if is_unchecked and np.mean(ranges_m < HEMMED_IN_M) > HEMMED_IN_SHARE:
            return has_looked_round and said.score >= UNMAPPED_SCORE * said.returns
        return has_looked_round and said.score >= 0 and not best.is_clearly_above(said)
