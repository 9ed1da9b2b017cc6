"""Why a mission fell short, in words that are the same for the same kind of failure."""

import math
import re
from typing import Any

Report = dict[str, Any]
_SAME_ITEM_M = 0.5
_LOCALISED_SHARE = 0.95


def failure_causes(report: Report) -> list[str]:
    """One entry for each thing that went wrong; none for a faultless mission."""
    causes = []
    if report["outcome"] != "completed":
        causes.append(
            f"{report['outcome']}: {re.sub(r'-?[0-9]+([.][0-9]+)?', 'N', report.get('reason', ''))[:100]}"
        )
    elif not report["ended_at_home"]:
        causes.append("did not end at home")
    for collision in report["collision_details"]:
        is_own_doing = collision["caused_by_robot"]
        causes.append(
            f"collision with {collision['with']}" if is_own_doing else "a person walked into the robot"
        )
    for item in report["items"]:
        if item["result"] == "misplaced":
            causes.append(
                "misplaced: " + ("carried" if "grasped" in item["events"] else "pushed") + " to a wrong zone"
            )
        elif item["result"] == "missed" and item["reachable"]:
            causes.append(f"missed: {_why_missed(item, report.get('uncollected', []))}")
    causes += ["moved a distractor"] * report["distractors_moved"]
    causes += ["filled a zone past its capacity"] * report["over_capacity"]
    if report["localised_share"] is not None and report["localised_share"] < _LOCALISED_SHARE:
        causes.append("position error over 0.2 m for more than 5% of the time")
    return causes


def _why_missed(item: Report, given_up: list[Report]) -> str:
    events = item["events"]
    if item["held"]:
        return "still held at the end"
    for entry in given_up:
        if math.dist(entry["at"], item["end"]) < _SAME_ITEM_M:
            return f"given up on ({entry['why']})"
    for event, words in (
        ("released", "put down outside its zone"),
        ("dropped", "dropped and lost"),
        ("slipped", "lost after a failed grasp"),
        ("kicked", "lost after someone moved it"),
    ):
        if event in events:
            return words
    if math.dist(item["start"], item["end"]) > _SAME_ITEM_M / 5:
        return "knocked away and lost"
    return f"never found ({'lying ' if item['lying'] else ''}{item['type']}, {item['placement']})"
