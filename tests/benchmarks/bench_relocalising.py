"""How soon a robot that is carried off finds itself. Run the module with --help for its options."""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np

from config.mission_file import load_mission
from config.occupancy import distances_to_segments
from config.robot import LaserSettings
from config.simulation import Kidnap
from drivers.sim.office.generator import write_office
from drivers.sim.simulator import Simulator
from robot_app.control.cycle import CycleInput
from robot_app.session.preparing import Additions, build_controller, read_setup

FOUND_M, WRONG_M = 0.3, 1.0
HOLDS_S, LONGEST_S = 3.0, 100.0  # it must stay found for the first


def free_pose(world, simulator, rng):
    """Anywhere that the robot could have driven to, with room to stand among the true furniture."""
    west, south, east, north = world.plan.floor_map.bounds()
    while True:
        spot = rng.uniform(west, east), rng.uniform(south, north)
        things_m = [math.dist(spot, thing[1:]) for thing in simulator.world.things()]
        room_m = min(distances_to_segments(spot, simulator.world.stage.faces).min(), *things_m, 9)
        if world.plan.from_home.at(*spot) < math.inf and min(room_m - 0.15, world.plan.room_m(*spot)) > 0.4:
            return *spot, rng.uniform(-180, 180)


def trial(seed, options):
    """Odd seeds start in the wrong place, and even ones are carried off at work."""
    with tempfile.TemporaryDirectory() as folder:
        path = options.mission or write_office(Path(folder), seed)
        mission, simulation = load_mission(path, [f"realism={options.realism}", "people=1"])
    if options.laser:
        robot = mission.robot.model_copy(update={"laser": LaserSettings()})
        mission = mission.model_copy(update={"robot": robot})
    controller, rng = build_controller(read_setup(mission, seed, Additions())), np.random.default_rng(seed)
    to = free_pose(controller.world, Simulator(mission, simulation, seed), rng)
    kidnap = Kidnap(at=0 if seed % 2 else rng.uniform(4, 60), to=to)
    simulator = Simulator(mission, simulation.model_copy(update={"kidnaps": (kidnap,)}), seed)
    return *outcome_and_time(controller, simulator, mission.home), simulator.world.score()["collisions"]


def outcome_and_time(controller, simulator, before):
    outgoing, carried_s, found_s, was_lost = b"", math.inf, math.inf, False
    while True:
        senses = simulator.exchange(outgoing)
        output, now_s, true = controller.step(CycleInput(senses)), senses.time_s, simulator.world.true_pose
        outgoing, position = output.data, controller.world.position
        if math.dist(before[:2], true[:2]) > 0.2 or abs(math.remainder(before[2] - true[2], math.tau)) > 0.4:
            carried_s = now_s
        before, error_m = true, math.dist(true[:2], position.pose[:2])
        was_lost |= position.lost and now_s > carried_s + 0.3  # a check that was under way is no search
        if was_lost and not position.lost and error_m > WRONG_M:
            return "wrong", now_s - carried_s
        found_s = (
            min(found_s, now_s) if now_s > carried_s and not position.lost and error_m < FOUND_M else math.inf
        )
        if now_s > found_s + HOLDS_S:
            return "found", found_s - carried_s
        if output.ending or now_s > min(carried_s, LONGEST_S) + LONGEST_S:
            return "lost" if position.lost else "unnoticed", now_s - carried_s


def parse():
    parser = argparse.ArgumentParser()
    parser.add_argument("--laser", action="store_true")
    parser.add_argument("--realism", default=1)
    parser.add_argument("first_seed", nargs="?", type=int, default=71001)
    parser.add_argument("trials", nargs="?", type=int, default=100)
    parser.add_argument("mission", nargs="?")
    return parser.parse_args()


def main():
    options = parse()
    results = [
        trial(seed, options) for seed in range(options.first_seed, options.first_seed + options.trials)
    ]
    times_s = [seconds for outcome, seconds, _ in results if outcome == "found"]
    print(f"{len(results)} simulated trials; median time to be found {np.median(times_s):.1f} s")
    for limit_s in (15, 60, LONGEST_S):
        print(f"  found within {limit_s:g} s: {sum(seconds <= limit_s for seconds in times_s)}")
    for outcome in ("lost", "unnoticed", "wrong"):
        seeds = [options.first_seed + index for index, each in enumerate(results) if each[0] == outcome]
        print(f"  {outcome}: {len(seeds)} {seeds or ''}")
    print(f"  collisions: {sum(collisions for *_, collisions in results)}")


if __name__ == "__main__":
    main()
