import pytest

from config.robot import RobotSettings
from models.recogniser import Recogniser
from robot_app.hardware.calibration import guided_calibration
from robot_app.hardware.capture import fit_library, guided_capture
from robot_app.hardware.spotting import find_change
from robot_app.hardware.workbench import Workbench
from tests.robot_app.hardware.scenes import AttendedRobot


def bench(robot):
    return Workbench(robot, RobotSettings(), "robot", uses_head=True)


def test_calibration_finds_the_lens_height_and_tilt_offset(tmp_path):
    robot = AttendedRobot(tmp_path, RobotSettings(camera={"lens_height_m": 0.3, "tilt_offset_deg": -3}))
    fit = guided_calibration(bench(robot), robot.ask)
    assert fit.is_trusted
    assert fit.lens_height_m == pytest.approx(0.3, abs=0.015)
    assert fit.tilt_offset_deg == pytest.approx(-3, abs=0.6)


def test_noise_and_a_slight_shift_are_not_taken_for_an_object(tmp_path):
    robot = AttendedRobot(tmp_path, RobotSettings())
    robot.ask("Stand the pepsican, its centre 0.8 m away")
    at_work = bench(robot)
    before, after = (at_work.photograph(0.0, tilt_rad)[0] for tilt_rad in (-0.2, -0.203))
    assert find_change(before, after) is None


def test_a_fixed_camera_is_calibrated_at_the_distances_that_it_shows(tmp_path):
    camera = {"head": "fixed", "fixed_tilt_deg": 0}
    robot = AttendedRobot(tmp_path, RobotSettings(camera=camera | {"lens_height_m": 0.2}))
    fit = guided_calibration(
        Workbench(robot, RobotSettings(camera=camera), "robot", uses_head=True), robot.ask
    )
    assert fit.is_trusted and fit.distances_m == [0.7, 1.2, 2.0]
    assert fit.lens_height_m == pytest.approx(0.2, abs=0.02)


def test_capture_moves_an_object_out_to_where_a_fixed_camera_shows_it(tmp_path):
    settings = RobotSettings(camera={"head": "fixed", "fixed_tilt_deg": 0, "lens_height_m": 0.3})
    robot = AttendedRobot(tmp_path, settings)
    views, _ = guided_capture(Workbench(robot, settings, "robot", uses_head=True), ["pepsican"], robot.ask)
    assert len(views) == 5 and "0.8 m" in robot.instructions[1]


def test_calibration_distrusts_a_misplaced_can(tmp_path):
    robot = AttendedRobot(tmp_path, RobotSettings(), misplace=lambda metres: 0.9 if metres == 0.7 else metres)
    assert not guided_calibration(bench(robot), robot.ask).is_trusted


def test_capture_boxes_five_views_asks_again_for_a_missing_one_and_gives_a_calibrated_library(tmp_path):
    robot, ignored = AttendedRobot(tmp_path, RobotSettings()), []

    def ask(instruction):
        if "1.5 m" in instruction:
            ignored.append(instruction)
            robot.take_away()
        else:
            robot.ask(ignored.pop() if "cannot make out" in instruction else instruction)

    captured = guided_capture(bench(robot), ["coffeecup"], ask)
    assert not ignored
    for scene, distance_m in zip(captured.views, (0.5, 0.5, 1.0, 1.5, 2.0), strict=True):
        (x, y, width, height) = scene.examples[0].box
        assert scene.view.pixel(0.32 + distance_m - 0.03, 0) == pytest.approx(
            (x + width / 2, y + height), abs=2
        )
    library = fit_library(captured, lambda *_: None, seed=0, effort=0.02)
    assert [model.name for model in library.models][:3] == [
        "coffeecup-0.5m-tilt-10",
        "coffeecup-0.5m",
        "coffeecup-1m",
    ]
    scene = captured.views[2]
    assert Recogniser(library).detect(scene.image, scene.view, metric="ehd")[0].distance_m == pytest.approx(
        1, abs=0.1
    )
