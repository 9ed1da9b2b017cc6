import math
import re

import pytest

from config.errors import InputError
from config.footprint import Footprint
from config.mission_file import SHIPPED
from config.reading.robot_file import read_robot
from config.robot import SUBTYPE_UNITS, RobotSettings

PARAMS = """; Robot parameter file
Section General settings
Subclass Box            ; specific type of robot
RobotWidth 400
RobotLength 500
RobotLengthFront 0
MaxVelocity 300
TransAccel 0
Section Conversion factors
AngleConvFactor 0.00153
DistConvFactor 0.5
RangeConvFactor 2
Section Sonar parameters
SonarNum 2
SonarUnit 0 100 50 10 1 2 0 0
SonarUnit 1 100 -50 -10
LaserPort COM3
MaxLatVelocity 100
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="røbot.p"):
        (tmp_path / name).write_bytes(text.encode())
        return read_robot(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text", ["", "# nothing yet\n", "---\n", "motion:\nlink:\n  delay_s:\naria_params:\n"]
)
def test_an_empty_file_or_section_gives_the_defaults(read, text):
    assert read(text, "mine.yaml") == RobotSettings()


def test_the_shipped_file_states_the_defaults():
    assert read_robot(SHIPPED / "pioneer2dx.yaml") == RobotSettings()


@pytest.mark.parametrize("subtype", ["p2dx", "p3dx-sh"])
def test_arias_own_files_agree_with_the_built_in_parameters(shared, subtype):
    """Except for ARIA's rounded angle factor, by which 90 degrees would read 89.77."""
    robot = read_robot(shared / "pioneer" / "files" / f"{subtype}.p")
    assert robot == RobotSettings(subtype=subtype, units=SUBTYPE_UNITS[subtype])


def test_a_parameter_file_gives_units_body_limits_and_sonar(read):
    robot = read(PARAMS)
    assert (robot.subtype, robot.units.distance_mm, robot.units.angle_rad) == ("box", 0.5, math.tau / 4096)
    assert (robot.body.width_m, robot.body.front_m, robot.body.rear_m) == (0.4, 0.25, 0.25)
    assert (robot.motion.max_speed_m_s, robot.motion.acceleration_m_s2) == (0.3, 0.5)
    assert robot.sonar_ring == ((0.1, 0.05, 10), (0.1, -0.05, -10))


def test_files_as_people_save_them_give_the_clean_result(read):
    untidy = (
        "\ufeff"
        + PARAMS.replace("0.5", '"0.5"').replace("MaxV", "maxv").replace("\n", " \t\r\n\r\n")
        + "; né"
    )
    assert read(untidy) == read(PARAMS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "0,5", ":11: DistConvFactor needs a number, not '0,5'; use a decimal point"),
        ("0.5", "nan", ":11: DistConvFactor needs a number"),
        ("0.5", "0", ":11: DistConvFactor is out of range"),
        ("Width 400", "Width 0.4", ":4: RobotWidth is out of range"),
        ("Length 500", "Length 0.5", ":5: RobotLength is out of range"),
        ("Velocity 300", "Velocity 0.3", ":7: MaxVelocity is out of range"),
        ("100 -50", "9000 -50", ":16: SonarUnit 1 is out of range"),
        (
            "DistConvFactor",
            "DistConvFacter",
            ":11: unknown key 'DistConvFacter'; did you mean 'DistConvFactor'",
        ),
        ("RobotWidth 400", "RobotWidth=400", ":4: unknown key"),
        ("RobotWidth", "RobotWidht", ":4: unknown key 'RobotWidht'; did you mean 'RobotWidth'"),
        ("MaxVelocity", "\u200bMaxVelocity", ":7: unknown key"),
        ("MaxVelocity", "\x1b[32mMaxVelocity\x1b[0m", ":7: it holds a terminal's colour code"),
        ("Velocity 300", "Velocity", ":7: MaxVelocity needs a number"),
        ("RangeConvFactor 2\n", "", ": RangeConvFactor is missing"),
        ("LaserPort COM3", "DistConvFactor 1", ":17: DistConvFactor has another value on line 11"),
        ("LaserPort COM3", "Subclass p2dx", ":17: Subclass has another value on line 3"),
        ("SonarNum 2", "SonarNum 3", ":14: there are 3 sonars, but no SonarUnit 2"),
        ("SonarNum 2", "SonarNum 0", ":14: SonarNum is 0, and there is no LaserX"),
        ("SonarNum 2", "SonarNum 33", ":14: SonarNum must be from 0 to 32"),
        ("SonarNum 2", "SonarNum 0\nLaserX 9000", ":15: LaserX is out of range"),
        (PARAMS, "a shopping list", ": not an ARIA parameter file"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match=re.escape(f"røbot.p{message}")):
        read(PARAMS.replace(old, new))


def test_yaml_overrides_its_parameter_file_and_the_result_needs_neither(read):
    read(PARAMS)
    robot = read("aria_params: røbot.p\nbody: {width_m: 0.45}\ngripper: {tip_m: 0.4}\nlink:\n", "mine.yaml")
    assert (robot.body.width_m, robot.body.front_m, robot.camera.lens_forward_m) == (0.45, 0.25, 0.2)
    assert RobotSettings.model_validate_json(robot.model_dump_json()) == robot


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aria_params: gone.p", "aria_params: there is no file"),
        ("aria_param: x.p", "did you mean 'aria_params'"),
        ("laser: {at: [20, 0, 0]}", "if that is millimetres, write 0.02"),
        ("laser: sick", "with the keys at, reach_m"),
        ("camera: {fixed_tilt_deg: -20}", "add `head: fixed`"),
        ("camera: {lens_height_m: 220}", "if that is millimetres, write 0.22"),
        ("camera: {lens_forward_m: 0.1}", "follows from gripper.tip_m"),
        ("gripper: {tip_m: 0.2}", "must grow in that order"),
        ("motion:\n  max_speed_m_s:", "2: motion.max_speed_m_s: has no value; .* the default of 0.5"),
        ("motion:\n  max_speed_m_s:\xa00.2", "2: not valid YAML: it has a no-break space"),
        ("motion: {max_speed_m_s: ''}", "has no value"),
        ("motion:\nmax_speed_m_s: 0.2", "it belongs under `motion:`"),
        ("sonar_ring: [[-157, 136, 90]]", "if that is millimetres, write -0.157"),
    ],
)
def test_unusable_settings_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "mine.yaml")


def test_a_robot_without_sonar_gets_its_first_laser_and_one_with_sonar_gets_none(read):
    lasers = (
        "LaserX 690\nLaserY -10\nLaserTh 180\nSection Laser 2 parameters\nLaserX 0\nLaserY 0\nLaserTh 0\n"
    )
    sonarless = read(PARAMS.replace("SonarNum 2", "SonarNum 0") + lasers)
    assert (sonarless.sonar_ring, sonarless.laser.at) == ((), (0.69, -0.01, 180))
    assert read(PARAMS + lasers).laser is None


def test_the_last_socket_of_an_array_may_be_left_out(read):
    units = "".join(f"SonarUnit {number} 100 0 0\n" for number in range(2, 7))
    assert len(read(PARAMS.replace("SonarNum 2", "SonarNum 8") + units).sonar_ring) == 7


@pytest.mark.parametrize(
    ("head", "is_fixed"), [("Sony EVI-D30", False), ("fixed", True), ("Canon VC-C4", True)]
)
def test_any_head_but_a_sony_is_fixed(read, head, is_fixed):
    assert read(f"camera: {{head: {head}}}", "robot.yaml").camera.is_fixed == is_fixed


def test_a_misspelt_head_is_not_taken_for_another_make(read):
    with pytest.raises(InputError, match=r"robot\.yaml:1.*did you mean 'sony'"):
        read("camera: {head: sonny}", "robot.yaml")


def test_without_a_gripper_nothing_sticks_out_of_the_body(read):
    robot = read("gripper: none\nbody: {front_m: 0.1, rear_m: 0.1, width_m: 0.2}", "robot.yaml")
    assert Footprint(robot).radius_m == pytest.approx(math.hypot(0.1, 0.1))
    assert RobotSettings.model_validate_json(robot.model_dump_json()) == robot


@pytest.mark.parametrize("word", ["none", "None", "no", "false", "null", "~"])
def test_a_part_that_is_not_fitted_may_be_spelt_in_any_usual_way(tmp_path, word):
    (tmp_path / "robot.yaml").write_text(f"gripper: {word}\nlaser: {word}\n")
    robot = read_robot(tmp_path / "robot.yaml")
    assert (robot.gripper.fitted, robot.laser) == (False, None)
