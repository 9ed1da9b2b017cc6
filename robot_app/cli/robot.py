import math
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import MissionOrShipped, Overrides, Seed
from robot_app.hardware import options
from robot_app.outputs import write_report
from robot_app.session.terminal import printable

app = typer.Typer()
sim_app = typer.Typer(help="The simulator on its own.", no_args_is_help=True)
app.add_typer(sim_app, name="sim")

_Robot = Annotated[
    str | None, typer.Option(metavar=options.ROBOTS, help="A serial port, a TCP address or ROS 2.")
]
_Settings = Annotated[
    Path | None, typer.Argument(metavar="[MISSION.yaml]", help="For the robot settings that it names.")
]


@app.command()
def doctor(
    mission: _Settings = None,
    robot: _Robot = None,
    camera: options.Camera = None,
    laser: options.Laser = None,
    move: Annotated[
        bool,
        typer.Option("--move", help="Also work the gripper and camera head, and turn 10 degrees and back."),
    ] = False,
    baud: options.Baud = None,
    robot_port: options.RobotPort = None,
    remote_host: options.RemoteHost = None,
    remote_tcp_port: options.RemoteTcpPort = None,
) -> None:
    """Check a robot's link, battery, motors and sensors. Nothing moves without --move."""
    address = options.choose_robot(robot, robot_port, remote_host, remote_tcp_port)
    if robot != options.SIMULATOR:
        _require_real(address)
    elif laser and address == options.SIMULATOR:
        raise InputError("--laser goes with a real --robot, not the simulator")

    from robot_app.hardware.examination import examine_robot

    failures = 0
    findings = examine_robot(mission, address, camera, laser, baud, may_move=move)
    with Attempt() as attempt, closing(findings):
        for finding in findings:
            if move:
                attempt.begin()
            failures += finding.verdict == "FAIL"
            remedy = f"\n{'':17}-> {finding.remedy}" if finding.remedy else ""
            print(printable(f"{finding.verdict:5}{finding.part:12}{finding.detail}{remedy}"), flush=True)
    print(f"{failures} check{'s' * (failures > 1)} failed." if failures else "No check failed.")
    raise typer.Exit(1 if failures else 0)


@app.command()
def calibrate(
    mission: _Settings = None,
    robot: _Robot = None,
    camera: options.Camera = None,
    baud: options.Baud = None,
    robot_port: options.RobotPort = None,
    remote_host: options.RemoteHost = None,
    remote_tcp_port: options.RemoteTcpPort = None,
) -> None:
    """Measure a real camera's height and tilt offset, with a can and a tape measure."""
    address = _require_real(options.choose_robot(robot, robot_port, remote_host, remote_tcp_port))
    if camera == options.NO_CAMERA:
        raise InputError(f"--camera {camera}: calibration needs the camera")

    from robot_app.hardware.calibration import guided_calibration
    from robot_app.hardware.workbench import open_workbench

    with Attempt() as attempt, open_workbench(mission, address, camera, baud) as bench:
        fit = guided_calibration(bench, attempt.beginning_after(options.ask))
    errors = zip(fit.distances_m, fit.errors_px, strict=True)
    print(
        "\nError of the fit, in pixels:",
        ", ".join(f"{error:+.1f} at {metres:g} m" for metres, error in errors),
    )
    if not fit.is_trusted:
        print("No camera fits these. Check the distances, and `camera.lens_behind_tips_m`; then try again.")
        raise typer.Exit(1)
    print("Put this in your robot's settings file:\n")
    print(f"camera:\n  lens_height_m: {fit.lens_height_m}\n  tilt_offset_deg: {fit.tilt_offset_deg}")


def _require_real(address: str) -> str:
    if address == options.SIMULATOR:
        raise InputError("name the robot: --robot /dev/ttyUSB0, --robot tcp://HOST:PORT or --robot ros2")
    return address


@sim_app.command()
def serve(
    mission: MissionOrShipped = None,
    ros2: Annotated[
        bool, typer.Option("--ros2", help="Be a TurtleBot-like ROS 2 robot, with a laser and a fixed camera.")
    ] = False,
    namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="The ROS 2 robot's namespace.")
    ] = None,
    laser: Annotated[
        str | None, typer.Option(metavar="ros2:TOPIC", help="Give the Pioneer a laser that ROS 2 publishes.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="P", help="The TCP port; 0 picks a free one. Default: 8101."),
    ] = None,
    pty: Annotated[bool, typer.Option("--pty", help="Be a serial port (a pseudo-terminal) instead.")] = False,
    camera_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="P", help="The MJPEG stream's port; 0 picks a free one.")
    ] = 0,
    seed: Seed = None,
    overrides: Overrides = None,
    baud: Annotated[
        int | None, typer.Option(min=300, metavar="N", help="The link's bandwidth. Default: unlimited.")
    ] = None,
    delay: Annotated[float, typer.Option(metavar="SECONDS", help="The link's delay, each way.")] = 0.0,
    corrupt: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Corrupt, drop or insert this share of bytes, such as 0.01."),
    ] = 0.0,
    subtype: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which Pioneer to be. Default: p2dx.")
    ] = None,
    rear_sonar: Annotated[bool, typer.Option(help="Whether the rear array is fitted.")] = True,
    seconds: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop after this long. Default: at Ctrl-C.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="F.json", help="On exit, write the truth here.")
    ] = None,
) -> None:
    """Serve the simulator on loopback, in real time: as a Pioneer with an MJPEG camera, or in ROS 2."""
    of_a_pioneer = {
        "--port": port is not None,
        "--pty": pty,
        "--camera-port": camera_port,
        "--baud": baud,
        "--delay": delay,
        "--corrupt": corrupt,
        "--subtype": subtype,
        "--no-rear-sonar": not rear_sonar,
        "--laser": laser,
    }
    if ros2 and (stray := [name for name, is_given in of_a_pioneer.items() if is_given]):
        raise InputError(f"{stray[0]} is for a Pioneer, and does not go with --ros2")
    if namespace is not None and not ros2:
        raise InputError("--namespace goes with --ros2")
    if pty and port is not None:
        raise InputError("choose one of --port and --pty")
    if not 0 <= delay <= 2:
        raise InputError(f"--delay: {delay:g} is not between 0 and 2; it is in seconds, so 100 ms is 0.1")
    if not 0 <= corrupt < 1:
        raise InputError(f"--corrupt: {corrupt:g} is not from 0 to below 1; it is a share, so 1% is 0.01")
    if subtype is not None and not (subtype.isascii() and subtype.isprintable() and 0 < len(subtype) <= 20):
        raise InputError("--subtype: expected a name of up to 20 ASCII characters, such as p3dx-sh")
    laser_topic = options.laser_topic(laser, "scan")
    with Attempt(report, [mission]) as attempt:
        from config.mission_file import load_mission
        from drivers.live.port import DEFAULT_TCP_PORT
        from drivers.sim.firmware.variant import Variant
        from drivers.sim.serving.server import LinkQuality
        from robot_app.hardware.serving import Endpoints, serve_simulator
        from robot_app.session.compiling import announce_compilation

        def announce(addresses: dict[str, str]) -> None:
            attempt.begin()
            print("\n".join(f"{name}: {address}" for name, address in addresses.items()), flush=True)

        world, seconds = load_mission(mission, overrides or ()), math.inf if seconds is None else seconds
        seed = world[1].seed if seed is None else seed
        with announce_compilation():
            if ros2:
                from robot_app.hardware.ros2_serving import serve_ros2_robot  # it needs the extra

                truth = serve_ros2_robot(*world, seed, namespace or "", seconds, announce)
            else:
                tcp_port = None if pty else DEFAULT_TCP_PORT if port is None else port
                truth = serve_simulator(
                    *world,
                    Endpoints(tcp_port, camera_port, laser_topic),
                    LinkQuality(baud, delay, corrupt, seed),
                    Variant(subtype, rear_sonar, baud=baud or Variant.baud),
                    seconds,
                    announce,
                )
        write_report(report, truth)
        print(", ".join(f"{key} {truth[key]}" for key in ("delivered", "misplaced", "missed", "collisions")))
