"""`doctor`: connects to the robot that the options name, and gives it the checks of its kind."""

from collections.abc import Generator
from pathlib import Path

from config.mission_file import load_for_real_robot
from robot_app.hardware.connection import check_options
from robot_app.hardware.doctor import examine
from robot_app.hardware.exercise import exercise
from robot_app.hardware.findings import Finding
from robot_app.hardware.options import NO_CAMERA, SIMULATOR, ros2_name
from robot_app.hardware.workbench import Workbench, open_workbench


def examine_robot(
    mission: Path | None,
    robot: str,
    camera: str | None,
    laser: str | None,
    baud: int | None,
    *,
    may_move: bool,
) -> Generator[Finding]:
    """The robot is let go when the findings run out, or when the generator is closed."""
    if ros2_name(robot) is not None:
        from robot_app.hardware.ros2_doctor import examine_ros2  # it needs the extra

        check_options(robot, camera, baud)
        yield from examine_ros2(load_for_real_robot(mission), robot, camera, laser, may_move=may_move)
        return
    has_camera = robot == SIMULATOR or camera not in (None, NO_CAMERA)
    with open_workbench(mission, robot, camera or NO_CAMERA, baud, laser=laser, uses_head=may_move) as bench:
        assert isinstance(bench, Workbench)
        yield from examine(bench, has_camera)
        if may_move:
            yield from exercise(bench, has_camera)
