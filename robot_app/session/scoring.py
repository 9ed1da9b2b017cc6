"""Who keeps the score: the simulator from its truth, or on a real robot the controller from its beliefs."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Protocol

from robot_app.control.cycle import CycleOutput
from robot_app.session.log import format as fmt

if TYPE_CHECKING:
    from drivers.sim.world import World
    from robot_app.control.account import Account

SAME_ITEM_M = 0.5
TRUTH_INTERVAL_CYCLES = 4
CLAIMED_DEVIATIONS = 3

Item = dict[str, Any]

NOT_FOUND = "not found"
_LOSSES = {
    "released": "put down outside its zone",
    "dropped": "dropped and lost",
    "slipped": "lost after a failed grasp",
    "kicked": "lost after someone moved it",
}


class Scorer(Protocol):
    def watch(self, output: CycleOutput) -> fmt.Truth | None:
        """Called once a cycle. Its result is logged for the console, and never reaches the controller."""

    def score(self, account: Account) -> dict[str, Any]:
        """The report's tallies, given what the controller believes that it delivered and left."""


class SimulatorScore:
    def __init__(self, world: World) -> None:
        self._world = world
        self._cycles = self._cycles_within_claim = 0
        self._camera: object = None
        self._shown: tuple[object, object] = (None, None)

    def watch(self, output: CycleOutput) -> fmt.Truth:
        telemetry, truth = output.telemetry, fmt.Truth(self._world.true_pose)
        self._world.note_estimate(telemetry.pose)
        error_m = math.dist(telemetry.pose[:2], truth.pose[:2])
        self._cycles_within_claim += bool(error_m <= CLAIMED_DEVIATIONS * telemetry.position_error_m)
        if self._cycles % TRUTH_INTERVAL_CYCLES == 0:
            now = self._world.things(), self._world.obstacles()
            if now != self._shown:
                self._shown = truth.things, truth.obstacles = now
        if (camera := self._world.camera_state) != self._camera:
            self._camera = truth.camera = camera
        self._cycles += 1
        return truth

    def score(self, account: Account) -> dict[str, Any]:
        score, uncollected = self._world.score(), account.uncollected()
        for item in score["items"]:
            if item["result"] != "delivered":
                item["why"] = _why_left(item, uncollected, account.why_unsearched(item["end"]))
        share = round(self._cycles_within_claim / self._cycles, 4) if self._cycles else None
        return {
            "scored_by": "simulator",
            **score,
            "within_claimed_error_share": share,
            "believed_delivered": len(account.delivered()),
        }


class RobotScore:
    """It cannot know of a misplaced item or a moved distractor, and counts only the contacts that it felt."""

    def __init__(self) -> None:
        self._collisions = 0
        self._touching = False

    def watch(self, output: CycleOutput) -> None:
        touching = output.telemetry.held_by in ("bump", "stall")
        self._collisions += touching and not self._touching
        self._touching = touching

    def score(self, account: Account) -> dict[str, Any]:
        delivered, uncollected = account.delivered(), account.uncollected()
        items = [
            {
                "type": item["type"],
                "start": item.get("start", item["at"]),
                "end": item["at"],
                "result": result,
            }
            | {key: item[key] for key in ("zone", "why") if key in item}
            for result, believed in (("delivered", delivered), ("missed", uncollected))
            for item in believed
        ]
        return {
            "scored_by": "robot",
            "items": items,
            "delivered": len(delivered),
            "misplaced": 0,
            "missed": len(uncollected),
            "collisions": self._collisions,
            "distractors_moved": 0,
        }


def _why_left(item: Item, uncollected: list[Item], why_unsearched: str | None) -> str:
    if item["result"] == "misplaced":
        return f"put in the wrong zone, {item['zone']}"
    if item["held"]:
        return "still in the gripper"
    nearest = min(uncollected, key=lambda known: math.dist(known["at"], item["end"]), default=None)
    if nearest and math.dist(nearest["at"], item["end"]) < SAME_ITEM_M:
        why = str(nearest["why"])
    elif why_unsearched and not item["events"]:
        return f"its floor was not searched: {why_unsearched}"
    else:
        was_pushed = math.dist(item["start"], item["end"]) > SAME_ITEM_M / 5
        fates = (words for event, words in _LOSSES.items() if event in item["events"])
        why = next(fates, "knocked away and lost" if was_pushed else NOT_FOUND)
    return why if item["reachable"] else f"{why}; out of the gripper's reach"
