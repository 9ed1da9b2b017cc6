"""The planner, in the shape of a skill: a RAP enables it, and it says what is next."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from memory import ANY
from robot_app.planner.work import PREDICATES, read_doubts, read_work
from skills.routine import PioneerSkill

if TYPE_CHECKING:
    from robot_app.planner.planning import Plan

_ROOM_NOTES = ("avoid-room", "room-busy")


class PlanNext(PioneerSkill):
    """Say which item to fetch or where to look next; with a load, only where to look on the way.

    It skips litter noted as `(gave-up ?id ?why)`, leaves `(set-aside ?id ?why)` until last, and moves on from
    a viewpoint noted as `(searched-from ?x ?y)` or `(unreached ?x ?y)`. It says nothing while it thinks.

    It fetches the types in `first` before all others, in their order. It covers only `rooms`, and stays out
    of those in `avoid` or noted as `(avoid-room ?room)`. It waits for one noted as `(room-busy ?room)`.
    With `examine`, its items are those that want a closer look, until each is noted as `(examined ?id)`.
    """

    fails_with = ()
    predicates = (
        "(next-item ?id)",
        "(next-viewpoint ?x ?y)",
        "(detour ?x ?y)",
        "(floor-covered)",
        "(later-viewpoints ?spots)",
        "(search-scope ?covered ?avoided)",  # a note, for the report
    )
    types: tuple[str, ...] = ("any",)
    first: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ("any",)
    avoid: tuple[str, ...] = ()
    examine: bool = False

    @classmethod
    def prepare(cls) -> None:
        import_module("robot_app.planner.planning")  # heavy, and not needed to check RAPs

    def start(self) -> None:
        from robot_app.planner.planning import Planner

        self._planner = Planner(self.robot.world)
        self._plans = self._planner.plans()
        self._plan: Plan | None = None
        self._facts: object = None
        self._read = (*PREDICATES, *_ROOM_NOTES, *(("confidence", "examined") if self.examine else ()))

    def step(self) -> None:
        if (facts := [self.memory.facts(name) for name in self._read]) != self._facts:
            self._facts = facts
            self._brief()
        if self._plan and (viewpoint := self._plan.viewpoint):
            for note in ("searched-from", "unreached"):
                if (note, *viewpoint) in self.memory:
                    self._planner.retire(viewpoint)
        self._plan = next(self._plans)
        if self._plan:
            self._announce(self._plan, is_loaded=self._planner.work.load is not None)

    def _brief(self) -> None:
        from robot_app.planner.scope import Scope

        avoided, busy = (tuple(fact[1] for fact in self.memory.facts(name)) for name in _ROOM_NOTES)
        avoided += self.avoid
        if (note := ("search-scope", self.rooms, avoided)) not in self.memory:
            self.forget("search-scope", ANY, ANY)
            self.remember(*note)
        if self.examine:
            work = read_doubts(self.memory, self.robot.recognition.sure_score)
        else:
            work = read_work(self.memory, self.types, self.first, self.robot.pose[:2])
        self._planner.brief(work, Scope.of(self.robot.world.plan.rooms, self.rooms, avoided, busy))

    def _announce(self, plan: Plan, is_loaded: bool) -> None:
        if plan.viewpoint:
            self.assert_fact("detour" if is_loaded else "next-viewpoint", *plan.viewpoint)
        if plan.item and not is_loaded:
            self.assert_fact("next-item", plan.item)
        if plan.floor_covered and not is_loaded:
            self.assert_fact("floor-covered")
        if plan.later_viewpoints:
            self.assert_fact("later-viewpoints", plan.later_viewpoints)
