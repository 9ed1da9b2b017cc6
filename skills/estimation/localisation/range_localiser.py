"""The shipped localiser. It follows the pose while ranges agree with the map, and else searches for it."""

from collections.abc import Sequence

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.localisation.finding import Finding, Premises, Trust
from skills.estimation.localisation.finding_by_laser import FindingByLaser
from skills.estimation.localisation.finding_by_sonar import FindingBySonar
from skills.estimation.localisation.kalman_filter import KalmanFilter
from skills.estimation.localisation.lattice import no_rays
from skills.estimation.localisation.pose_search import PRIOR_SPREAD
from skills.estimation.localisation.suspicion import Suspicion
from skills.estimation.localiser import Localiser
from skills.estimation.sonar_model import MAX_RANGE_M
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

ECHOES_AT_REST, SCANS_AT_REST = 32, 8  # the same readings again say nothing new of the pose
LOST_ERROR_M = 0.6
DEAF_CYCLES = 10  # for this long after a scan, sonar could only spoil the pose


class RangeLocaliser(Localiser):
    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._premises, self._rays = Premises(plan), no_rays(plan.solid)
        self._filter = KalmanFilter(plan.solid, self._premises.walls, start, np.zeros((3, 3)))
        self._suspicion, self._echoes_at_rest, self._scans_at_rest = Suspicion(), 0, 0
        self._cycles_since_scan = DEAF_CYCLES
        self._silences: Sequence[Echo] = ()
        self._begin_search(Trust.UNCHECKED)

    def wheel_errors(self) -> tuple[float, float]:
        return self._filter.wheel_errors

    def check(self) -> None:
        self._begin_search(self._trust if self.lost else Trust.UNCHECKED)

    def search(self, radius_m: float) -> None:
        """An estimate that one whole search has not borne out gets no second chance."""
        self._begin_search(Trust.NONE)

    def hear_nothing(self, silences: Sequence[Echo]) -> None:
        self._silences = silences

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN:
            self._filter.move(step)
            self._echoes_at_rest = self._scans_at_rest = 0
        self._cycles_since_scan += 1
        echoes = [echo for echo in echoes if 0 < echo.range_m < MAX_RANGE_M] + [*self._silences]
        echoes, self._silences = [] if self._has_laser else echoes, ()
        if not self.lost:
            self._follow(echoes)
        elif estimate := self._finding.update(step, echoes):
            self._filter.restart(*estimate)
            self._suspicion.clear()
            self._echoes_at_rest, self._scans_at_rest, self.lost = 0, 0, False
        self._publish()

    def see(self, scan: Scan) -> None:
        had_laser, self._cycles_since_scan = self._has_laser, 0
        if self.lost:
            if not had_laser:
                self.check()
            self._finding.see(scan)
            return
        if self._scans_at_rest < SCANS_AT_REST:
            self._scans_at_rest += 1
            self._filter.see(scan)
        self._suspicion.note_scan(*self._filter.judge_scan(scan))
        self._publish()

    @property
    def _has_laser(self) -> bool:
        return self._cycles_since_scan < DEAF_CYCLES

    def _follow(self, echoes: list[Echo]) -> None:
        for _, mount, range_m in echoes:
            if range_m > MAX_RANGE_M:
                if self._filter.expects_echo(mount):
                    self._suspicion.note_missing_echo(self.pose.compose(mount).to_world(1, 0))
                continue
            if self._echoes_at_rest < ECHOES_AT_REST:
                self._echoes_at_rest += 1
                self._filter.hear(mount, range_m)
            spot = self.pose.compose(mount).to_world(range_m, 0)
            self._suspicion.note(self._filter.judge(mount, range_m), range_m, spot)
        if self._suspicion.is_aroused or self._filter.error_m > LOST_ERROR_M:
            self._begin_search(Trust.CONTRADICTED)

    def _begin_search(self, trust: Trust) -> None:
        self._trust: Trust = Trust.NONE if self._filter.error_m > LOST_ERROR_M else trust
        last, self.lost = (self._filter.pose, self._filter.pose_covariance.copy()), True
        self._finding: Finding = (
            FindingByLaser(self._premises, last, self._trust)
            if self._has_laser
            else FindingBySonar(self._premises, self._rays, last, self._trust)
        )
        self._publish()

    def _publish(self) -> None:
        self.pose, self.may_roam = self._filter.pose, self.lost and self._finding.may_roam
        self.error_m = max(self._filter.error_m, PRIOR_SPREAD[0] * self.lost)
