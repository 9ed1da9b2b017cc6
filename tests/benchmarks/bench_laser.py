"""Whole missions with a laser, in realistic offices with a person: the position's error, and the results."""

import math
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from config.mission_file import load_mission
from config.robot import LaserSettings, RobotSettings
from drivers.sim.office.generator import write_office
from drivers.sim.simulator import Simulator
from robot_app.session.cores import usable_cores
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore

SEEDS = range(73001, 73011)
CLOSE_M = 0.05
COLUMNS = ("items", "delivered", "misplaced", "collisions", "completed", "cycles", "close")


def run(seed):
    with tempfile.TemporaryDirectory() as folder:
        mission, simulation = load_mission(write_office(Path(folder), seed), ["realism=1", "people=1"])
        mission = mission.model_copy(update={"robot": RobotSettings(laser=LaserSettings())})
        simulator, close = Simulator(mission, simulation, seed), 0
        scorer, log = SimulatorScore(simulator.world), Path(folder, "run.mcap")
        cycles = Session(mission, seed, Additions()).cycles(simulator, "sim", scorer, log, ())
        try:
            while True:
                close += math.dist(next(cycles).telemetry.pose[:2], simulator.world.true_pose[:2]) < CLOSE_M
        except StopIteration as end:
            report = end.value
    report |= {"items": len(report["items"]), "completed": report["outcome"] == "completed", "close": close}
    return Counter({key: report[key] for key in COLUMNS} | {"p99_ms": report["cycle_ms"]["p99"]})


def main():
    with ProcessPoolExecutor(usable_cores()) as pool:
        totals = sum(pool.map(run, SEEDS), Counter())
    print(f"{len(SEEDS)} simulated offices:", ", ".join(f"{key} {totals[key]}" for key in COLUMNS))
    print(f"within {CLOSE_M} m in {totals['close'] / totals['cycles']:.1%} of cycles")
    print(f"99th percentile of the controller's cycle, as a mean: {totals['p99_ms'] / len(SEEDS):.1f} ms")


if __name__ == "__main__":
    main()
