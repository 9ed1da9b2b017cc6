"""Divides the floor into districts, shares out the time to think, and reads the next move off the tour."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.geometry import COVERAGE_CELL_M, Point
from robot_app.planner.district import MOST_ERRANDS, District
from robot_app.planner.roadmap import Roadmap, build_roadmap, is_roomy
from robot_app.planner.scope import Scope
from robot_app.planner.tour import LOOK, PICK_UP
from robot_app.planner.work import Job, Work
from skills.world.world import World

MOST_VIEWPOINTS = 600  # in one district: about 150 square metres
STANDING_SLICES = 3  # of a survey in one cycle, while the robot only waits for it
SEARCHING_S, FETCHING_S = 0.3, 0.9  # between updates of the tour
OUTSIDE_M = 0.5  # how far from a room that it is to stay out of the robot may stop
WORTH_WAITING_M2 = 0.5  # of unsearched floor, in a room that is busy
HURRIED_CYCLES, HURRIED_TRIES = 10, 5  # just after the work has changed; else one try every other cycle


class Plan(NamedTuple):
    item: str | None = None
    viewpoint: Point | None = None
    floor_covered: bool = False
    later_viewpoints: tuple[Point, ...] = ()


class Planner:
    """Call `brief` and `retire` between the steps of `plans`."""

    def __init__(self, world: World) -> None:
        self.work = Work()
        self._world = world
        self._scope = Scope()
        self._all_jobs: tuple[Job, ...] = ()
        self._way_out: Point | None = None
        self._reopenings = 0
        self._retired: list[Point] = []

    def brief(self, work: Work, scope: Scope) -> None:
        def within(jobs: tuple[Job, ...]) -> tuple[Job, ...]:
            return tuple(compress(jobs, scope.wants_now(_spots_of(jobs))))

        self.work = work._replace(jobs=within(work.jobs), last_resorts=within(work.last_resorts))
        self._scope, self._all_jobs = scope, (*work.jobs, *work.last_resorts)

    def retire(self, viewpoint: Point) -> None:
        """Never offer it again."""
        self._retired.append(viewpoint)

    def plans(self) -> Iterator[Plan | None]:
        """Yields once a cycle, after a bounded slice of work. While it surveys a district, it yields None."""
        world = self._world
        roadmap = yield from build_roadmap(world.plan.from_home)
        # The unsearched area round each spot, when it was found to show none of it.
        useless_at_m2, scope = np.zeros(len(roadmap.spots)), self._scope
        while True:
            if scope != self._scope:
                useless_at_m2[:], scope = 0, self._scope
            self._reopenings = world.coverage.reopenings
            owed_m2 = world.coverage.owed_area_m2(roadmap.spots)
            promising = (owed_m2 > 0) & (owed_m2 != useless_at_m2) & self._usable(roadmap)
            promising &= scope.is_near(roadmap.spots, world.coverage.search_m)
            sights = [*map(world.zones.centre, world.zones.by_name), world.plan.home[:2]]
            sights += [job.at for job in self.work.jobs[: 10 * MOST_ERRANDS]]
            chosen, local = roadmap.round_about(world.pose[:2], promising, MOST_VIEWPOINTS, sights)
            district = District(world, local, roadmap.spots[chosen], scope)
            for count, _ in enumerate(district.survey(), 1):
                if count % STANDING_SLICES == 0 or not world.state.is_still:
                    yield None
            yield None
            unseen, shows = district.sightlines.unseen(), district.sightlines.shows
            useless = [spot for place, spot in enumerate(chosen.tolist(), 1) if not shows[place] & unseen]
            useless_at_m2[useless] = owed_m2[useless]
            is_whole = len(chosen) == np.count_nonzero(promising)
            if unseen or is_whole:
                # Half done, a district makes way for the next, so that its edges do not shape the tour.
                for plan in self._follow(district, unseen.bit_count() // 2 * (not is_whole), not unseen):
                    if scope != self._scope:
                        break
                    yield self._minding_busy_rooms(plan, roadmap) if scope.busy else plan

    def _minding_busy_rooms(self, plan: Plan, roadmap: Roadmap) -> Plan:
        """With nothing else to do, the robot waits outside a busy room that has work in it."""
        if plan.item or plan.viewpoint or self.work.load or not self._has_work_for_later():
            self._way_out = None
            return plan
        if self._way_out is None or self._way_out in self._retired:
            self._way_out = self._find_way_out(roadmap)
        return Plan(viewpoint=self._way_out)

    def _has_work_for_later(self) -> bool:
        coverage = self._world.coverage
        cells = np.count_nonzero(self._scope.wants_later(coverage.centres(np.flatnonzero(coverage.owed > 0))))
        has_items = self._scope.wants_later(_spots_of(self._all_jobs)).any()
        return bool(has_items or cells * COVERAGE_CELL_M**2 > WORTH_WAITING_M2)

    def _find_way_out(self, roadmap: Roadmap) -> Point | None:
        here = self._world.pose[:2]
        if not self._scope.bars(np.array([here]), 0.0)[0]:
            return None
        nearest = roadmap.spots[roadmap.round_about(here, self._usable(roadmap), 1, [])[0]]
        return next(((round(x, 2), round(y, 2)) for x, y in nearest.tolist()), None)

    def _usable(self, roadmap: Roadmap) -> NDArray[np.bool_]:
        usable = is_roomy(self._world, roadmap.spots) & ~self._scope.bars(roadmap.spots, OUTSIDE_M)
        for viewpoint in self._retired:
            usable &= np.hypot(*(roadmap.spots - viewpoint).T) > 0.05
        return usable

    def _follow(self, district: District, spare_cells: int, is_covered: bool) -> Generator[Plan, None, None]:
        """Goes on until only `spare_cells` are left to search or, on a covered floor, some need it again."""
        world, tour = self._world, district.tour
        retired = len(self._retired)
        work, due_s, hurry = None, -math.inf, 0
        for _ in district.watch_reachability():
            hurry = max(hurry - 1, 0)
            if work != (summary := self.work.summary) or retired < len(self._retired):
                work, due_s, hurry = summary, -math.inf, HURRIED_CYCLES
                for viewpoint in self._retired[retired:]:
                    district.retire(viewpoint)
                retired = len(self._retired)
            if due_s < 0 or (world.clock_s > due_s and (world.camera.is_new or not world.camera.can_see)):
                if not district.places.has_room:
                    return
                district.update(self.work.due(is_covered))
                if is_covered:
                    if world.coverage.reopenings > self._reopenings:
                        return
                elif district.sightlines.unseen(cut_off_too=True).bit_count() <= spare_cells:
                    return
                is_searching = tour.stops and tour.stops[0].job == LOOK
                due_s = world.clock_s + (SEARCHING_S if is_searching else FETCHING_S)
            for _ in range(HURRIED_TRIES if hurry else not world.camera.is_new):
                tour.improve()
            yield self._next_move(district, is_covered)._replace(later_viewpoints=district.later_viewpoints)

    def _next_move(self, district: District, is_covered: bool) -> Plan:
        if blocker := next(
            (job for job in self.work.jobs if job.is_blocker and job.id in district.errands), None
        ):
            return Plan(blocker.id)
        if not district.tour.stops:
            return Plan(next((job.id for job in self.work.last_resorts), None), floor_covered=is_covered)
        place, job, item_id = district.tour.stops[0]
        if job == LOOK:
            return Plan(viewpoint=district.places.point(place))
        return Plan(item_id if job == PICK_UP else None, floor_covered=is_covered)


def _spots_of(jobs: tuple[Job, ...]) -> NDArray[np.float64]:
    return np.array([job.at for job in jobs], float).reshape(-1, 2)
