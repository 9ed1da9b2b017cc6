"""Why a mission fell short, in words that are the same for the same kind of failure."""

import re
from typing import Any

from robot_app.session.scoring import NOT_FOUND
from robot_app.session.summary import SURVEYED

Report = dict[str, Any]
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
        elif item["result"] == "missed" and not item["why"].startswith(SURVEYED):
            posture = "lying " if item["lying"] else ""
            what = f" ({posture}{item['type']}, {item['placement']})" if item["why"] == NOT_FOUND else ""
            causes.append(f"missed: {item['why']}{what}")
    causes += ["entered a forbidden area"] * report["forbidden_entries"]
    causes += ["touched a loose thing"] * report["touches"]
    carried = sum(item["result"] == "delivered" and "grasped" in item["events"] for item in report["items"])
    if not carried <= report["believed_delivered"] <= report["delivered"]:
        causes.append("its own count of deliveries was wrong")
    causes += ["moved a distractor"] * report["distractors_moved"]
    causes += ["filled a zone past its capacity"] * report["over_capacity"]
    if report["localised_share"] is not None and report["localised_share"] < _LOCALISED_SHARE:
        causes.append("position error over 0.2 m for more than 5% of the time")
    return causes + [
        f"expected {each['key']} to be {each['wanted']}"
        for each in report.get("expectations", ())
        if not each["holds"]
    ]
