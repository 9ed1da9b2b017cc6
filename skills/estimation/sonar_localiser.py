"""The shipped localiser. It follows the pose while echoes agree with the map, and else searches for it."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.kalman_filter import KalmanFilter
from skills.estimation.localiser import Localiser
from skills.estimation.pose_search import PRIOR_SPREAD, WIDEST_M, Place, PoseSearch
from skills.estimation.sonar_model import HEMMED_IN_M, MAX_RANGE_M
from skills.estimation.suspicion import Suspicion
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

ECHOES_AT_REST = 32  # the same echoes again say nothing new of the pose
LOST_ERROR_M = 0.6
SCANS_AT_REST, JUDGED_BEAMS = 8, 5
DEAF_CYCLES = 10  # for this long after a scan, sonar could only spoil the pose

NEARBY_M = 2.2
LISTENING_CYCLES, PATIENT_CYCLES = 7, 120  # for each sonar to fire twice; and for the robot to turn as well
FEWEST_ECHOES, ALL_ROUND_ECHOES = 7, 36
POSSIBLE_SHARE, LIKELY_SHARE, SURE_SHARE = 0.05, 0.9, 0.99
GOOD_FIT, FAIR_FIT, SHORT_FIT = 0.5, 0.3, -0.55  # in nats an echo; the last is that of short echoes alone
RIVAL_FIT, POOR_FIT = 0.6, -0.12
SLIGHT_LEAD_NATS, CLEAR_ODDS = 1.5, 2.0
# Where so many echoes are near, any corner of the map fits quite well, and a rival must fit better still.
HEMMED_IN_ECHOES, HEMMED_IN_SHARE, HEMMED_IN_FIT = 12, 0.85, 1.1


class Trust(float, Enum):
    """In the last estimate, as a factor on its prior probability."""

    UNCHECKED = 1.0
    CONTRADICTED = 0.1
    NONE = 0.0


class SonarLocaliser(Localiser):
    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._filter = KalmanFilter(plan.solid, start, np.zeros((3, 3)))
        self._search = PoseSearch(plan.solid)
        self._radius_m, self._trust = NEARBY_M, Trust.UNCHECKED
        self._suspicion, self._echoes_at_rest = Suspicion(), 0
        self._scans = self._scans_at_rest = 0
        self._cycles_since_scan = DEAF_CYCLES
        self.check()

    def wheel_errors(self) -> tuple[float, float]:
        return self._filter.wheel_errors

    def check(self) -> None:
        if self.lost:
            self._begin_search(self._radius_m, self._trust)
        else:
            self._begin_search(NEARBY_M, Trust.UNCHECKED)

    def search(self, radius_m: float) -> None:
        self._begin_search(max(radius_m, self._radius_m if self.lost else 0.0), Trust.CONTRADICTED)

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN:
            self._filter.move(step)
            self._echoes_at_rest = self._scans_at_rest = 0
        self._cycles_since_scan += 1
        has_laser = self._cycles_since_scan <= DEAF_CYCLES
        echoes = [echo for echo in echoes if 0 < echo.range_m < MAX_RANGE_M and not has_laser]
        if self.lost:
            self._go_on_searching(step, echoes)
        else:
            self._follow(echoes)
        self._publish()

    def see(self, scan: Scan) -> None:
        self._cycles_since_scan, self._scans = 0, self._scans + 1
        if self.lost:
            self._search.add_beams(_beams(scan, 0, len(scan.ranges_m)))
            return
        if self._scans_at_rest < SCANS_AT_REST:
            self._scans_at_rest += 1
            self._filter.see(scan)
        for _, mount, range_m in _beams(scan, 7 * self._scans, JUDGED_BEAMS):
            self._note(self._filter.judge(mount, range_m, is_beam=True), mount, range_m)
        self._publish()

    def _note(self, verdict: int, mount: Pose, range_m: float) -> None:
        self._suspicion.note(verdict, range_m, self.pose.compose(mount).to_world(range_m, 0))

    def _publish(self) -> None:
        self.pose = self._filter.pose
        self.error_m = max(self._filter.error_m, PRIOR_SPREAD[0] * self.lost)

    def _follow(self, echoes: list[Echo]) -> None:
        for _, mount, range_m in echoes:
            if self._echoes_at_rest < ECHOES_AT_REST:
                self._echoes_at_rest += 1
                self._filter.hear(mount, range_m)
            self._note(self._filter.judge(mount, range_m), mount, range_m)
        if self._suspicion.is_aroused or self._filter.error_m > LOST_ERROR_M:
            self._begin_search(WIDEST_M, Trust.CONTRADICTED)

    def _begin_search(self, radius_m: float, trust: Trust) -> None:
        """It looks near the last estimate first, which is quick, and then further."""
        self._search.begin(self._filter.pose, min(radius_m, NEARBY_M))
        self._trust = Trust.NONE if self._filter.error_m > LOST_ERROR_M else trust
        self._radius_m, self._listened_cycles, self.lost = radius_m, 0, True
        self.error_m = max(self.error_m, PRIOR_SPREAD[0])

    def _go_on_searching(self, step: Pose, echoes: list[Echo]) -> None:
        search = self._search
        self._listened_cycles += 1
        if not search.update(step, echoes) or self._listened_cycles < LISTENING_CYCLES:
            return
        said, rival = search.places(self._trust)
        if self._trust and self._stands(said, rival):
            # The echoes may not show how far along a corridor it is, so it grows no surer than it was.
            self._settle(said._replace(covariance=said.covariance + self._filter.pose_covariance))
        elif search.radius_m < self._radius_m:
            search.radius_m = self._radius_m
        elif self._has_heard_all():
            best = max(said, rival, key=lambda place: place.share)
            if best.share > SURE_SHARE and best.fit > GOOD_FIT * max(search.echoes, 3 * FEWEST_ECHOES):
                self._settle(best)

    def _has_heard_all(self) -> bool:
        patience_cycles = PATIENT_CYCLES if self._search.echoes else 2 * LISTENING_CYCLES
        return self._search.echoes >= ALL_ROUND_ECHOES or self._listened_cycles > patience_cycles

    def _stands(self, said: Place, rival: Place) -> bool:
        """Whether to keep to the last estimate: at once if it fits, and in the end if nothing refutes it."""
        search, count, is_unchecked = self._search, self._search.echoes, self._trust is Trust.UNCHECKED
        fits = count >= FEWEST_ECHOES and said.fit > max(FAIR_FIT * count, rival.fit - SLIGHT_LEAD_NATS)
        if fits and said.share > LIKELY_SHARE:
            return True
        is_hemmed_in = search.echoes_within(HEMMED_IN_M) >= max(HEMMED_IN_ECHOES, HEMMED_IN_SHARE * count)
        if (
            is_unchecked
            and is_hemmed_in
            and said.share > POSSIBLE_SHARE
            and rival.fit < HEMMED_IN_FIT * count
        ):
            return True
        if not self._has_heard_all() or search.radius_m < self._radius_m:
            return False
        # Among moved and open furniture no place fits well, and the best is no reason to think of a kidnap.
        is_unrivalled = not is_unchecked and rival.fit < RIVAL_FIT * count and rival.share < LIKELY_SHARE
        return (is_unrivalled and said.fit > POOR_FIT * count) or (
            said.share > CLEAR_ODDS * rival.share and said.fit >= (SHORT_FIT * count if is_unchecked else 0.0)
        )

    def _settle(self, place: Place) -> None:
        self._filter.restart(place.pose, place.covariance)
        self._suspicion.clear()
        self._echoes_at_rest, self._scans_at_rest, self.lost = 0, 0, False


def _beams(scan: Scan, first: int, count: int) -> list[Echo]:
    """About so many of a scan's returns, evenly spread, as echoes."""
    stride, (x, y, heading_rad) = max(len(scan.ranges_m) // count, 1), scan.fired_from
    chosen = slice(first % stride, None, stride)
    return [
        Echo(-1, Pose(x, y, heading_rad + bearing_rad), range_m)
        for bearing_rad, range_m in zip(
            scan.bearings_rad[chosen].tolist(), scan.ranges_m[chosen].tolist(), strict=True
        )
        if range_m < MAX_RANGE_M
    ]
