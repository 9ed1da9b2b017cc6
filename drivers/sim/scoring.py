"""The run report's figures, measured from the simulator's truth."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from config.geometry import Point, Pose
from config.mission import Mission
from drivers.sim.office.staging import Prop

MOVED_M = 0.05
LOCALISED_M = 0.2
AT_HOME_M = 0.5
_EPISODE_GAP_S = 1.0  # contacts with less between them are one collision


def _rounded(point: Sequence[float]) -> list[float]:
    return [round(float(value), 3) for value in point]


class Scorer:
    def __init__(self, mission: Mission, props: Sequence[Prop]) -> None:
        self._mission, self._props = mission, props
        self._events: list[Counter[str]] = [Counter() for _ in props]
        self._collisions: list[dict[str, Any]] = []
        self._last_contact_s: dict[str, float] = {}
        self._estimates = self._good_estimates = 0
        self._worst_error_m = 0.0

    def note_event(self, event: str, thing: int) -> None:
        self._events[thing][event] += 1

    def is_new_collision(self, what: str, now_s: float) -> bool:
        """Note a contact, and say whether it begins an episode."""
        last_s, self._last_contact_s[what] = self._last_contact_s.get(what, -math.inf), now_s
        return now_s - last_s > _EPISODE_GAP_S

    def note_collision(self, what: str, now_s: float, at: Point, robot: Pose, caused_by_robot: bool) -> None:
        self._collisions.append(
            {
                "seconds": round(now_s, 2),
                "with": what,
                "at": _rounded(at),
                "on_robot": _rounded(robot.to_local(*at)),
                "caused_by_robot": caused_by_robot,
            }
        )

    def note_error(self, error_m: float) -> None:
        self._estimates += 1
        self._good_estimates += error_m < LOCALISED_M
        self._worst_error_m = max(self._worst_error_m, error_m)

    def report(self, ends: Sequence[Point], held: int | None, robot: Pose) -> dict[str, Any]:
        items, distractors = [], []
        for number, (prop, end) in enumerate(zip(self._props, ends, strict=True)):
            entry = {"type": prop.thing.type, "start": _rounded(prop.at), "end": _rounded(end)}
            if prop.thing.is_litter:
                items.append(entry | self._fate(prop, end, self._events[number], number == held))
            else:
                distractors.append(entry | {"moved": math.dist(prop.at, end) > MOVED_M})
        results = Counter(item["result"] for item in items)
        loads = Counter(item["zone"] for item in items)
        zones = self._mission.zones
        return {
            "items": items,
            **{result: results[result] for result in ("delivered", "misplaced", "missed")},
            "reachable": sum(bool(item["reachable"]) for item in items),
            "over_capacity": sum(
                max(0, loads[name] - zone.capacity)
                for name, zone in zones.items()
                if zone.capacity is not None
            ),
            "collisions": len(self._collisions),
            "person_collisions_caused": sum(
                collision["with"] == "person" and collision["caused_by_robot"]
                for collision in self._collisions
            ),
            "collision_details": list(self._collisions),
            "distractors": distractors,
            "distractors_moved": sum(bool(distractor["moved"]) for distractor in distractors),
            "localised_share": round(self._good_estimates / self._estimates, 4) if self._estimates else None,
            "worst_position_error_m": round(self._worst_error_m, 3) if self._estimates else None,
            "end_position": _rounded(robot[:2]),
            "ended_at_home": math.dist(robot[:2], self._mission.home[:2]) <= AT_HOME_M,
        }

    def _fate(self, prop: Prop, end: Point, events: Counter[str], is_held: bool) -> dict[str, Any]:
        inside = {
            name: zone for name, zone in self._mission.zones.items() if zone.contains(end) and not is_held
        }
        right = [name for name, zone in inside.items() if prop.thing.type in zone.takes]
        # Litter that began in a wrong zone and was left there was missed, not misplaced.
        wrong = [name for name, zone in inside.items() if events["grasped"] or not zone.contains(prop.at)]
        return {
            "result": "delivered" if right else "misplaced" if wrong else "missed",
            "zone": next(iter(right or inside), None),
            "held": is_held,
            "reachable": prop.reachable,
            "placement": prop.placement,
            "lying": prop.lying,
            "events": dict(events),
        }
