"""Missions and the doctor on a ROS 2 robot: in lock step, and once across real processes."""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from config.errors import InputError
from config.mission_file import load_mission
from config.robot import RobotSettings
from drivers.ros2 import messages
from drivers.sim.simulator import Simulator
from robot_app.cli.main import app
from robot_app.hardware.doctor import examine
from robot_app.hardware.examination import examine_robot
from robot_app.hardware.ros2_connection import add_laser
from robot_app.hardware.workbench import Workbench
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore
from tests.drivers.ros2.bus import Bus, setting
from tests.drivers.ros2.loopback import stay_on_loopback
from tests.drivers.sim.rooms import room
from tests.robot_app.hardware.processes import started
from tests.robot_app.hardware.scenes import ONE_CAN, write_room

IMAGES = "/camera/image_raw/compressed"
WITHOUT_THE_EXTRA = (
    "import sys; sys.modules['cyclonedds'] = None; from robot_app.cli.main import main; main()"
)


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    stay_on_loopback(monkeypatch)


def without_the_extra(*arguments):
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3])


def cycles_of(source, mission, world, log):
    return Session(mission, 1, Additions()).cycles(source, "ros2", SimulatorScore(world), log, ())


def drive_until_quick(cycles):
    assert any(output.telemetry.command[0] > 0.25 for output in cycles)


def test_silence_on_any_input_stops_the_robot_until_it_is_back(tmp_path):
    bus = Bus(*load_mission(write_room(tmp_path, "task: (go-to 13 1)\n", length_mm=14_000)))
    cycles = cycles_of(*bus.connect(), bus.world, tmp_path / "run.mcap")
    frozen = setting(header=messages.header(1.0, "odom"))
    for topic, edit, patience_s in (
        ("/odom", lambda _: None, 0.5),
        ("/odom", frozen, 0.6),
        ("/scan", lambda _: None, 0.6),
        ("/scan", setting(ranges=np.full(360, math.nan, np.float32)), 0.6),
        (IMAGES, setting(data=np.zeros(9, np.uint8)), 1.2),
        ("/battery_state", lambda _: None, 3.4),
    ):
        drive_until_quick(cycles)
        bus.edits[topic] = edit
        sent = [next(cycles).data for _ in range(round(10 * patience_s) + 5)]
        assert set(sent[-6:]) == {messages.STOP}, topic
        bus.edits.clear()
    drive_until_quick(cycles)
    cycles.close()


def pioneer_with_a_laser_topic(mission, simulation):
    """The bus lends its clock and its laser's topic, which carries what the Pioneer's laser sees."""
    mission_with_laser = mission.model_copy(update={"robot": RobotSettings(laser={"at": (0.1, 0, 180)})})
    simulator, bus = Simulator(mission_with_laser, simulation, seed=1), Bus(mission_with_laser)

    def scan(message):
        message.header = messages.header(bus.time(), message.header.frame_id)
        message.ranges = simulator.world.scan(np.radians(np.arange(-180.0, 180))).astype(np.float32)
        return message

    bus.edits["/scan"], exchange = scan, simulator.exchange
    simulator.exchange = lambda outgoing: (exchange(outgoing), bus.sleep(0.1))[0]
    with bus.joined():
        return *add_laser(mission, "scan", lambda: simulator), simulator.world, bus


def test_a_pioneer_steers_by_a_laser_topic_and_stands_when_that_falls_silent(tmp_path):
    source, mission, world, bus = pioneer_with_a_laser_topic(
        *load_mission(write_room(tmp_path, "task: (go-to 3 2)"))
    )
    assert (mission.robot.laser.at, mission.missing_parts) == ((0.1, 0, 180), [])
    cycles = cycles_of(source, mission, world, tmp_path / "run.mcap")
    drive_until_quick(cycles)
    bus.is_cut = True
    telemetry = [next(cycles) for _ in range(6)][-1].telemetry
    assert (telemetry.command, telemetry.held_by) == ((0, 0), "laser-silent")
    assert math.dist(telemetry.pose[:2], world.true_pose[:2]) < 0.03
    cycles.close()


def test_the_doctor_checks_a_pioneers_laser_topic(tmp_path):
    source, mission, *_ = pioneer_with_a_laser_topic(*load_mission(write_room(tmp_path, "")))
    bench = Workbench(source, mission.robot, "robot", uses_head=False, has_ros2_laser=True)
    [laser] = [each for each in examine(bench, has_camera=False) if each.part == "laser"]
    assert laser.verdict == "ok" and "360 beams" in laser.detail and "[0.1, 0, 180]" in laser.detail


def complaints(bus, may_move=True):
    with bus.joined():
        findings = list(examine_robot(None, "ros2", None, None, None, may_move=may_move))
    return {each.part: f"{each.detail}: {each.remedy}" for each in findings if each.verdict == "FAIL"}


def test_the_doctor_passes_the_served_robot_and_publishes_only_if_it_may_move():
    bus = Bus(room())
    commands = bus.robot_node.subscribe("/cmd_vel", messages.TWIST)
    assert (complaints(bus, may_move=False), commands.take()) == ({}, [])
    assert (complaints(bus), commands.take()) == ({}, [messages.STOP])
    assert bus.world.true_pose == pytest.approx(room().home, abs=0.07)


def test_the_doctor_names_each_missing_part():
    assert set(complaints(Bus(room(), hidden=["/scan", "/cmd_vel", "/camera/camera_info"]))) == {
        "laser",
        "commands",
        "camera",
    }


def test_the_doctor_finds_a_mirrored_laser_and_a_robot_that_never_times_out():
    bus = Bus(room(), edits={"/scan": lambda scan: setting(ranges=scan.ranges[::-1].copy())(scan)})
    bus.robot.command_timeout_s = math.inf
    found = complaints(bus)
    assert set(found) == {"scan", "timeout"} and "mirrored" in found["scan"]
    start = bus.world.true_pose
    bus.sleep(1)
    assert bus.world.true_pose == pytest.approx(start, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("doctor --robot ros2:my-robot", "no ROS 2 name"),
        ("doctor --robot ros2 --baud 9600", "--baud goes with a serial port"),
        ("doctor --robot ros2 --laser /scan", "ros2:/scan"),
        ("doctor --robot sim --laser ros2:/scan", "not the simulator"),
        ("sim serve --ros2 --pty", "--pty is for a Pioneer"),
        ("sim serve --namespace tb", "goes with --ros2"),
    ],
)
def test_options_that_cannot_work_are_refused(arguments, words):
    error = CliRunner().invoke(app, arguments.split()).exception
    assert isinstance(error, InputError) and words in str(error)


def test_a_missing_extra_is_named_with_its_command():
    result = without_the_extra("doctor", "--robot", "ros2")
    assert result.returncode == 2 and 'pip install "cyclonedds' in result.stderr


def test_a_survey_on_the_served_robot_finds_the_can_and_replays_without_the_extra(tmp_path):
    mission = write_room(tmp_path, f"{ONE_CAN}task: (survey)\n")
    bus = Bus(*load_mission(mission), namespace="/tb")
    source, mission = bus.connect(robot="ros2:tb")
    session = Session(mission, 1, Additions())
    report = session.run(source, "ros2:tb", SimulatorScore(bus.world), tmp_path / "run.mcap", ())
    [found] = report["uncollected"]
    assert (report["outcome"], report["collisions"], found["type"]) == ("completed", 0, "pepsican")
    assert math.dist(found["at"], (1.9, 1.0)) < 0.1
    assert without_the_extra("replay", tmp_path / "run.mcap").stdout.startswith("Identical")


def test_the_commands_find_each_other_across_processes(tmp_path):
    mission = write_room(tmp_path, "task: (go-to 1.5 1)\ntime_limit: 100\n")
    truth, report = tmp_path / "truth.json", tmp_path / "run.json"
    with started("sim", "serve", mission, "--ros2", "--namespace", "tb", "--report", truth) as server:
        robot = server.stdout.readline().split()[1]
        files = ("--log", tmp_path / "run.mcap", "--report", report)
        with started("run", mission, "--robot", robot, *files) as controller:
            output = controller.communicate(timeout=400)
        server.terminate()
        assert (server.wait(60), controller.returncode) == (0, 0), output
    assert json.loads(truth.read_text())["end_position"] == pytest.approx([1.5, 1], abs=0.25)
