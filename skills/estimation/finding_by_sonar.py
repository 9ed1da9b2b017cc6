"""Decides when a robot that has only sonar knows where it is, and whether it may drive about until then."""

import math
from collections.abc import Sequence

from config.geometry import Pose
from skills.estimation.finding import GUARDED_M, Estimate, Finding, Premises, Trust
from skills.estimation.lattice import Rays
from skills.estimation.pose_search import Place, PoseSearch
from skills.estimation.sonar_model import HEMMED_IN_M, HEMMED_IN_SHARE
from skills.world.position import Echo

LISTENING_CYCLES, PATIENT_CYCLES = 7, 60  # for each sonar to fire twice; and for the robot to turn as well
FEWEST_READINGS, ALL_ROUND_READINGS = 7, 36
POSSIBLE_SHARE, LIKELY_SHARE, SURE_SHARE = 0.05, 0.9, 0.99
GOOD_FIT, FAIR_FIT, SHORT_FIT = 0.5, 0.3, -0.55  # in nats a reading; the last is that of short echoes alone
POOR_FIT, AS_RECKONED_M = -0.12, 0.6
SLIGHT_LEAD_NATS, CLEAR_ODDS = 1.5, 2.0
LEAST_NATS, AMPLE_NATS = 10.0, 40.0  # by which a place must beat a room that is not on the map
# Where so many echoes are near, any corner of the map fits quite well, and a rival must fit better still.
HEMMED_IN_READINGS, HEMMED_IN_FIT = 12, 1.1
RISKED_SHARE = 0.001  # of being near to a forbidden place


class FindingBySonar(Finding):
    def __init__(self, premises: Premises, rays: Rays, last: Estimate, trust: Trust) -> None:
        self._premises, self._search = premises, PoseSearch(premises, rays, last[0], trust)
        (self._reckoned, self._covariance), self._trust, self._cycles = last, trust, 0

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        search, self._cycles = self._search, self._cycles + 1
        self._reckoned = self._reckoned.compose(step)
        search.leg.move(step)
        search.leg.hear(echoes)
        if not search.weigh() or self._cycles < LISTENING_CYCLES:
            return None
        if self._trust and search.leg.is_first:
            said, rival = search.centre_and_rival()
            if self._stands(said, rival):
                # Echoes may not show how far along a corridor it is, so it grows no surer than it was.
                return said.pose, said.covariance + self._covariance
        if not search.is_wide:
            if self._trust is not Trust.UNCHECKED or self._cycles > 3 * LISTENING_CYCLES:
                search.widen()
            return None
        return self._judge_whole_floor() if self._has_heard_all() else None

    def _judge_whole_floor(self) -> Estimate | None:
        search, forbidden = self._search, self._premises.forbidden
        (best,) = search.likeliest(1)
        needed_nats = min(max(GOOD_FIT * search.readings, LEAST_NATS), AMPLE_NATS)
        if best.share > SURE_SHARE and best.fit > needed_nats and self._premises.is_floor(best.pose):
            return best.pose, best.covariance
        # Among moved and open furniture no place fits well, and that is no reason to think of a kidnap.
        is_as_reckoned = self._trust and math.dist(best.pose[:2], self._reckoned[:2]) < AS_RECKONED_M
        has_tried = not search.leg.is_first or self._cycles > 2 * PATIENT_CYCLES
        if (
            is_as_reckoned
            and has_tried
            and best.share > LIKELY_SHARE
            and best.fit > POOR_FIT * search.readings
        ):
            return best.pose, best.covariance + self._covariance
        self.may_roam = forbidden is None or (
            best.fit > FAIR_FIT * search.readings and search.share_near(forbidden, GUARDED_M) < RISKED_SHARE
        )
        return None

    def _has_heard_all(self) -> bool:
        patience_cycles = PATIENT_CYCLES if self._search.readings else 2 * LISTENING_CYCLES
        return self._search.readings >= ALL_ROUND_READINGS or self._cycles > patience_cycles

    def _stands(self, said: Place, rival: Place) -> bool:
        """Whether to keep to the last estimate: at once if it fits, and in the end if nothing refutes it."""
        search, count, is_unchecked = self._search, self._search.readings, self._trust is Trust.UNCHECKED
        fits = count >= FEWEST_READINGS and said.fit > max(FAIR_FIT * count, rival.fit - SLIGHT_LEAD_NATS)
        if fits and said.share > LIKELY_SHARE:
            return True
        is_hemmed_in = search.leg.readings_within(HEMMED_IN_M) >= max(
            HEMMED_IN_READINGS, HEMMED_IN_SHARE * count
        )
        if (
            is_unchecked
            and is_hemmed_in
            and said.share > POSSIBLE_SHARE
            and rival.fit < HEMMED_IN_FIT * count
        ):
            return True
        is_unrefuted = said.share > CLEAR_ODDS * rival.share and said.fit >= SHORT_FIT * count
        return is_unchecked and is_unrefuted and search.is_wide and self._has_heard_all()
