"""The planner, in the shape of a skill: a RAP enables it, and it says what is next."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

from skills.contract import Skill

if TYPE_CHECKING:
    from robot_app.planner.choice import Plan
    from skills.litter.tracker import Item


class PlanNext(Skill):
    """Say which item to fetch, or where to look, next; nothing while it thinks or a load is held.

    It skips litter noted as `(gave-up ?id ?why)`, leaves `(set-aside ?id ?why)` until last, and moves on from
    a viewpoint noted as `(searched-from ?x ?y)` or `(unreached ?x ?y)`.
    """

    predicates = ("(next-item ?id)", "(next-viewpoint ?x ?y)", "(floor-covered)")
    types: tuple[str, ...] = ("any",)

    def start(self) -> None:
        from robot_app.planner.choice import Planner  # heavy, and not needed to check RAPs

        self._planner = Planner(self.robot)
        self._plan: Plan | None = None
        self._thinking: Generator[None, None, Plan] | None = None
        self._planned_for: tuple[list[Item], list[Item]] = ([], [])

    def step(self) -> None:
        robot = self.robot
        if robot.gripper.load:
            self._plan = self._thinking = None
            return
        if self._thinking is None:
            candidates = self._candidates()
            if self._plan is None or self._is_outdated(self._plan, candidates):
                self._plan, self._planned_for = None, candidates
                self._thinking = self._planner.plan(*candidates)
        if self._thinking is not None:
            try:
                next(self._thinking)
            except StopIteration as end:
                self._plan, self._thinking = end.value, None
        if self._plan is not None:
            self._announce(self._plan)

    def _announce(self, plan: Plan) -> None:
        if plan.item:
            self.assert_fact("next-item", plan.item.id)
        if plan.viewpoint:
            self.assert_fact("next-viewpoint", *plan.viewpoint)
        if plan.floor_covered:
            self.assert_fact("floor-covered")

    def _candidates(self) -> tuple[list[Item], list[Item]]:
        """Items to fetch, and items to try again once all else is done."""
        robot, facts = self.robot, self.memory.facts
        full = {zone for _, zone in facts("zone-full")}
        types = {
            kind for name, zone in robot.zones.by_name.items() if name not in full for kind in zone.takes
        }
        if "any" not in self.types:
            types &= set(self.types)
        finished = {fact[1] for fact in (*facts("gave-up"), *facts("in-zone"))}
        set_aside = {fact[1] for fact in facts("set-aside")}
        items = [
            item
            for item in robot.litter.items.values()
            if item.confirmed and item.id not in finished and item.type in types
        ]
        return [item for item in items if item.id not in set_aside], [
            item for item in items if item.id in set_aside
        ]

    def _is_outdated(self, plan: Plan, candidates: tuple[list[Item], list[Item]]) -> bool:
        if plan.item:
            return [plan.item in group for group in candidates] != [
                plan.item in group for group in self._planned_for
            ]
        if plan.viewpoint:
            if any(
                (note, *plan.viewpoint) in self.memory.facts(note) for note in ("searched-from", "unreached")
            ):
                self._planner.retire(plan.viewpoint)
                return True
            if self.robot.has_new_sight and not self.robot.coverage.has_gain(*plan.viewpoint):
                return True
        return candidates != self._planned_for
