"""The shipped localiser. It follows the pose while ranges agree with the map, and else searches for it."""

from collections.abc import Sequence

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.finding import Finding, Trust
from skills.estimation.kalman_filter import KalmanFilter
from skills.estimation.lattice import REACH_M
from skills.estimation.localiser import Localiser
from skills.estimation.pose_search import PRIOR_SPREAD
from skills.estimation.sonar_model import MAX_RANGE_M
from skills.estimation.suspicion import Suspicion
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

ECHOES_AT_REST, SCANS_AT_REST = 32, 8  # the same readings again say nothing new of the pose
LOST_ERROR_M = 0.6
SEARCHED_BEAMS = 60
DEAF_CYCLES = 10  # for this long after a scan, sonar could only spoil the pose


class SonarLocaliser(Localiser):
    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._filter, self._finding = KalmanFilter(plan.solid, start, np.zeros((3, 3))), Finding(plan)
        self._suspicion, self._echoes_at_rest, self._scans_at_rest = Suspicion(), 0, 0
        self._cycles_since_scan = DEAF_CYCLES
        self.check()

    def wheel_errors(self) -> tuple[float, float]:
        return self._filter.wheel_errors

    def check(self) -> None:
        self._begin_search(self._finding.trust if self.lost else Trust.UNCHECKED)

    def search(self, radius_m: float) -> None:
        self._begin_search(Trust.CONTRADICTED)

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN:
            self._filter.move(step)
            self._echoes_at_rest = self._scans_at_rest = 0
        self._cycles_since_scan += 1
        has_laser = self._cycles_since_scan <= DEAF_CYCLES
        echoes = [echo for echo in echoes if 0 < echo.range_m < MAX_RANGE_M and not has_laser]
        if not self.lost:
            self._follow(echoes)
        elif place := self._finding.update(step, echoes):
            self._filter.restart(place.pose, place.covariance)
            self._suspicion.clear()
            self._echoes_at_rest, self._scans_at_rest, self.lost = 0, 0, False
        self._publish()

    def see(self, scan: Scan) -> None:
        self._cycles_since_scan = 0
        if self.lost:
            self._finding.see(_as_echoes(scan))
            return
        if self._scans_at_rest < SCANS_AT_REST:
            self._scans_at_rest += 1
            self._filter.see(scan)
        self._suspicion.note_scan(self._filter.judge_scan(scan))
        self._publish()

    def _follow(self, echoes: list[Echo]) -> None:
        for _, mount, range_m in echoes:
            if self._echoes_at_rest < ECHOES_AT_REST:
                self._echoes_at_rest += 1
                self._filter.hear(mount, range_m)
            spot = self.pose.compose(mount).to_world(range_m, 0)
            self._suspicion.note(self._filter.judge(mount, range_m), range_m, spot)
        if self._suspicion.is_aroused or self._filter.error_m > LOST_ERROR_M:
            self._begin_search(Trust.CONTRADICTED)

    def _begin_search(self, trust: Trust) -> None:
        trust = Trust.NONE if self._filter.error_m > LOST_ERROR_M else trust
        self._finding.begin(self._filter.pose, self._filter.pose_covariance, trust)
        self.lost = True
        self._publish()

    def _publish(self) -> None:
        self.pose, self.may_roam = self._filter.pose, self.lost and self._finding.may_roam
        self.error_m = max(self._filter.error_m, PRIOR_SPREAD[0] * self.lost)


def _as_echoes(scan: Scan) -> list[Echo]:
    """Some of a scan's returns, evenly spread."""
    some, (x, y, heading_rad) = slice(0, None, max(len(scan.ranges_m) // SEARCHED_BEAMS, 1)), scan.fired_from
    beams = zip(scan.bearings_rad[some].tolist(), scan.ranges_m[some].tolist(), strict=True)
    return [Echo(-1, Pose(x, y, heading_rad + rad), range_m) for rad, range_m in beams if range_m < REACH_M]
