"""Decides when a robot that has only sonar knows where it is, and whether it may drive about until then."""

from collections.abc import Sequence

from config.geometry import Pose
from skills.estimation.localisation.finding import GUARDED_M, Estimate, Finding, Premises, Trust
from skills.estimation.localisation.lattice import Rays
from skills.estimation.localisation.pose_search import Place, PoseSearch
from skills.estimation.sonar_model import HEMMED_IN_M, HEMMED_IN_SHARE
from skills.world.position import Echo

LISTENING_CYCLES, PATIENT_CYCLES = 7, 60  # for each sonar to fire twice; and for the robot to turn as well
NEARBY_CYCLES, JUDGING_CYCLES = 25, 5  # before it searches the whole floor; and between two looks at that
FEWEST_READINGS, ALL_ROUND_READINGS = 7, 36
POSSIBLE_SHARE, LIKELY_SHARE, SURE_SHARE = 0.05, 0.9, 0.995
GOOD_FIT, FAIR_FIT, SHORT_FIT = 0.5, 0.3, -0.55  # in nats a reading; the last is that of short echoes alone
RIVAL_FIT, POOR_FIT = 0.6, -0.12  # a rival must beat the first, and the last estimate the second
REFUTED_SHARE = 1e-6  # of the reckoned place, before any other is taken
PATIENT_LEGS = 4  # after so many, it need only be likelier than not
SLIGHT_LEAD_NATS, CLEAR_ODDS = 1.5, 2.0
LEAST_NATS, AMPLE_NATS = 10.0, 40.0  # by which a place must beat a room that is not on the map
# Where so many echoes are near, any corner of the map fits quite well, and a rival must fit better still.
HEMMED_IN_READINGS, HEMMED_IN_FIT = 12, 1.1
RISKED_SHARE = 0.001  # of being near to a forbidden place


class FindingBySonar(Finding):
    def __init__(self, premises: Premises, rays: Rays, last: Estimate, trust: Trust) -> None:
        self._premises, self._search = premises, PoseSearch(premises, rays, last[0], trust)
        self._covariance, self._trust, self._cycles = last[1], trust, 0
        self._due_cycle = LISTENING_CYCLES

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        search, self._cycles = self._search, self._cycles + 1
        search.leg.move(step)
        search.leg.hear(echoes)
        if not search.weigh() or self._cycles < self._due_cycle:
            return None
        self._due_cycle = self._cycles + JUDGING_CYCLES * search.is_wide
        if self._trust and search.leg.is_first:
            said, rival = search.centre_and_rival()
            if self._stands(said, rival):
                return self._no_surer(said)
        if not search.is_wide:
            if self._cycles > NEARBY_CYCLES:
                search.widen()
            return None
        return self._judge_whole_floor() if self._has_heard_all() else None

    def _no_surer(self, place: Place) -> Estimate:
        """Echoes may not show how far along a corridor the robot is, so it grows no surer than it was."""
        return place.pose, place.covariance + self._covariance

    def _judge_whole_floor(self) -> Estimate | None:
        search, forbidden = self._search, self._premises.forbidden
        best, reckoned = search.likeliest(), search.as_reckoned()
        # Few robots are carried off, and in a symmetrical room a far place may sound better by chance.
        may_jump = reckoned.share < REFUTED_SHARE or reckoned.share > SURE_SHARE
        needed_nats = min(max(GOOD_FIT * search.readings, LEAST_NATS), AMPLE_NATS)
        if (
            best.share > SURE_SHARE
            and best.fit > needed_nats
            and may_jump
            and self._premises.is_floor(best.pose)
        ):
            return best.pose, best.covariance
        needed_share = LIKELY_SHARE if search.legs < PATIENT_LEGS else 1 / 2
        if (
            self._trust
            and search.legs
            and reckoned.share > needed_share
            and reckoned.fit > POOR_FIT * search.readings
        ):
            return self._no_surer(reckoned)
        self.may_roam = forbidden is None or (
            best.fit > FAIR_FIT * search.readings and search.share_near(forbidden, GUARDED_M) < RISKED_SHARE
        )
        if self._trust and not self.may_roam and search.leg.is_first and self._cycles > 2 * PATIENT_CYCLES:
            said, rival = search.centre_and_rival()
            return self._no_surer(said) if self._is_unrivalled(said, rival) else None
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
        if is_unchecked and not count and self._has_heard_all():  # nothing is in range to check it by
            return True
        is_unrefuted = said.share > CLEAR_ODDS * rival.share and said.fit >= SHORT_FIT * count
        return is_unchecked and is_unrefuted and search.is_wide and self._has_heard_all()

    def _is_unrivalled(self, said: Place, rival: Place) -> bool:
        """Among moved and open furniture no place fits well, and the best is no sign of a kidnap."""
        count = self._search.readings
        return said.fit > POOR_FIT * count and (rival.fit < RIVAL_FIT * count or rival.share < LIKELY_SHARE)
