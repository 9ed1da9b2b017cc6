"""What there is to do, as the blackboard says."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from config.geometry import Point
from memory import Memory

PREDICATES = (
    "litter",
    "in-zone",
    "in-the-way",
    "gave-up",
    "set-aside",
    "carrying",
    "holding",
    "zone",
    "zone-takes",
    "zone-full",
)


class Job(NamedTuple):
    id: str
    at: Point
    zones: tuple[Point, ...]  # the middles of those that take it and have room
    is_blocker: bool = False
    rank: int = 0  # the lower is fetched first

    @property
    def destination(self) -> Point:
        """The shortest carry, which is what the tour counts on. The RAPs choose the zone."""
        return min(self.zones, key=lambda zone: math.dist(zone, self.at), default=self.at)


class Work(NamedTuple):
    jobs: tuple[Job, ...] = ()
    last_resorts: tuple[Job, ...] = ()  # to try again once all else is done
    load: Job | None = None

    @property
    def summary(self) -> object:
        """What changes when there is other work, and not when an item's position is only refined."""
        return (
            [(job.id, job.zones, job.rank) for job in self.jobs],
            [job.id for job in self.last_resorts],
            self.load and self.load.id,
        )

    def due(self, is_covered: bool) -> "Work":
        """An item waits while one of a lower rank is known, or may yet be found."""
        lowest = min((job.rank for job in self.jobs), default=0) if is_covered else 0
        return self._replace(jobs=tuple(job for job in self.jobs if job.rank == lowest or job.is_blocker))


def read_work(memory: Memory, types: Collection[str], first: Sequence[str], here: Point) -> Work:
    def ids(predicate: str) -> set[str]:
        return {fact[1] for fact in memory.facts(predicate)}

    middles = {name: (x, y) for _, name, x, y in memory.facts("zone")}
    zones: dict[str, tuple[Point, ...]] = {}
    for _, name, kind in memory.facts("zone-takes"):
        if ("zone-full", name) not in memory:
            zones[kind] = (*zones.get(kind, ()), middles[name])
    finished, set_aside, blockers = ids("gave-up") | ids("in-zone"), ids("set-aside"), ids("in-the-way")
    jobs = [
        Job(name, (x, y), zones[kind], name in blockers, first.index(kind) if kind in first else len(first))
        for _, name, kind, x, y in memory.facts("litter")
        if name not in finished and kind in zones and ("any" in types or kind in types)
    ]
    jobs.sort()  # a fact moves to the end of its list whenever its item's position is refined
    loads = (Job(name, here, zones.get(kind, ())) for name in ids("carrying") for kind in ids("holding"))
    return Work(
        tuple(job for job in jobs if job.id not in set_aside),
        tuple(job for job in jobs if job.id in set_aside),
        next(loads, None),
    )


def read_doubts(memory: Memory, sure_score: float) -> Work:
    """Lists the items that want a closer look. They are to be carried nowhere."""
    finished = {fact[1] for predicate in ("examined", "in-zone") for fact in memory.facts(predicate)}
    doubted = {name for _, name, score in memory.facts("confidence") if score < sure_score} - finished
    return Work(
        tuple(sorted(Job(name, (x, y), ()) for _, name, _, x, y in memory.facts("litter") if name in doubted))
    )
