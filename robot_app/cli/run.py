from pathlib import Path
from typing import Annotated

import typer

from robot_app.cli.attempt import Attempt
from robot_app.cli.options import (
    Listen,
    MissionOrShipped,
    Models,
    NewLog,
    Overrides,
    Raps,
    Report,
    Robot,
    Seed,
    Skills,
    Speed,
    Task,
    Watch,
)
from robot_app.hardware.options import (
    SIMULATOR,
    Baud,
    Camera,
    Laser,
    RemoteHost,
    RemoteTcpPort,
    RobotPort,
    choose_robot,
)
from robot_app.outputs import MAP_PICTURE, prepare_picture

app = typer.Typer()


@app.command()
def run(
    mission: MissionOrShipped = None,
    seed: Seed = None,
    task: Task = None,
    overrides: Overrides = None,
    robot: Robot = SIMULATOR,
    camera: Camera = None,
    laser: Laser = None,
    raps: Raps = None,
    skills: Skills = None,
    models: Models = None,
    log: NewLog = None,
    report: Report = None,
    litter_map: Annotated[
        Path | None, typer.Option(metavar="F.png", help="Draw the litter that it found and left on the map.")
    ] = None,
    console: Watch = False,
    listen: Listen = None,
    judge: Annotated[
        bool, typer.Option("--judge", help="Pause on each recognition for a verdict in the console.")
    ] = False,
    speed: Speed = None,
    baud: Baud = None,
    robot_port: RobotPort = None,
    remote_host: RemoteHost = None,
    remote_tcp_port: RemoteTcpPort = None,
) -> None:
    """Run a mission, in the simulator or on a robot. It is always logged."""
    prepare_picture(litter_map, MAP_PICTURE, [log, mission, report])
    with Attempt(report, [log, mission]) as attempt:
        from robot_app.cli.session.running import RunOptions, run_command
        from robot_app.session.preparing import Additions

        options = RunOptions(
            mission=mission,
            seed=seed,
            task=task,
            additions=Additions(raps or (), skills or (), models),
            robot=choose_robot(robot, robot_port, remote_host, remote_tcp_port),
            baud=baud,
            camera=camera,
            laser=laser,
            log=log,
            report=report,
            overrides=overrides or (),
            console=console,
            listen=listen,
            judge=judge,
            speed=speed,
        )
        has_passed = run_command(options, attempt, litter_map)
    raise typer.Exit(0 if has_passed else 1)
