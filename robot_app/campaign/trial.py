"""One mission of a campaign, as a worker runs it. A worker need not share the campaign's disk."""

import gc
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from config.mission import Mission
from config.simulation import Simulation
from robot_app.campaign.causes import Report, failure_causes
from robot_app.campaign.lower_bound import best_tour_s
from robot_app.session.preparing import Additions
from robot_app.session.running import Session


@dataclass(frozen=True)
class Trial:
    name: str
    mission: Mission
    simulation: Simulation
    seed: int
    additions: Additions


class Result(NamedTuple):
    report: Report
    log: bytes | None  # of a failed run


def run_trial(trial: Trial, scratch: Path | None) -> Result:
    gc.collect()  # the last mission holds its world in cycles
    with TemporaryDirectory(dir=scratch) as folder:
        log = Path(folder, "session.mcap")
        report = Session(trial.mission, trial.seed, trial.additions).simulate(trial.simulation, log, ())
        causes = failure_causes(report)
        kept = log.read_bytes() if causes else None
    carried = [
        item for item in report["items"] if item["result"] == "delivered" and "grasped" in item["events"]
    ]
    litter = [(item["type"], (item["start"][0], item["start"][1])) for item in carried]
    bound_s = best_tour_s(trial.mission, trial.simulation.obstacles, litter)
    extras = {
        "name": trial.name,
        "seed": trial.seed,
        "causes": causes,
        "lower_bound_seconds": round(bound_s, 1),
    }
    return Result(report | extras | {"log": None}, kept)
