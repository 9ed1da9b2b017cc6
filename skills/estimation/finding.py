"""Decides when a lost robot knows where it is, and whether it may drive about until then."""

from collections.abc import Sequence
from enum import Enum

from config.geometry import Pose
from config.kernels import Floats
from skills.estimation.pose_search import LEG_M, Place, PoseSearch
from skills.estimation.sonar_model import HEMMED_IN_M
from skills.world.floor_plan import FloorPlan
from skills.world.position import Echo

LISTENING_CYCLES, PATIENT_CYCLES = 7, 60  # for each sonar to fire twice; and for the robot to turn as well
FEWEST_READINGS, ALL_ROUND_READINGS = 7, 36
POSSIBLE_SHARE, LIKELY_SHARE, SURE_SHARE = 0.05, 0.9, 0.99
GOOD_FIT, FAIR_FIT, SHORT_FIT = 0.5, 0.3, -0.55  # in nats a reading; the last is that of short echoes alone
RIVAL_FIT, POOR_FIT = 0.6, -0.12
SLIGHT_LEAD_NATS, CLEAR_ODDS = 1.5, 2.0
LEAST_NATS, AMPLE_NATS = 10.0, 40.0  # by which a place must beat a room that is not on the map
# Where so many echoes are near, any corner of the map fits quite well, and a rival must fit better still.
HEMMED_IN_READINGS, HEMMED_IN_SHARE, HEMMED_IN_FIT = 12, 0.85, 1.1
GUARDED_M, RISKED_SHARE = (
    2 * LEG_M + 0.6,
    0.001,
)  # of being so near to a forbidden place, which nothing senses


class Trust(float, Enum):
    """In the last estimate, as a factor on its prior probability."""

    UNCHECKED = 1.0
    CONTRADICTED = 0.1
    NONE = 0.0


class Finding:
    def __init__(self, plan: FloorPlan) -> None:
        self._search, self._forbidden = PoseSearch(plan), plan.forbidden

    def begin(self, estimate: Pose, covariance: Floats, trust: Trust) -> None:
        self._search.begin(estimate, trust)
        self._covariance, self.trust, self._cycles, self.may_roam = covariance.copy(), trust, 0, False

    def see(self, beams: Sequence[Echo]) -> None:
        self._search.leg.add(beams)

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Place | None:
        """The place, once it is found."""
        search, self._cycles = self._search, self._cycles + 1
        search.leg.move(step)
        search.leg.hear(echoes)
        if not search.weigh() or self._cycles < LISTENING_CYCLES:
            return None
        if self.trust and search.leg.is_first:
            said, rival = search.centre_and_rival()
            if self._stands(said, rival):
                # Readings may not show how far along a corridor it is, so it grows no surer than it was.
                return said._replace(covariance=said.covariance + self._covariance)
        if not search.is_wide:
            if self.trust is not Trust.UNCHECKED or self._has_heard_all():
                search.widen()
            return None
        return self._judge_whole_floor() if self._has_heard_all() else None

    def _judge_whole_floor(self) -> Place | None:
        search = self._search
        (best,) = search.likeliest(1)
        if best.share > SURE_SHARE and best.fit > min(max(GOOD_FIT * search.readings, LEAST_NATS), AMPLE_NATS):
            return best
        self.may_roam = self._forbidden is None or (
            best.fit > FAIR_FIT * search.readings
            and search.share_near(self._forbidden, GUARDED_M) < RISKED_SHARE
        )
        return None

    def _has_heard_all(self) -> bool:
        patience_cycles = PATIENT_CYCLES if self._search.readings else 2 * LISTENING_CYCLES
        return self._search.readings >= ALL_ROUND_READINGS or self._cycles > patience_cycles

    def _stands(self, said: Place, rival: Place) -> bool:
        """Whether to keep to the last estimate: at once if it fits, and in the end if nothing refutes it."""
        search, count, is_unchecked = self._search, self._search.readings, self.trust is Trust.UNCHECKED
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
        if not self._has_heard_all() or not (is_unchecked or search.is_wide):
            return False
        # Among moved and open furniture no place fits well, and the best is no reason to think of a kidnap.
        is_unrivalled = not is_unchecked and rival.fit < RIVAL_FIT * count and rival.share < LIKELY_SHARE
        return (is_unrivalled and said.fit > POOR_FIT * count) or (
            said.share > CLEAR_ODDS * rival.share and said.fit >= (SHORT_FIT * count if is_unchecked else 0.0)
        )
