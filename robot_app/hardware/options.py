"""The options that name a robot, ARIA's among them. Light enough to import for `--help`."""

from typing import Annotated

import typer

from config.errors import InputError

SIMULATOR = "sim"
NO_CAMERA = "none"
ROS2 = "ros2"
ROBOTS = "PORT|tcp://HOST:PORT|ros2[:NAMESPACE]"

Camera = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE", help="A real robot's camera: device, URL, video file, ros2:TOPIC or none."
    ),
]
Laser = Annotated[
    str | None, typer.Option(metavar="ros2:TOPIC", help="Take a real robot's laser from this ROS 2 topic.")
]
Baud = Annotated[
    int | None,
    typer.Option(
        "--baud", "-robotBaud", "-rb", min=300, max=1_000_000, metavar="N", help="The baud rate to try first."
    ),
]
RobotPort = Annotated[
    str | None, typer.Option("-robotPort", "-rp", metavar="PORT", help="As in ARIA: a serial port.")
]
RemoteHost = Annotated[
    str | None, typer.Option("-remoteHost", "-rh", metavar="HOST", help="As in ARIA: connect by TCP.")
]
RemoteTcpPort = Annotated[
    int | None,
    typer.Option(
        "-remoteRobotTcpPort", "-rrtp", min=1, max=65535, metavar="N", help="As in ARIA. Default: 8101."
    ),
]


def ask(instruction: str) -> None:
    """Tell the person at the robot what to do, and wait until they have."""
    try:
        input(f"{instruction} Then press Enter. ")
    except EOFError:
        raise InputError("this command needs a person at the keyboard, but its input has ended") from None


def ros2_name(option: str | None) -> str | None:
    """What follows `ros2:`, which may be nothing; None if the option names something else."""
    scheme, _, name = (option or "").partition(":")
    return name if scheme.casefold() == ROS2 else None


def laser_topic(laser: str | None, usual_topic: str) -> str | None:
    if laser is not None and ros2_name(laser) is None:
        raise InputError(f"--laser {laser}: expected a ROS 2 topic, as in `--laser {ROS2}:/scan`")
    return laser and (ros2_name(laser) or usual_topic)


def choose_robot(
    robot: str | None,
    robot_port: str | None = None,
    remote_host: str | None = None,
    remote_tcp_port: int | None = None,
) -> str:
    """The one robot that `--robot` and ARIA's options name between them; `sim` if they name none."""
    remote = None
    if remote_host or remote_tcp_port:
        host = remote_host or "localhost"
        remote = (
            f"tcp://{f'[{host}]' if ':' in host else host}{f':{remote_tcp_port}' if remote_tcp_port else ''}"
        )
    if "" in (robot, robot_port, remote_host):
        raise InputError("the robot's name is empty: give a serial port, tcp://HOST:PORT, ros2 or sim")
    named = [name for name in (robot, robot_port, remote) if name and name != SIMULATOR]
    if len(named) > 1:
        raise InputError(f"name one robot, not both {named[0]} and {named[1]}")
    return named[0] if named else SIMULATOR
