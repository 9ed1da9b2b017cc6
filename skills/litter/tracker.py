"""Turns the detections of many frames into remembered items."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from config.geometry import Point

CONFIRMING_HITS = 3
FORGETTING_MISSES = 8
UNDER_ROBOT_M = 0.19
SURE_SIGHT_M = 1.7  # an item this near and in plain view should be recognised


class Sighting(NamedTuple):
    type: str
    score: float
    position: Point
    range_m: float
    error_m: float


@dataclass(eq=False)
class Item:
    id: str
    position: Point
    variance_m2: float
    votes: dict[str, float] = field(default_factory=dict)
    hits: int = 0
    misses: int = 0
    doubts: int = 0  # second looks that it has asked for while unconfirmed
    taken_from: Point | None = None  # where it was first picked up
    was_sought: bool = False  # once, after it went missing
    has_slipped: bool = False  # from a shallow grip, so the next is a deep one
    blocked_from_rad: list[float] = field(default_factory=list)  # headings of run-ins that failed
    in_the_way: bool = False  # of a route, so it should be fetched first
    delivered_to: str | None = None  # by this robot, which then needs no camera to know of it
    marked_at: Point = (
        math.inf,
        math.inf,
    )  # follows `position` in steps, so that readers are not woken by jitter

    @property
    def type(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def confirmed(self) -> bool:
        return self.hits >= CONFIRMING_HITS

    def unsettle(self) -> None:
        """It has been pushed about, perhaps among others: the next views decide where and what it is."""
        self.variance_m2 = 0.15**2
        self.votes = {self.type: 0.5}

    def place(self, position: Point) -> None:
        self.position = position
        if math.dist(position, self.marked_at) > 0.03:
            self.marked_at = (round(position[0], 2), round(position[1], 2))


class Tracker:
    def __init__(self) -> None:
        self.items: dict[str, Item] = {}  # those on the floor
        self._disproved: deque[Item] = deque(maxlen=200)
        self._named = 0

    def observe(
        self, lens: Point, sightings: list[Sighting], in_plain_view: Callable[[Point], bool]
    ) -> list[Item]:
        """Returns the confirmed items that this frame finally showed to be gone."""
        gone = []
        nearby = [item for item in self.items.values() if math.dist(item.position, lens) < 4.7]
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
            if (
                not item.delivered_to
                and math.dist(item.position, lens) < reach_m
                and in_plain_view(item.position)
            ):
                item.misses += 1
                if item.misses >= min(FORGETTING_MISSES, 2 + 2 * item.hits):
                    del self.items[item.id]
                    if item.confirmed:
                        gone.append(item)
        self._disproved += gone
        return gone

    def stand_on(self, robot: Point) -> None:
        """There is no litter under the robot."""
        for item in [item for item in self.items.values() if math.dist(item.position, robot) < UNDER_ROBOT_M]:
            del self.items[item.id]

    def travelled(self, distance_m: float) -> None:
        """Positions were noted from a pose that is now further in the past."""
        for item in self.items.values():
            item.variance_m2 = min(item.variance_m2 + 0.002 * distance_m, 0.15**2)

    def put(self, item: Item, position: Point, zone: str | None) -> None:
        item.place(position)
        item.variance_m2, item.misses, item.delivered_to = 0.03**2, 0, zone
        if zone is None:
            item.unsettle()
        self.items[item.id] = item

    def _begin(self, lens: Point, sighting: Sighting) -> None:
        """What looked like litter from afar and not from near must not lure the robot back for ever."""
        item = next((old for old in self._disproved if _mismatch(lens, sighting, old) < 0.5), None)
        if item is None:
            self._named += 1
            item = Item(f"item-{self._named}", sighting.position, sighting.error_m**2)
        elif sighting.range_m > SURE_SIGHT_M - 0.2:
            return
        else:
            self._disproved.remove(item)
            item.hits = 0
        self.items[item.id] = item
        _absorb(item, sighting)


def _mismatch(lens: Point, sighting: Sighting, item: Item) -> float:
    """Below 1 when they could be one thing. Bearing is measured far better than range."""
    east_m, north_m = sighting.position[0] - lens[0], sighting.position[1] - lens[1]
    gap_x, gap_y = item.position[0] - sighting.position[0], item.position[1] - sighting.position[1]
    along_m = (gap_x * east_m + gap_y * north_m) / sighting.range_m
    across_m = (gap_y * east_m - gap_x * north_m) / sighting.range_m
    slack_m = 0.07 + 1.5 * math.sqrt(item.variance_m2)
    mismatch = math.hypot(
        along_m / (slack_m + 3 * sighting.error_m), across_m / (slack_m + 0.06 * sighting.range_m)
    )
    return mismatch if sighting.type == item.type else 0.5 + 1.2 * mismatch


def _absorb(item: Item, sighting: Sighting) -> None:
    gain = item.variance_m2 / (item.variance_m2 + sighting.error_m**2)
    (x, y), (seen_x, seen_y) = item.position, sighting.position
    item.place((x + gain * (seen_x - x), y + gain * (seen_y - y)))
    item.variance_m2 = max((1 - gain) * item.variance_m2, (sighting.error_m / 2) ** 2)
    item.hits += 1
    item.misses = 0
    if not item.delivered_to:  # near views outvote far ones
        item.votes[sighting.type] = (
            item.votes.get(sighting.type, 0.0) + sighting.score / max(sighting.range_m, 0.6) ** 2
        )
