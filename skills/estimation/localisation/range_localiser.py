"""The shipped localiser. It follows the pose while ranges agree with the map, and else searches for it."""

import math
from collections.abc import Sequence

import numpy as np

from config.geometry import Point, Pose
from drivers.base import Scan
from drivers.state import ORIGIN
from skills.estimation.localisation.finding import Estimate, Finding, Premises, Trust
from skills.estimation.localisation.finding_by_laser import FindingByLaser
from skills.estimation.localisation.finding_by_sonar import PRIOR_SPREAD, FindingBySonar
from skills.estimation.localisation.fresh_echoes import FreshEchoes
from skills.estimation.localisation.kalman_filter import KalmanFilter
from skills.estimation.localisation.suspicion import Suspicion
from skills.estimation.localiser import Localiser
from skills.estimation.sonar_model import HEMMED_IN_M, MAX_RANGE_M
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

ECHOES_AT_REST, SCANS_AT_REST = 32, 8  # the same readings again say nothing new of the pose
LOST_ERROR_M = 0.6
SAME_POSE_M = 0.3  # a search that ends this near leaves the filter as it is
DEAF_CYCLES = 10  # for this long after a scan, sonar could only spoil the pose


class RangeLocaliser(Localiser):
    def __init__(self, plan: FloorPlan, start: Pose, seed: int) -> None:
        super().__init__(plan, start, seed)
        self._premises, self._rng = Premises(plan), np.random.default_rng(seed)
        self._filter = KalmanFilter(plan.solid, self._premises.walls, start, np.zeros((3, 3)))
        self._suspicion, self._echoes_at_rest, self._scans_at_rest = Suspicion(), 0, 0
        self._cycles_since_scan = DEAF_CYCLES
        self._silences: Sequence[Echo] = ()
        self._has_heard = False  # until it has, a sonar says nothing by its silence
        self._finding: Finding | None = None
        self._hemmed_in_at: Point | None = None  # near it, short echoes are known to be of unmapped things
        self.check()

    def wheel_errors(self) -> tuple[float, float]:
        return self._filter.wheel_errors

    def check(self) -> None:
        self._begin_search(self._trust if self.lost else Trust.UNCHECKED)
        self.lost = True
        self._publish()

    def hear_nothing(self, silences: Sequence[Echo]) -> None:
        self._silences = silences

    def update(self, step: Pose, echoes: Sequence[Echo]) -> None:
        if step != ORIGIN:
            self._filter.move(step)
            self._echoes_at_rest = self._scans_at_rest = 0
        self._cycles_since_scan += 1
        echoes = [echo for echo in echoes if 0 < echo.range_m < MAX_RANGE_M]
        self._has_heard |= bool(echoes)
        echoes += self._silences if self._has_heard else ()
        echoes, self._silences = [] if self._has_laser else echoes, ()
        fresh, further = self._fresh.pick(step, echoes)
        estimate = self._finding and self._finding.update(step, fresh)
        if estimate:
            self._settle(estimate)
        elif not self.lost:
            self._follow(echoes)
            self._suspect(fresh, further)
        self._publish()

    def see(self, scan: Scan) -> None:
        had_laser, self._cycles_since_scan = self._has_laser, 0
        if self.lost:
            if not had_laser:
                self.check()
            if self._finding:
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
            if range_m < MAX_RANGE_M and self._echoes_at_rest < ECHOES_AT_REST:
                self._echoes_at_rest += 1
                self._filter.hear(mount, range_m)

    def _suspect(self, fresh: list[Echo], further: list[Echo]) -> None:
        """On slight suspicion it searches while the robot carries on, which is lost only if that agrees."""
        is_hemmed_in = self._hemmed_in_at and math.dist(self._hemmed_in_at, self.pose[:2]) < LOST_ERROR_M
        for echo in fresh + further:
            if is_hemmed_in and echo.range_m < HEMMED_IN_M:
                continue
            nats = self._premises.echo_fit.nats(self._filter.pose, echo, self._filter.error_m)
            self._suspicion.note_echo(nats, is_repeated=echo in further)
        if self._filter.error_m > LOST_ERROR_M or (self._suspicion.is_stirred and not self._finding):
            self._begin_search(Trust.CONTRADICTED)
        if self._finding:
            self.lost = self._trust is Trust.NONE or self._suspicion.is_aroused or self._finding.is_elsewhere
            if self._suspicion.is_calm and not self.lost:
                self._finding = None

    def _begin_search(self, trust: Trust) -> None:
        self._trust: Trust = Trust.NONE if self._filter.error_m > LOST_ERROR_M else trust
        last, self._fresh = (self._filter.pose, self._filter.pose_covariance.copy()), FreshEchoes()
        self._finding = (
            FindingByLaser(self._premises, last, self._trust)
            if self._has_laser
            else FindingBySonar(self._premises, last, self._trust, self._rng)
        )

    def _settle(self, estimate: Estimate) -> None:
        strayed_m = math.dist(estimate[0][:2], self._filter.pose[:2])
        if strayed_m > LOST_ERROR_M and not self.lost:
            self.lost = True  # until the search next agrees, so that what was mapped meanwhile is dropped
            return
        if self.lost or strayed_m > SAME_POSE_M:
            self._filter.restart(*estimate)
        self._suspicion.clear()
        self._hemmed_in_at = estimate[0][:2] if self._finding and self._finding.is_hemmed_in else None
        self._finding, self._echoes_at_rest, self._scans_at_rest, self.lost = None, 0, 0, False

    def _publish(self) -> None:
        finding = self._finding if self.lost else None
        self.may_roam, self.guess = (finding.may_roam, finding.guess) if finding else (False, None)
        self.pose, self.error_m = self._filter.pose, max(self._filter.error_m, PRIOR_SPREAD[0] * self.lost)
