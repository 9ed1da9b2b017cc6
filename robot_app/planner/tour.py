"""The rest of the mission as one tour, improved a step at a time by removing stops and putting them back.

It starts at place 0, carries each known item to its zone, one at a time, passes enough viewpoints to show all
unsearched floor, and ends at home.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import reduce
from itertools import accumulate
from operator import or_
from random import Random
from typing import NamedTuple

import numpy as np

from config.geometry import COVERAGE_CELL_M
from config.kernels import Grid, Ints, Series, typed_kernel
from robot_app.planner.sightlines import Sightlines
from skills.grids.cells import Indices

LOOK, PICK_UP, PUT_DOWN = range(3)
VIEWPOINT_M = 0.15  # what each costs besides its detour
ABOUT_TURN_M = 1.5  # stopping and turning round takes as long as driving this far
PATIENCE = 6  # failed tries for each stop, before it rests
# Litter that is yet to be found will bring trips that search much floor for nothing. So while some is likely,
# what comes after the next delivery counts for less. The density is a guess.
LITTER_PER_M2, LATER_WEIGHT = 0.05, 0.4


class Stop(NamedTuple):
    place: int
    job: int = LOOK
    item: str = ""


class Errand(NamedTuple):
    start: int | None  # None for the load
    end: int


class Tour:
    def __init__(self, legs_m: Grid, sightlines: Sightlines, home: int) -> None:
        self.stops: list[Stop] = []
        self._legs_m, self._sightlines, self._home = legs_m, sightlines, home
        self._errands: Mapping[str, Errand] = {}
        self._unseen = self._failures = 0
        self._length_m, self._later_weight = 0.0, 1.0
        self._random = Random(0)

    def update(self, errands: Mapping[str, Errand], unseen: int) -> None:
        """Fit the tour to what is left to do. Each unseen cell must show from some open viewpoint."""
        self._failures = max(self._failures - 1, 0) if errands.keys() == self._errands.keys() else 0
        self._errands, self._unseen = errands, unseen
        chance_of_none = math.exp(-LITTER_PER_M2 * unseen.bit_count() * COVERAGE_CELL_M**2)
        self._later_weight = LATER_WEIGHT + (1 - LATER_WEIGHT) * chance_of_none
        stops = []
        for stop in self.stops:
            if stop.job == LOOK:
                stops += [stop] * self._sightlines.is_open(stop.place)
            elif stop.item in errands and (place := errands[stop.item][stop.job - PICK_UP]) is not None:
                stops.append(stop._replace(place=place))
        # An item needs both its stops; the load needs one, before any other item's.
        order = [stop.item for stop in stops if stop.item]
        misfits = [
            item
            for item, (start, _) in errands.items()
            if (order[:1] != [item] if start is None else order.count(item) < 2)
        ]
        self.stops = self._completed([stop for stop in stops if stop.item not in misfits], misfits)
        self._length_m = self._length(self.stops)

    def improve(self) -> None:
        """Try one change, and keep it if the tour gets shorter."""
        if self._failures >= PATIENCE * len(self.stops):
            return
        stops = self._completed(*self._disturbed())
        self._failures += 1
        if (length_m := self._length(stops)) < self._length_m - 0.01:
            self.stops, self._length_m, self._failures = stops, length_m, 0

    def _disturbed(self) -> tuple[list[Stop], list[str]]:
        """Reverses some viewpoints, moves a trip, or removes a few stops. Returns any removed items too."""
        stops, random = list(self.stops), self._random
        # Changes near the start matter most: the rest will be planned again, with more knowledge.
        at, count, kind = int(len(stops) * random.random() ** 2), random.randint(1, 5), random.random()
        if kind < 0.15:
            end = min(at + random.randint(2, len(stops) + 1), len(stops))
            end = next((index for index in range(at, end) if stops[index].job != LOOK), end)
            stops[at:end] = stops[at:end][::-1]
            return stops, []
        if kind < 0.3 and len(self._errands) > 1:
            trips, first = _trips(stops), int(_starts_loaded(stops))
            trip = trips.pop(random.randrange(first, len(trips) - 1))
            trips.insert(random.randint(first, len(trips) - 1), trip)
            return [stop for trip in trips for stop in trip], []
        removed = stops[at : at + count]
        if kind < 0.6:
            apart_m = self._legs_m[stops[at].place, [stop.place for stop in stops]]
            removed = [stops[index] for index in apart_m.argsort(kind="stable")[:count].tolist()]
        items = list(dict.fromkeys(stop.item for stop in removed if stop.item))
        random.shuffle(items)
        return [stop for stop in stops if stop not in removed and stop.item not in items], items

    def _places(self, stops: list[Stop]) -> Indices:
        return np.array([0, *[stop.place for stop in stops], self._home])

    def _shown(self, stops: list[Stop]) -> list[int]:
        """The camera is busy at a pickup."""
        shows = self._sightlines.shows
        return [0 if stop.job == PICK_UP else shows[stop.place] for stop in stops]

    def _length(self, stops: list[Stop]) -> float:
        places = self._places(stops)
        steps_m: list[float] = self._legs_m[places[:-1], places[1:]].tolist()
        skips_m: list[float] = self._legs_m[places[:-2], places[2:]].tolist()
        length_m, weight = 0.0, 1.0
        for stop, before_m, after_m, skip_m in zip(stops, steps_m, steps_m[1:], skips_m, strict=False):
            length_m += weight * before_m
            if stop.job == LOOK:
                sharpness = (before_m + after_m - skip_m) / (2 * min(before_m, after_m) + 0.2)
                length_m += weight * (VIEWPOINT_M + ABOUT_TURN_M * min(max(sharpness, 0.0), 1.0))
            elif stop.job == PUT_DOWN:
                weight = self._later_weight
        return length_m + weight * steps_m[-1]

    def _completed(self, stops: list[Stop], items: list[str]) -> list[Stop]:
        """Adds these items and viewpoints for all unseen floor, and drops those that others make needless."""
        for item in sorted(items, key=lambda item: self._errands[item].start is not None):
            self._add_errand(stops, item)
        unseen = self._unseen & ~reduce(or_, self._shown(stops), 0)
        while unseen:
            unseen &= ~self._sightlines.shows[self._add_viewpoint(stops, unseen)]
        shown = self._shown(stops)
        shown_later = list(accumulate(reversed(shown), or_, initial=0))[-2::-1]
        kept, unseen = [], self._unseen
        for stop, cells, later in zip(stops, shown, shown_later, strict=True):
            if stop.job != LOOK or unseen & cells & ~later:
                kept.append(stop)
                unseen &= ~cells
        return kept

    def _add_errand(self, stops: list[Stop], item: str) -> None:
        """It goes where it costs least, while the gripper is free. Leg n is the one that ends at stop n."""
        (start, end), legs_m, places = self._errands[item], self._legs_m, self._places(stops)
        before, after = places[:-1], places[1:]
        direct_m = legs_m[before, after]
        by_end_m = (legs_m[before, end] + legs_m[end, after] - direct_m).tolist()
        if start is None:
            last_leg = next((leg for leg, stop in enumerate(stops) if stop.job != LOOK), len(stops))
            stops.insert(int(np.argmin(by_end_m[: last_leg + 1])), Stop(end, PUT_DOWN, item))
            return
        by_start_m = (legs_m[before, start] + legs_m[start, after] - direct_m).tolist()
        by_both_m = (legs_m[before, start] + legs_m[start, end] + legs_m[end, after] - direct_m).tolist()
        best, pickup, is_loaded = (math.inf, 0, 0), (math.inf, 0), _starts_loaded(stops)
        for leg in range(len(direct_m)):
            if leg and stops[leg - 1].job != LOOK:
                is_loaded, pickup = stops[leg - 1].job == PICK_UP, (math.inf, 0)
            if not is_loaded:
                best = min(best, (by_both_m[leg], leg, leg), (pickup[0] + by_end_m[leg], pickup[1], leg))
                pickup = min(pickup, (by_start_m[leg], leg))
        stops.insert(best[2], Stop(end, PUT_DOWN, item))
        stops.insert(best[1], Stop(start, PICK_UP, item))

    def _add_viewpoint(self, stops: list[Stop], unseen: int) -> int:
        """Adds one that shows a cell picked at random, and much else, for a short detour."""
        random, shows = self._random, self._sightlines.shows
        up_to = random.randint((unseen & -unseen).bit_length(), unseen.bit_length())
        choices = self._sightlines.viewpoints_of((unseen % (1 << up_to)).bit_length() - 1)
        gains = np.array([(shows[place] & unseen).bit_count() for place in choices.tolist()])
        leg, best = _best_insertion(self._legs_m, self._places(stops), choices, gains ** random.random())
        stops.insert(leg, Stop(best))
        return best


@typed_kernel
def _best_insertion(legs_m: Grid, places: Ints, choices: Ints, worths: Series) -> tuple[int, int]:
    """The leg of a tour through `places`, and the choice, that give the most worth for their detour."""
    best, most = (0, 0), -math.inf
    for index in range(len(choices)):
        choice, nearest, least_m = choices[index], 0, np.float32(math.inf)
        for leg in range(len(places) - 1):
            before, after = places[leg], places[leg + 1]
            detour_m = legs_m[before, choice] + legs_m[after, choice] - legs_m[before, after]
            if detour_m < least_m:
                nearest, least_m = leg, detour_m
        merit = worths[index] / (max(least_m, np.float32(0)) + np.float32(0.5))
        if merit > most:
            best, most = (nearest, choice), merit
    return best


def _starts_loaded(stops: list[Stop]) -> bool:
    return next((stop.job == PUT_DOWN for stop in stops if stop.job != LOOK), False)


def _trips(stops: list[Stop]) -> list[list[Stop]]:
    """Splits the stops into trips. Each ends with a delivery, but for the last, which leads home."""
    trips: list[list[Stop]] = [[]]
    for stop in stops:
        trips[-1].append(stop)
        if stop.job == PUT_DOWN:
            trips.append([])
    return trips
