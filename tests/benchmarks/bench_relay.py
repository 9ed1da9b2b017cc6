"""Missions through a relay that spoils pictures and sonar in other ways than `realism` does."""

import math
import tempfile
from collections import Counter, deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

import cv2
import numpy as np

from config.mission_file import load_mission
from drivers.jpeg import decode_jpeg, encode_jpeg
from drivers.sim.office.generator import write_office
from drivers.sim.simulator import Simulator
from robot_app.session.cores import usable_cores
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore

SEEDS = range(72001, 72011)
PIXELS_A_DEGREE = 3.1
COLUMNS = ("items", "delivered", "believed_delivered", "misplaced", "collisions", "completed")


class Relay:
    """It shifts each picture by up to 2 degrees and holds it back by 0.2 s, under a fresh time stamp.

    Of the pings, 15% are lost, 5% are the last sonar's, and 10% are half as long again.
    """

    def __init__(self, simulator, seed):
        self._simulator, self._random, self._held = simulator, Random(seed), deque(maxlen=2)
        shift_px = self._random.choice((-1, 1)) * self._random.uniform(1, 2) * PIXELS_A_DEGREE
        self._shift, self._last_m = np.array([(1, 0, 0), (0, 1, shift_px)]), None
        self._ping, simulator.world.ping = simulator.world.ping, self._spoilt_ping
        self.close = simulator.close

    def _spoilt_ping(self, *mount):
        before_m, range_m, luck = self._last_m, self._ping(*mount), self._random.random()
        self._last_m = range_m
        if luck < 0.2:
            return before_m if luck < 0.05 else None
        return min(1.5 * range_m, math.nextafter(5, 0)) if range_m and luck < 0.3 else range_m

    def exchange(self, outgoing):
        senses = self._simulator.exchange(outgoing)
        if senses.frame is None:
            return senses
        image = decode_jpeg(senses.frame.jpeg)
        self._held.append(
            cv2.warpAffine(image, self._shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        )
        return senses._replace(frame=senses.frame._replace(jpeg=encode_jpeg(self._held[0])))


def run(seed):
    with tempfile.TemporaryDirectory() as folder:
        mission, simulation = load_mission(write_office(Path(folder), seed), ["people=1"])
        simulator = Simulator(mission, simulation, seed)
        scorer, log = SimulatorScore(simulator.world), Path(folder, "run.mcap")
        report = Session(mission, seed, Additions()).run(Relay(simulator, seed), "sim", scorer, log, ())
    report |= {"items": len(report["items"]), "completed": report["outcome"] == "completed"}
    return Counter({key: report[key] for key in (*COLUMNS, "mission_seconds")})


def main():
    with ProcessPoolExecutor(usable_cores()) as pool:
        totals = sum(pool.map(run, SEEDS), Counter())
    print(f"{len(SEEDS)} simulated offices:", ", ".join(f"{key} {totals[key]}" for key in COLUMNS))
    print(f"mean time {totals['mission_seconds'] / len(SEEDS) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
