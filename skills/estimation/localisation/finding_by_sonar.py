"""Decides when a robot that has only sonar knows where it is, and whether it may drive about until then."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from config.geometry import Pose
from drivers.state import ORIGIN
from skills.estimation.localisation.finding import Estimate, Finding, Premises, Trust
from skills.estimation.localisation.particles import Particles, Work
from skills.estimation.sonar_model import HEMMED_IN_M, HEMMED_IN_SHARE
from skills.world.position import Echo

WORK_PER_CYCLE = 100_000
BATCH_CYCLES = 7  # for each sonar to fire twice
SOWING_READINGS, SOWING_BATCHES = 24, 6
PRIOR_SPREAD = (0.15, 0.15, math.radians(7))  # a robot is set down only roughly where it is said to be
NEARBY_PARTICLES, PRIOR_SCALES = 1000, (1, 1, 1, 2.5)

# A start that fits so well so soon needs no search of the floor, nor does a pose wait long for a large one.
GOOD_NATS, FIRST_BATCHES, OVERDUE_BATCHES = 7.5, 3, 28
# The last estimate stands if it leads the floor as a whole by so much, which falls as the search goes on.
LEAD_NATS, LEAST_LEAD_NATS, PATIENCE_NATS_A_BATCH = 6.0, -2.0, 0.2
LIKELY_SHARE, WAVERING_NATS = 0.9, 1.0  # a robot can be carried off even while it checks
ELSEWHERE_NATS, REFUTED_NATS = 6.0, 12.0  # by which it trails
FOUND_NATS, SURE_SHARE, SURE_M = 16.0, 0.999, 0.3  # for any other place
SURE_BATCHES = 6  # in a row, since one flaw of the map can favour a wrong place for a while
FAIR_NATS, GIVEN_UP_NATS = 6.0, 14.0  # the second is a fall, after which the floor is searched afresh
FRUITLESS_M = 1.2  # no fair fit after such a drive: clutter may have ruled out the true place at the start
# It may drive unless the spot just ahead may be this near to a forbidden place, so it can turn away from one.
GUARDED_M, AHEAD, RISKED_SHARE = 0.75, Pose(0.2, 0.0, 0.0), 0.002


class Batch(NamedTuple):
    step: Pose  # since the last batch
    readings: list[Echo]  # from where that step ends


class Track:
    """Particles that work their way through the batches, and may lag behind."""

    def __init__(self, particles: Particles, batches: list[Batch]) -> None:
        self.particles, self._batches, self.done = particles, batches, len(batches)
        self.moved = self.done  # it is one more while a batch is being heard
        self.is_sown, self.driven_m = False, 0.0
        self.fall_nats = 0.0  # how far the fit has fallen lately

    @property
    def is_up_to_date(self) -> bool:
        return self.is_sown and self.done == len(self._batches)

    def follow(self) -> Work:
        self.is_sown = True
        while True:
            while self.done == len(self._batches):
                yield WORK_PER_CYCLE
            step, readings = self._batches[self.done]
            before_nats = self.particles.nats
            self.moved, self.driven_m = self.moved + 1, self.driven_m + math.hypot(step.x, step.y)
            yield from self.particles.move(step)
            yield from self.particles.hear(readings)
            self.fall_nats = max(self.fall_nats + before_nats - self.particles.nats, 0.0)
            self.done += 1

    def sow_and_follow(self) -> Work:
        first = count = self.done
        readings = list[Echo]()
        while len(readings) < SOWING_READINGS and (count < first + SOWING_BATCHES or not readings):
            while count == len(self._batches):
                yield WORK_PER_CYCLE
            step, more = self._batches[count]
            readings, count = [*seen_after(step, readings), *more], count + 1
        yield from self.particles.sow(readings)
        self.done = self.moved = count
        yield from self.follow()


def seen_after(step: Pose, readings: Sequence[Echo]) -> list[Echo]:
    return [each._replace(mount=step.step_to(each.mount)) for each in readings]


class FindingBySonar(Finding):
    def __init__(self, premises: Premises, last: Estimate, trust: Trust, rng: np.random.Generator) -> None:
        self._premises, self._last, self._trust, self._rng = premises, last, trust, rng
        self._batches, self._open, self._cycles = list[Batch](), Batch(ORIGIN, []), 0
        self._reckoned = last[0]
        offsets = rng.standard_normal((NEARBY_PARTICLES, 3)) * rng.choice(PRIOR_SCALES, (NEARBY_PARTICLES, 1))
        self._nearby = Track(Particles(premises, rng, last[0] + offsets * PRIOR_SPREAD), self._batches)
        self._nearby_work = self._nearby.follow()
        self._search_the_floor()

    def update(self, step: Pose, echoes: Sequence[Echo]) -> Estimate | None:
        self._cycles, self._reckoned = self._cycles + 1, self._reckoned.compose(step)
        self.guess = self.guess and self.guess.compose(step)
        self._open = Batch(self._open.step.compose(step), [*seen_after(step, self._open.readings), *echoes])
        if self._cycles % BATCH_CYCLES == 0:
            self._batches.append(self._open)
            self._open = Batch(ORIGIN, [])
        nearby, anywhere, work = self._nearby, self._anywhere, 0
        before = nearby.done, anywhere.done
        while work < WORK_PER_CYCLE:
            work += next(self._nearby_work if nearby.done < len(self._batches) else self._anywhere_work)
        self.may_roam = self._is_safe_to_drive()
        if before == (nearby.done, anywhere.done) or not nearby.is_up_to_date:
            return None
        if anywhere.is_up_to_date:
            return self._judge_whole_floor()
        return None if self._trust is Trust.NONE or anywhere.is_sown else self._judge_nearby()

    def _is_safe_to_drive(self) -> bool:
        anywhere, forbidden = self._anywhere, self._premises.forbidden
        if forbidden is None:
            return self.may_roam or self.guess is not None
        if not self.guess or anywhere.particles.nats < FAIR_NATS:
            return False
        steps = [batch.step for batch in (*self._batches[anywhere.moved :], self._open)]
        return (
            anywhere.particles.share_near(forbidden, GUARDED_M, reduce(Pose.compose, [*steps, AHEAD]))
            < RISKED_SHARE
        )

    def _judge_nearby(self) -> Estimate | None:
        count, is_unchecked = len(self._batches), self._trust is Trust.UNCHECKED
        if is_unchecked and count > 1 and not self._ranges_m():
            return self._as_reckoned()
        is_due = (is_unchecked and count <= FIRST_BATCHES) or count > OVERDUE_BATCHES
        return self._confirmed() if is_due and self._nearby.particles.nats > GOOD_NATS else None

    def _search_the_floor(self) -> None:
        self._anywhere = Track(Particles(self._premises, self._rng, np.empty((0, 3))), self._batches)
        self._anywhere_work = self._anywhere.sow_and_follow()
        self.guess, self._unsure_batch = None, 0

    def _judge_whole_floor(self) -> Estimate | None:
        anywhere, step = self._anywhere.particles, self._open.step
        lead_nats = self._nearby.particles.nats - anywhere.nats
        if self._trust is Trust.NONE:
            lead_nats = -math.inf
        needed_nats = max(LEAD_NATS - PATIENCE_NATS_A_BATCH * len(self._batches), LEAST_LEAD_NATS)
        best, near = anywhere.likeliest(), self._nearby.particles.likeliest()
        do_agree = lead_nats > -REFUTED_NATS and best.share > LIKELY_SHARE and best.is_at(near.pose)
        if (lead_nats > needed_nats or do_agree) and (estimate := self._confirmed()):
            return estimate
        fits = anywhere.nats > FAIR_NATS
        self.is_hemmed_in = self._trust is not Trust.NONE and not fits and self._are_ranges_short()
        if self.is_hemmed_in:
            return self._as_reckoned()
        if best.share < SURE_SHARE or not self.guess:
            self._unsure_batch = len(self._batches)
        self.guess, self.is_elsewhere = best.pose.compose(step), fits and lead_nats < -ELSEWHERE_NATS
        is_refuted = lead_nats < -REFUTED_NATS
        if (
            anywhere.nats > FOUND_NATS
            and len(self._batches) >= self._unsure_batch + SURE_BATCHES
            and best.spread_m < SURE_M
            and is_refuted
            and self._premises.is_floor(self.guess)
        ):
            return self.guess, best.covariance
        is_fruitless = not fits and self._anywhere.driven_m > FRUITLESS_M
        if is_fruitless or (is_refuted and self._anywhere.fall_nats > GIVEN_UP_NATS):
            self._trust = Trust.NONE if lead_nats < LEAST_LEAD_NATS else self._trust
            self._search_the_floor()
        return None

    def _confirmed(self) -> Estimate | None:
        """Echoes may not show how far along a corridor the robot is, so it grows no surer than it was."""
        place = self._nearby.particles.likeliest()
        is_wavering = self._nearby.fall_nats > WAVERING_NATS and len(self._batches) <= OVERDUE_BATCHES
        if place.share < LIKELY_SHARE or is_wavering:
            return None
        return place.pose.compose(self._open.step), place.covariance + self._last[1]

    def _as_reckoned(self) -> Estimate:
        """There is nothing to check it by."""
        is_unchecked = self._trust is Trust.UNCHECKED
        return self._reckoned, is_unchecked * np.diag(np.square(PRIOR_SPREAD)) + self._last[1]

    def _ranges_m(self) -> list[float]:
        return [each.range_m for batch in self._batches for each in batch.readings if each.range_m < math.inf]

    def _are_ranges_short(self) -> bool:
        ranges_m = self._ranges_m()
        near = sum(range_m < HEMMED_IN_M for range_m in ranges_m)
        return near > HEMMED_IN_SHARE * max(len(ranges_m), SOWING_READINGS)
