"""ROS 2: costs, how soon the robot is told to stop, and surveys. All traffic stays on loopback.

`python -m tests.benchmarks.bench_ros2 [costs] [stops] [surveys] [live-survey]`; the last takes real time.
"""

import json
import math
import os
import signal
import sys
import tempfile
import time
import timeit
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from config.mission_file import SHIPPED_MISSION, load_mission
from drivers.base import Commands
from drivers.ros2 import messages
from drivers.ros2.images import Lens, Rectifier, read_image
from drivers.ros2.node import Node
from drivers.source import Senses
from robot_app.control.bases import choose_base
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore
from tests.drivers.ros2.bus import Bus, overhear
from tests.drivers.ros2.loopback import DISCOVERY, stay_on_loopback
from tests.drivers.sim.rooms import room
from tests.robot_app.hardware.processes import cruising, started
from tests.robot_app.hardware.scenes import write_room

SEEDS = range(201, 211)
SAME_ITEM_M = 0.3


def best_ms(work):
    return 1e3 * min(timeit.repeat(work, timer=time.process_time, number=20, repeat=3)) / 20


def costs():
    bus = Bus(room())
    base = choose_base(bus.connect()[1])
    odometry, scan = overhear(bus, "/odom", messages.ODOMETRY), overhear(bus, "/scan", messages.SCAN)
    for beams in (360, 3600):
        scan.ranges = np.resize(scan.ranges, beams)
        senses = Senses(
            0.1, b"", None, (("odometry", messages.encode(odometry)), ("scan", messages.encode(scan)))
        )
        cycle_ms = best_ms(lambda: (base.observe(senses), base.command(Commands(0.3))))  # noqa: B023
        print(f"the base, with {beams} beams: {cycle_ms:.2f} ms a cycle")
    for width, height in ((160, 120), (640, 480), (1920, 1080)):
        image = cv2.resize(bus.world.photograph(), (width, height))
        matrix = np.array([width, 0, width / 2, 0, width, height / 2, 0, 0, 1])
        info = SimpleNamespace(width=0, height=0, k=matrix, d=np.array([-0.1, 0]), distortion_model="")
        rectify = Rectifier(Lens(info, image.shape, is_rectified=False), np.eye(3))
        for message in (
            messages.make(messages.IMAGE, None, height, width, "rgb8", 0, 3 * width, image.ravel()),
            messages.make(messages.COMPRESSED_IMAGE, None, "jpeg", cv2.imencode(".jpg", image)[1]),
        ):
            frame_ms = best_ms(lambda: rectify(read_image(message)))  # noqa: B023
            print(f"{width}x{height} {message.__msgtype__}: {frame_ms:.1f} ms a frame")


@contextmanager
def served(mission, *options):
    with started("sim", "serve", mission, "--ros2", *options) as server:
        assert server.stdout.readline(), server.stderr.read()
        yield
        server.terminate()
        server.wait()


def stops():
    provocations = {
        "Ctrl-C": lambda process, folder: process.send_signal(signal.SIGINT),
        "a skill raises": lambda process, folder: (folder / "raise").touch(),
        "a skill hangs": lambda process, folder: (folder / "hang").touch(),
        "it is suspended": lambda process, folder: process.send_signal(signal.SIGSTOP),
        "it is killed": lambda process, folder: process.kill(),
    }
    with closing(Node(DISCOVERY)) as node:
        commands = node.subscribe("/cmd_vel", messages.TWIST)

        def await_speed(is_wanted):
            deadline_s = time.monotonic() + 60
            while not any(
                is_wanted(messages.decode(each, messages.TWIST).linear.x) for each in commands.take()
            ):
                assert time.monotonic() < deadline_s
                time.sleep(0.002)

        for name, provoke in provocations.items():
            with (
                tempfile.TemporaryDirectory() as folder,
                served(write_room(Path(folder), "", length_mm=20_000)),
                cruising(Path(folder), "ros2") as process,
            ):
                await_speed(lambda speed_m_s: speed_m_s > 0.19)
                provoked_s = time.monotonic()
                provoke(process, Path(folder))
                await_speed(lambda speed_m_s: speed_m_s == 0)
                print(f"stop after {name + ':':20}{time.monotonic() - provoked_s:5.2f} s")


def tally(name, report, truth):
    """An item is found if the list has its type near where it truly lies."""
    listed, items = report["uncollected"], truth["items"]
    found = sum(
        any(
            each["type"] == item["type"] and math.dist(each["at"], item["end"]) < SAME_ITEM_M
            for each in listed
        )
        for item in items
    )
    print(
        f"{name}: {report['outcome']} in {report['mission_seconds']:.0f} s, found {found} of {len(items)}, "
        f"listed {len(listed)}, collisions {truth['collisions']}, touches {truth['touches']}",
        flush=True,
    )
    return found, len(items)


def survey_in_lock_step(mission, simulation, seed, name):
    bus = Bus(mission, simulation, seed)
    source, mission = bus.connect()
    with tempfile.TemporaryDirectory() as folder:
        session = Session(mission, seed, Additions())
        report = session.run(source, "ros2", SimulatorScore(bus.world), Path(folder, "run.mcap"), ())
    return tally(name, report, report)


def surveys():
    for realism in (0, 1):
        mission, simulation = load_mission(None, [f"realism={realism}"], "(survey)")
        counts = [survey_in_lock_step(mission, simulation, seed, f"seed {seed}") for seed in SEEDS]
        print("realism {}: found {} of {}".format(realism, *np.sum(counts, axis=0)))


def live_survey():
    seed = int(os.environ.get("SEED", SEEDS[0]))
    with tempfile.TemporaryDirectory() as folder:
        truth, report, log = (Path(folder, name) for name in ("truth.json", "run.json", "run.mcap"))
        with (
            served(SHIPPED_MISSION, "--set", "realism=0", "--seed", seed, "--report", truth),
            started("run", "--robot", "ros2", "--task", "(survey)", "--log", log, "--report", report) as run,
        ):
            run.communicate()
        tally(f"seed {seed}, over DDS", *(json.loads(each.read_text()) for each in (report, truth)))
        with started("replay", log) as replay:
            print(replay.communicate()[0].strip())


if __name__ == "__main__":
    stay_on_loopback(pytest.MonkeyPatch())
    for part in sys.argv[1:] or ("costs", "stops", "surveys"):
        {"costs": costs, "stops": stops, "surveys": surveys, "live-survey": live_survey}[part]()
