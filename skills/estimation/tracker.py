"""Turns the sightings of many frames into remembered items, and writes `World.litter`."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from config.geometry import Point, Pose
from skills.world.litter import CONFIRMING_HITS, Item, Litter, Silhouette

FORGETTING_MISSES = 8
VAGUE_M, SAME_M = 0.05, 0.2
MIXED_UP_M = 0.4  # a pushed item may be taken for another that lies this near
LID_M = 0.012  # what its top, seen from above, adds to the height of an item's box
CLOSE_LOOK_M = 1.0
FAR_M, FAIR_SCORE = 1.8, 0.93  # from so far, a lower score is often clutter, and is only part of a hit
CLEAR_SCORE = 0.97  # clutter seldom scores more, even once
SURE_SIGHT_M = 1.7  # an item this near and in plain view should be recognised


class Sighting(NamedTuple):
    type: str
    score: float
    position: Point
    range_m: float
    error_m: float  # of the range
    silhouette: Silhouette | None = None
    aside_error_m: float = 0.0  # what the calibration adds to the usual error of a bearing

    @property
    def variance_m2(self) -> float:
        return self.error_m**2 + self.aside_error_m**2


class Tracker:
    def __init__(self, litter: Litter) -> None:
        self._litter, self._items = litter, litter.items
        self._disproved: deque[Item] = deque(maxlen=200)
        self._named = 0
        self.fed_until_s = -math.inf  # the time of the last picture that a detector has passed on

    def observe(
        self, lens: Point, sightings: list[Sighting], should_show: Callable[[Item], bool]
    ) -> list[Item]:
        """Returns the items that were surely there, have gone missing, and have not been sought before."""
        self._litter.last_seen = [each.silhouette for each in sightings if each.silhouette]
        gone = []
        nearby = self._litter.near(lens, 4.7)
        pairs = [
            (mismatch, index, number)
            for index, sighting in enumerate(sightings)
            for number, item in enumerate(nearby)
            if (mismatch := _mismatch(lens, sighting, item)) < 1
        ]
        unmatched, unseen = dict(enumerate(sightings)), dict(enumerate(nearby))
        for _, index, number in sorted(pairs):
            if index in unmatched and number in unseen:
                _absorb(unseen.pop(number), unmatched.pop(index))
        for sighting in unmatched.values():
            self._begin(lens, sighting)
        for item in unseen.values():
            reach_m = SURE_SIGHT_M if item.confirmed else 2.2
            if not item.delivered_to and math.dist(item.position, lens) < reach_m and should_show(item):
                item.misses += 1
                if item.misses >= min(FORGETTING_MISSES, 2 + 2 * item.hits):
                    del self._items[item.id]
                    if item.confirmed:
                        gone.append(item)
        self._disproved += gone
        was_there = [
            item for item in gone if item.hits >= 2 * CONFIRMING_HITS and item.best_score > CLEAR_SCORE
        ]
        missing = [item for item in was_there if not item.was_sought]
        for item in missing:
            item.was_sought = True
        return missing

    def stand_on(self, robot: Point, radius_m: float) -> None:
        """There is no litter under the robot."""
        for item in self._litter.near(robot, radius_m):
            del self._items[item.id]

    def travelled(self, step: Pose) -> None:
        """Positions were noted from a pose that is now further in the past."""
        distance_m = abs(step.x) + 0.3 * abs(step.heading_rad)
        for item in self._items.values():
            item.variance_m2 = min(item.variance_m2 + 0.002 * distance_m, 0.15**2)

    def forget_vague(self, spot: Point, radius_m: float) -> None:
        """The camera was not as the robot believed. Items seen only from afar are best found afresh."""
        for item in self._litter.near(spot, radius_m):
            if item.variance_m2 > VAGUE_M**2 and not item.taken_from:
                del self._items[item.id]

    def forget_doubtful(self, spot: Point, radius_m: float) -> None:
        """Drop what no close look has borne out. It can come back only from near."""
        for item in self._litter.near(spot, radius_m):
            if not item.taken_from and item.confidence < FAIR_SCORE:
                self._disproved.append(self._items.pop(item.id))

    def disturbed(self, item: Item, pushed_to: Point | None = None) -> None:
        """It has been pushed about: the next views decide where it is and, among others, what it is."""
        if pushed_to:
            _place(item, pushed_to)
        item.variance_m2 = 0.15**2
        if pushed_to is None or len(self._litter.near(pushed_to, MIXED_UP_M)) > 1:
            item.votes = {item.looks_like: 0.5}
            item.close_looks.clear()

    def identify(self, item: Item, litter_type: str) -> None:
        """Someone has said what it is, which outweighs every look."""
        item.named = litter_type

    def taken(self, item: Item) -> None:
        self._items.pop(item.id, None)
        # A delivery that was taken for another item is in the gripper again, and must not count twice.
        for earlier in [
            each for each in self._litter.deliveries if math.dist(each.position, item.position) < SAME_M
        ]:
            self._litter.deliveries.remove(earlier)
            self._items.pop(earlier.id, None)
        self._litter.last_seen = []
        item.taken_from = item.taken_from or item.marked_at
        self._litter.load = item

    def released(self, item: Item, position: Point, zone: str | None = None) -> None:
        """The load is on the floor again: delivered to a zone, or else set down or dropped."""
        _place(item, position)
        item.variance_m2, item.misses, item.delivered_to = 0.03**2, 0, zone
        if zone is None:
            self.disturbed(item)
        else:
            self._litter.deliveries.append(item)
        self._items[item.id], self._litter.load = item, None

    def _begin(self, lens: Point, sighting: Sighting) -> None:
        """What looked like litter from afar and not from near must not lure the robot back for ever."""
        item = next((old for old in self._disproved if _mismatch(lens, sighting, old) < 0.5), None)
        if item is None:
            self._named += 1
            item = Item(f"item-{self._named}", sighting.position, sighting.variance_m2)
        elif sighting.range_m > SURE_SIGHT_M - 0.2:
            return
        else:
            self._disproved.remove(item)
            item.hits = 0
        self._items[item.id] = item
        _absorb(item, sighting)


def _place(item: Item, position: Point) -> None:
    item.position = position
    if math.dist(position, item.marked_at) > 0.03:
        item.marked_at = (round(position[0], 2), round(position[1], 2))


def _mismatch(lens: Point, sighting: Sighting, item: Item) -> float:
    """The result is below 1 when they could be one thing. Bearing is measured far better than range."""
    east_m, north_m = sighting.position[0] - lens[0], sighting.position[1] - lens[1]
    gap_x, gap_y = item.position[0] - sighting.position[0], item.position[1] - sighting.position[1]
    along_m = (gap_x * east_m + gap_y * north_m) / sighting.range_m
    across_m = (gap_y * east_m - gap_x * north_m) / sighting.range_m
    slack_m = 0.07 + 1.5 * math.sqrt(item.variance_m2)
    mismatch = math.hypot(
        along_m / (slack_m + 3 * sighting.error_m),
        across_m / (slack_m + 0.06 * sighting.range_m + 2 * sighting.aside_error_m),
    )
    return mismatch if sighting.type == item.looks_like else 0.5 + 1.2 * mismatch


def _absorb(item: Item, sighting: Sighting) -> None:
    gain = item.variance_m2 / (item.variance_m2 + sighting.variance_m2)
    (x, y), (seen_x, seen_y) = item.position, sighting.position
    _place(item, (x + gain * (seen_x - x), y + gain * (seen_y - y)))
    item.variance_m2 = max((1 - gain) * item.variance_m2, sighting.variance_m2 / 4)
    if sighting.silhouette and sighting.range_m < SURE_SIGHT_M:
        item.height_m += (sighting.silhouette.height_m - LID_M - item.height_m) / 2
    if sighting.range_m < CLOSE_LOOK_M:
        item.close_looks.append((sighting.type, sighting.score))
    doubt = (FAIR_SCORE - sighting.score) / (FAIR_SCORE - 0.5) * (sighting.range_m > FAR_M)
    item.hits += (1 - min(max(doubt, 0.0), 0.75)) ** 2
    item.misses, item.best_score = 0, max(item.best_score, sighting.score)
    if not item.delivered_to:  # near views outvote far ones
        item.votes[sighting.type] = (
            item.votes.get(sighting.type, 0.0) + sighting.score**2 / max(sighting.range_m, 0.6) ** 2
        )
