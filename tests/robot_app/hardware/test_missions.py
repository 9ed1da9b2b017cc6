"""The real controller, across real operating-system boundaries."""

import json
import math
import signal

from config.mission_file import load_mission
from config.robot import RobotSettings
from drivers.p2os.commands import Command
from drivers.sim.firmware.server import Firmware
from drivers.sim.firmware.variant import Variant
from drivers.sim.serving.line import LineNoise
from drivers.sim.simulator import Simulator
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore
from tests.drivers.live.served import ServedRobot, wait_for
from tests.robot_app.hardware.processes import collect_one_over_a_link, cruising
from tests.robot_app.hardware.scenes import NoisySource, write_room


def test_an_item_is_collected_over_a_slow_radio_and_the_log_replays_identically(cli, tmp_path):
    report, truth = collect_one_over_a_link(tmp_path, "--port", 0, "--baud", 9600, "--delay", 0.1)
    assert (report["outcome"], truth["delivered"], truth["collisions"]) == ("completed", 1, 0), report
    assert cli(f"replay {tmp_path}/run.mcap --report {tmp_path}/replay.json")[0] == 0
    replayed = json.loads((tmp_path / "replay.json").read_text())
    assert replayed["identical"] and replayed["cycles"] == report["cycles"]


def simulate(folder, mission_path, wrap):
    mission, simulation = load_mission(mission_path)
    simulator = Simulator(mission, simulation, seed=1)
    session = Session(mission, 1, Additions((), (), None))
    return session.run(wrap(simulator), "sim", SimulatorScore(simulator.world), folder / "run.mcap", ())


def test_a_mission_finishes_with_one_per_cent_of_bytes_damaged(tmp_path):
    report = simulate(
        tmp_path, write_room(tmp_path), lambda source: NoisySource(source, LineNoise(0.01, seed=1))
    )
    assert (report["outcome"], report["delivered"], report["collisions"]) == ("completed", 1, 0)


def test_a_mission_finishes_though_the_robot_is_reset_while_it_drives(tmp_path):
    resets = []

    def resetting(simulator):
        exchange = simulator.exchange

        def reset_once(outgoing):
            if not resets and math.dist(simulator.world.true_pose[:2], (0.8, 1.0)) > 0.3:
                resets.append(simulator.firmware.reset())
            return exchange(outgoing)

        simulator.exchange = reset_once
        return simulator

    report = simulate(tmp_path, write_room(tmp_path), resetting)
    assert resets and (report["outcome"], report["delivered"], report["collisions"]) == ("completed", 1, 0)


def test_a_3dx_with_no_rear_sonar_and_a_general_io_gripper_finishes_a_mission(tmp_path):
    def refit(simulator):
        variant = Variant("p3dx", has_rear_sonar=False, gripper_wiring="general-io-first-byte")
        simulator.firmware = Firmware(simulator.world, RobotSettings(), variant)
        return simulator

    report = simulate(tmp_path, write_room(tmp_path), refit)
    assert (report["outcome"], report["delivered"], report["collisions"]) == ("completed", 1, 0), report


def test_heading_drift_that_the_robot_does_not_report_is_corrected(tmp_path):
    """An owner saw 30 cm of sideways drift in 5 m."""
    mission = write_room(
        tmp_path, "task: (go-to 5.8 1.0)\nsimulation: {odometry_drift: 1.4}\n", length_mm=7000
    )
    report = simulate(tmp_path, mission, lambda simulator: simulator)
    assert report["outcome"] == "completed" and abs(report["end_position"][1] - 1.0) < 0.1


def open_floor():
    robot = ServedRobot()
    robot.body.range_m = None
    return robot


def outcome(folder):
    return json.loads((folder / "run.json").read_text())["outcome"]


def test_a_run_outlives_a_hang_and_a_lost_link_and_stops_at_sigterm(tmp_path):
    with open_floor() as robot, cruising(tmp_path, robot.address) as process:
        robot.await_motion()
        (tmp_path / "hang").touch()
        wait_for(lambda: (Command.STOP, None) in robot.since_last_drive() and not robot.body.speed_m_s)
        (tmp_path / "hang").unlink()
        robot.await_motion()
        robot.hang_ups = 75
        robot.reset()
        robot.await_rest()
        robot.await_motion()
        process.terminate()
        assert process.wait(60) == 1
        wait_for(lambda: not robot.is_open)
    assert (Command.E_STOP, None) in robot.since_last_drive() and outcome(tmp_path) == "stopped"


def test_ctrl_c_stops_the_robot(tmp_path):
    with open_floor() as robot, cruising(tmp_path, robot.address) as process:
        robot.await_motion()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        wait_for(lambda: not robot.is_open)
    assert (Command.E_STOP, None) in robot.since_last_drive() and outcome(tmp_path) == "stopped"


def test_a_skill_that_raises_stops_the_robot(tmp_path):
    with open_floor() as robot, cruising(tmp_path, robot.address) as process:
        robot.await_motion()
        (tmp_path / "raise").touch()
        assert process.wait(60) == 1
        wait_for(lambda: not robot.is_open)
    assert (Command.VEL, 0) in robot.since_last_drive()
    assert "skill-error" in (tmp_path / "run.json").read_text()


def test_a_robot_without_a_camera_is_refused_before_its_motors_are_enabled(cli, tmp_path):
    with ServedRobot(variant=Variant("p3dx")) as robot:
        status, output = cli(f"run {write_room(tmp_path)} --robot {robot.address} --log {tmp_path}/run.mcap")
        assert (status, "needs --camera" in output) == (2, True)
    assert (Command.ENABLE, 1) not in robot.commands and not (tmp_path / "run.mcap").exists()
