"""Explores generated offices at `realism: 1`, and compares each map with the simulator's building.

In the first few offices it then runs the mission twice in that building: on the new map, and on the plan.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from config.maps import read_map
from config.mission_file import load_mission
from config.occupancy import distances_to_segments
from config.robot import LaserSettings
from drivers.sim.office.generator import write_office
from drivers.sim.office.scale import MapScale
from drivers.sim.simulator import Simulator
from models.library import Library
from raps.sources import read_sources
from robot_app.control.controller import Controller
from robot_app.control.cycle import CycleInput, Setup
from robot_app.mapping.exploring import EXPLORE, without_map
from robot_app.mapping.writing import write_map
from robot_app.session.garbage import collect_rarely
from skills.grids.cells import CELL_M


def judge_map(occupancy, stage):
    """Reachable floor is within 0.35 m of where the robot can stand, and over 0.1 m from anything.

    `drawn_m` is from what is drawn solid to a true face, and `walls_m` from the true walls beside that floor
    to what is drawn. Each is the median and the 95th percentile, in the frame of home, with no alignment.
    """
    (solid, floor, origin), grid = occupancy, stage.grid
    reachable = ndimage.binary_dilation(
        stage.standable, iterations=round(0.35 / grid.cell_m), mask=stage.clearance_m > 0.1
    )
    spots = grid.centres(*np.nonzero(reachable))
    columns, rows = np.rint((spots - origin) / CELL_M).astype(int).T
    drawn = np.argwhere(solid)[:, ::-1] * CELL_M + origin
    off_m = distances_to_segments(drawn, np.vstack([stage.outlines, stage.faces])).min(axis=1)
    walls = np.reshape(
        [face for each in stage.solids if each.kind == "wall" for face in each.faces], (-1, 2, 2)
    )
    along = np.vstack(
        [np.linspace(*ends, 2 + int(np.linalg.norm(ends[1] - ends[0]) / CELL_M)) for ends in walls]
    )
    missed_m = KDTree(drawn).query(along[KDTree(spots).query(along)[0] < 0.16])[0]
    return {
        "area_m2": round(len(spots) * grid.cell_m**2),
        "floor": round(
            float(floor[rows.clip(0, len(floor) - 1), columns.clip(0, len(floor[0]) - 1)].mean()), 4
        ),
        "drawn_m": np.quantile(off_m, [0.5, 0.95]).round(2).tolist(),
        "walls_m": np.quantile(missed_m, [0.5, 0.95]).round(2).tolist(),
    }


def run(mission, world, simulation, seed):
    controller = Controller(Setup(mission, read_sources(), Library.shipped(), (), seed))
    simulator, output = Simulator(world, simulation, seed), None
    while not (output and output.ending):
        output = controller.step(CycleInput(simulator.exchange(output.data if output else b"")))
    score = simulator.world.score()
    result = {"outcome": output.reason or output.ending, "seconds": round(simulator.world.time_s)}
    return controller, simulator.world, result | {key: score[key] for key in ("collisions", "delivered")}


def measure(seed, has_laser, with_missions, folder):
    world, simulation = load_mission(write_office(folder, seed), ["realism=1"])
    robot = world.robot.model_copy(update={"laser": LaserSettings() if has_laser else None})
    world, started_s = world.model_copy(update={"robot": robot, "time_limit_s": 1500.0}), time.process_time()
    exploring = without_map(world, 40).model_copy(update={"task": EXPLORE})
    controller, truth, result = run(exploring, world, simulation, seed)
    occupancy, trajectory = controller.equipment.estimation.charting.finish()
    del result["delivered"]
    result |= judge_map(occupancy, truth.stage) | {"cpu_s": round(time.process_time() - started_s)}
    if with_missions:
        write_map(folder, occupancy, trajectory, "")
        # The plan is off scale, and the new map is not, so the zones are drawn where they really are.
        true = MapScale(world.home[:2], truth.conditions.map_scale_error).true_mission(world)
        mapped = true.model_copy(update={"floor_map": read_map(folder / "map.yaml")})
        for name, mission in (("on_new_map", mapped), ("on_plan", world)):
            result[name] = run(mission, world, simulation, seed)[2]
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sonar", action="store_true", help="with no laser")
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--offices", type=int, default=2)
    parser.add_argument("--missions", type=int, default=0, help="in how many of the offices")
    arguments = parser.parse_args()
    collect_rarely()
    cv2.setNumThreads(1)
    for index in range(arguments.offices):
        with tempfile.TemporaryDirectory() as folder:
            seed = arguments.first_seed + index
            result = measure(seed, not arguments.sonar, index < arguments.missions, Path(folder))
        print(json.dumps({"seed": seed} | result), flush=True)


if __name__ == "__main__":
    main()
