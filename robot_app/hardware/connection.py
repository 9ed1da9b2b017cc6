"""From `--robot`, `--camera` and `--laser` to a source that the control loop can use."""

from contextlib import ExitStack, closing

from config.errors import InputError
from config.mission import Mission
from config.robot import RobotSettings
from drivers.live.camera import LiveCamera
from drivers.live.link import Link
from drivers.live.port import find_robot
from drivers.live.source import LiveRobot
from drivers.source import RobotSource
from robot_app.hardware.options import NO_CAMERA, laser_topic, ros2_name


def connect(
    mission: Mission, robot: str, camera: str | None, laser: str | None = None, baud: int | None = None
) -> tuple[RobotSource, Mission]:
    """The source, and the mission with its robot as that was found to be.

    Raises InputError, with the likely cause, unless the robot answers and its sensors give readings.
    Nothing moves until the first `exchange`. So this may come before kernels are compiled, and should,
    for a bad link to be reported at once.
    """
    check_options(robot, camera, baud)
    topic = laser_topic(laser, mission.robot.ros2.scan_topic)
    if ros2_name(robot) is None and topic is None:
        return open_pioneer(robot, camera, mission.robot, baud), mission

    from robot_app.hardware import ros2_connection  # it needs the extra

    if topic and ros2_name(robot) is None:
        return ros2_connection.add_laser(
            mission, topic, lambda: open_pioneer(robot, camera, mission.robot, baud)
        )
    return ros2_connection.connect_robot(mission, robot, camera, laser)


def check_options(robot: str, camera: str | None, baud: int | None) -> None:
    if ros2_name(robot) is None and ros2_name(camera) is not None:
        raise InputError(f"--camera {camera}: only a robot that ROS 2 drives takes its camera from a topic")
    if ros2_name(robot) is not None and baud:
        raise InputError("--baud goes with a serial port, not with ROS 2")


def open_pioneer(
    robot: str, camera: str | None, settings: RobotSettings, baud: int | None = None
) -> LiveRobot:
    """The robot is left closed, with its motors off, until the first `exchange`."""
    with ExitStack() as undo:
        link = Link(robot, find_robot(robot, baud, settings))
        undo.callback(link.close)
        if camera is None:
            raise InputError(
                f"{robot}: the robot answers, but it needs --camera: a device such as 0 or /dev/video0, "
                f"a stream's URL or a video file (or `--camera {NO_CAMERA}` for a task that only drives)"
            )
        live_camera = None
        if camera != NO_CAMERA:
            live_camera = undo.enter_context(closing(LiveCamera(camera)))
            live_camera.await_first_frame()
        undo.pop_all()
    return LiveRobot(link, live_camera, settings.camera)
