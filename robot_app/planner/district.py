"""Keeps one tour, over a bounded part of the floor, in step with what the robot knows."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from config.geometry import Point
from config.kernels import Floats
from robot_app.planner.places import Places
from robot_app.planner.roadmap import Roadmap, is_roomy
from robot_app.planner.scope import Scope
from robot_app.planner.sightlines import Sightlines
from robot_app.planner.tour import LOOK, PICK_UP, Errand, Tour
from robot_app.planner.work import Job, Work
from skills.grids.cost_field import CostField
from skills.world.world import World

MOST_ERRANDS = 10
STANDING_S, MOVING_S = 2.0, 6.0  # between checks of what is cut off


class District:
    def __init__(self, world: World, roadmap: Roadmap, viewpoints: Floats, scope: Scope) -> None:
        self._world, self._viewpoints = world, viewpoints
        self.places = Places(roadmap, viewpoints)
        self.sightlines = Sightlines(world.coverage, viewpoints, scope)
        self.errands: dict[str, Errand] = {}
        self.later_viewpoints: tuple[Point, ...] = ()
        self._open_floor: CostField | None = None  # None while nothing is cut off

    def survey(self) -> Iterator[None]:
        """Call this once, first. It pauses after each slice of work."""
        yield from self.places.measure()
        yield from self.sightlines.trace()
        self.tour = Tour(self.places.legs_m, self.sightlines, self.places.near(self._world.plan.home[:2]))

    def watch_reachability(self) -> Iterator[None]:
        """Finds out for ever, a slice at a time, what doors, people and litter have cut off."""
        world = self._world
        while True:
            version, checked_s = world.obstacles.version, world.clock_s
            costs = CostField.outward(world.obstacles.field, world.pose[:2], world.body.passable_m)
            for _ in costs.spread():
                viewpoints = self._viewpoints[is_roomy(world, self._viewpoints)]
                if len(viewpoints) and np.isfinite(costs.at_each(viewpoints)).all():
                    self._open_floor = None  # the rest of a large floor is not worth the time
                    break
                yield
            else:
                self._open_floor = costs
            yield
            while version == world.obstacles.version or world.clock_s - checked_s < (
                STANDING_S if world.state.is_still else MOVING_S
            ):
                yield

    def retire(self, viewpoint: Point) -> None:
        self.sightlines.abandon(self.places.near(viewpoint))
        self.sightlines.heed_close_looks()

    def update(self, work: Work) -> None:
        world, sightlines = self._world, self.sightlines
        if self.tour.stops and (first := self.tour.stops[0]).job == LOOK:
            if is_roomy(world, self._viewpoints[first.place - 1]):
                sightlines.retrace(first.place)
            else:
                sightlines.abandon(first.place)
        # What is cut off for now comes after all that is not.
        for open_floor in (self._open_floor, None):
            sightlines.keep_to(open_floor)
            self.errands, unseen = self._choose_errands(work, open_floor), sightlines.unseen()
            if self.errands or unseen:
                break
        self.places.start_from(world.pose_soon)
        self.tour.update(self.errands, unseen)
        later = [
            stop.place for stop in self.tour.stops[1:] if stop.job != PICK_UP and sightlines.shows[stop.place]
        ]
        self.later_viewpoints = tuple(sorted(map(self.places.point, later)))

    def _choose_errands(self, work: Work, open_floor: CostField | None) -> dict[str, Errand]:
        """The load, and the nearest items that can be got at."""
        here, near = self._world.pose[:2], self.places.near
        errands = {work.load.id: Errand(None, near(work.load.destination))} if work.load else {}
        for job in sorted(
            work.jobs,
            key=lambda job: (not job.is_blocker, job.id not in self.errands, math.dist(job.at, here)),
        ):
            if len(errands) == MOST_ERRANDS:
                break
            if open_floor is None or self._can_fetch(job, open_floor):
                errands[job.id] = Errand(near(job.at), near(job.destination))
        return errands

    def _can_fetch(self, job: Job, open_floor: CostField) -> bool:
        """An item near a wall may be the very thing that blocks the way to its zone."""
        return open_floor.near(*job.at) < math.inf and (
            open_floor.near(*job.destination, 1.0) < math.inf
            or self._world.plan.room_m(*job.at) < self._world.body.open_floor_m
        )
