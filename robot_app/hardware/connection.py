"""From `--robot` and `--camera` to a source that the control loop can use."""

from contextlib import ExitStack

from config.errors import InputError
from config.mission import Mission
from config.robot import RobotSettings
from drivers.live.camera import LiveCamera
from drivers.live.link import Link
from drivers.live.port import find_robot
from drivers.live.source import LiveRobot
from drivers.source import RobotSource
from robot_app.hardware.options import NO_CAMERA


def connect(
    mission: Mission, robot: str, camera: str | None, laser: str | None = None, baud: int | None = None
) -> tuple[RobotSource, Mission]:
    """The source, and the mission with its robot as that was found to be. Nothing has moved yet."""
    if laser is not None:
        raise InputError(f"--laser {laser}: this robot takes no laser from ROS 2")
    return open_robot(robot, camera, mission.robot, baud), mission


def open_robot(robot: str, camera: str | None, settings: RobotSettings, baud: int | None = None) -> LiveRobot:
    """Raises InputError, with the likely cause, unless a known robot answers and the camera gives a frame.

    The robot is left closed, with its motors off, until the first `exchange`. So this may come before
    kernels are compiled, and should, for a bad link to be reported at once.
    """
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
            live_camera = LiveCamera(camera)
            undo.callback(live_camera.close)
            live_camera.await_first_frame()
        undo.pop_all()
    return LiveRobot(link, live_camera, settings.camera)
