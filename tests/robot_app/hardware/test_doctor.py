import math
from itertools import chain

import pytest
from typer.testing import CliRunner

from config.errors import InputError
from config.robot import RobotSettings
from config.simulation import Simulation
from drivers.p2os.commands import Command
from drivers.sim.firmware.variant import Variant
from drivers.sim.serving.line import LineNoise
from drivers.sim.simulator import Simulator
from drivers.source import Senses
from robot_app.cli.main import app
from robot_app.hardware.doctor import examine
from robot_app.hardware.exercise import exercise
from robot_app.hardware.options import choose_robot
from robot_app.hardware.turning import check_turning
from robot_app.hardware.workbench import Workbench
from tests.drivers.live.served import ServedRobot
from tests.drivers.rig import Rig
from tests.drivers.sim.rooms import room
from tests.robot_app.hardware.scenes import NoisySource, write_room


class Patient(Rig):
    def exchange(self, outgoing):
        self.firmware.receive(self.uplink(outgoing))
        data = self.idle(0.1)
        return Senses(self.now_s, self.downlink(data), None)


def complaints(source, check=examine, has_camera=False, settings=None):
    bench = Workbench(source, settings or RobotSettings(), "robot", uses_head=check is not examine)
    findings = check(bench, has_camera)
    return {each.part: each for each in findings if each.verdict != "ok" and each.detail != "not checked"}


def test_it_takes_arias_options_checks_every_sonar_and_moves_nothing():
    with ServedRobot() as robot:
        arguments = ["doctor", "-remoteHost", "127.0.0.1", "-remoteRobotTcpPort", robot.address.split(":")[2]]
        result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0 and result.output.count("ok   sonar") == 16
    assert not any(
        value for kind, value in robot.commands if kind in (Command.VEL, Command.RVEL, Command.TTY2)
    )
    assert {value for kind, value in robot.commands if kind == Command.GRIPPER} <= {15}


def test_asked_to_move_it_passes_the_simulated_robot_and_fails_a_flat_battery(tmp_path):
    mission = write_room(tmp_path, "simulation: {battery_volts: 11}\n")
    result = CliRunner().invoke(app, ["doctor", str(mission), "--robot", "sim", "--move"])
    assert result.exit_code == 1 and result.output.count("FAIL") == 1 and "charge it" in result.output
    assert all(f"ok   {part}" in result.output for part in ("camera", "paddles", "lift", "head", "wheels"))


@pytest.mark.parametrize(
    ("owner", "name", "value", "part", "remedy"),
    [
        ("firmware", "emergency_button", True, "motors", "red button"),
        ("firmware", "rear_bumpers", 1, "motors", "bumper panels"),
        ("body", "range_m", 0.1, "sonar 7", "gain"),
    ],
)
def test_a_fault_comes_with_its_remedy(owner, name, value, part, remedy):
    patient = Patient()
    setattr(getattr(patient, owner), name, value)
    finding = complaints(patient)[part]
    assert finding.verdict == "FAIL" and remedy in finding.remedy


def test_missing_parts_are_named():
    patient = Patient(variant=Variant(has_rear_sonar=False, gripper_wiring=None, answers_config=False))
    verdicts = {part: each.verdict for part, each in complaints(patient, has_camera=True).items()}
    assert verdicts == {"subtype": "note", "rear sonar": "note", "gripper": "FAIL", "camera": "FAIL"}


def test_a_laser_a_fixed_camera_and_no_gripper_are_reported_and_fail_nothing(tmp_path):
    (tmp_path / "robot.yaml").write_text("laser: {at: [0.02, 0, 0]}\ncamera: {head: canon}\ngripper: none\n")
    mission = write_room(tmp_path, "robot: robot.yaml\n")
    result = CliRunner().invoke(app, ["doctor", str(mission), "--robot", "sim", "--move"])
    assert result.exit_code == 0 and "paddles" not in result.output
    lines = ("ok   laser", "ok   scan", "note gripper", "canon, used as fixed")
    assert [each for each in lines if each not in result.output] == []


def test_a_laser_that_the_link_does_not_carry_is_named():
    finding = complaints(Patient(), settings=RobotSettings(laser={}))["laser"]
    assert finding.verdict == "FAIL" and "--laser ros2:TOPIC" in finding.remedy


def test_a_head_that_does_not_obey_is_named():
    simulator = Simulator(room(), Simulation(), 1, Variant(has_head=False))
    [finding] = complaints(simulator, exercise, has_camera=True).values()
    assert "does not obey" in finding.detail and "head: fixed" in finding.remedy


def test_the_turn_ends_by_itself_if_the_link_is_cut_and_is_short_if_the_encoders_are_dead():
    cut, numb = Patient(), Patient()
    cut.downlink = lambda data: data if cut.body.pose.heading_rad < math.radians(3) else b""
    cut.uplink = cut.downlink
    numb.body.wheel_travel_m = lambda: (0.0, 0.0)
    for patient, most_deg in ((cut, 10), (numb, 35)):
        assert complaints(patient, lambda bench, _: check_turning(bench))["wheels"].verdict == "FAIL"
        patient.idle(3)
        assert 0 < math.degrees(patient.body.pose.heading_rad) < most_deg


def test_a_noisy_link_is_noticed():
    assert "cable" in complaints(NoisySource(Patient(), LineNoise(0.01, seed=1)))["link"].remedy


def test_jammed_parts_fail_their_exercise():
    patient = Patient()
    advance = patient.body.advance
    patient.body.advance = lambda *_: advance(0, 0, 0, 0)
    assert set(complaints(patient, lambda *given: chain(examine(*given), exercise(*given)))) == {
        "paddles",
        "lift",
        "wheels",
    }


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ((None, None, None, None), "sim"),
        (("sim", "/dev/ttyS0", None, None), "/dev/ttyS0"),
        ((None, None, "::1", None), "tcp://[::1]"),
        ((None, None, None, 8102), "tcp://localhost:8102"),
    ],
)
def test_arias_options_name_a_robot(options, address):
    assert choose_robot(*options) == address


def test_two_robots_are_refused():
    with pytest.raises(InputError, match="name one robot"):
        choose_robot("/dev/ttyS0", None, "pioneer", None)


def test_a_real_robot_is_checked_before_it_has_a_map(cli, tmp_path):
    (tmp_path / "start.yaml").write_text("robot: robot.yaml\n")
    (tmp_path / "robot.yaml").write_text("gripper: none\n")
    status, output = cli(f"doctor {tmp_path}/start.yaml --robot {tmp_path}/no-port")
    assert (status, output.startswith(f"{tmp_path}/no-port: ")) == (2, True), output
