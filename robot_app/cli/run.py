from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from robot_app.cli.attempt import Attempt
from robot_app.hardware.options import (
    ROBOTS,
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

Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a key of the `simulation:` section."),
]
Raps = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="A RAP file or folder to add; a RAP of the same name is replaced."),
]
Skills = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A Python file of your own skills.")]
Models = Annotated[Path | None, typer.Option(metavar="DIR", help="Another model library.")]
Report = Annotated[Path | None, typer.Option(metavar="F.json", help="Write the result here.")]
NewLog = Annotated[Path | None, typer.Option(metavar="F.mcap", help="Default: a new file under ./logs/.")]
Listen = Annotated[
    str | None,
    typer.Option(metavar="[HOST:]PORT", help="The console's address. Default: a free port on loopback."),
]


def refuse_misplaced(
    robot: str, camera: str | None, laser: str | None, baud: int | None, speed: float | None
) -> None:
    """Some options are for the simulator alone, and some for a real robot."""
    for option, value in {"--camera": camera, "--laser": laser, "--baud": baud}.items():
        if robot == SIMULATOR and value:
            raise InputError(f"{option} goes with a real --robot, not the simulator")
    if robot != SIMULATOR and speed:
        raise InputError("--speed is for the simulator; a real robot runs in real time")


@app.command()
def run(
    mission: Annotated[
        Path | None, typer.Argument(metavar="[MISSION.yaml]", help="Default: the shipped office.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=2**32 - 1,
            metavar="N",
            help="Places the litter, and draws all noise. Default: the mission's, or 1.",
        ),
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="CALL", help="A RAP call instead of the mission's.")
    ] = None,
    overrides: Overrides = None,
    robot: Annotated[str, typer.Option(metavar=f"sim|{ROBOTS}", help="Which robot.")] = SIMULATOR,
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
    console: Annotated[bool, typer.Option("--console", help="Watch and steer it in a browser.")] = False,
    listen: Listen = None,
    judge: Annotated[
        bool, typer.Option("--judge", help="Pause on each recognition for a verdict in the console.")
    ] = False,
    speed: Annotated[
        float | None,
        typer.Option(
            min=0.1, metavar="X", help="Simulate at X times real time. Default: flat out; 4 with the console."
        ),
    ] = None,
    baud: Baud = None,
    robot_port: RobotPort = None,
    remote_host: RemoteHost = None,
    remote_tcp_port: RemoteTcpPort = None,
) -> None:
    """Run a mission, in the simulator or on a robot. It is always logged."""
    robot = choose_robot(robot, robot_port, remote_host, remote_tcp_port)
    refuse_misplaced(robot, camera, laser, baud, speed)
    if overrides and robot != SIMULATOR:
        raise InputError("--set changes the simulation, and so does not go with a real --robot")
    prepare_picture(litter_map, MAP_PICTURE, [log, mission, report])
    with Attempt(report, [log, mission]) as attempt:
        from robot_app.cli.session.running import RunOptions, run_command
        from robot_app.session.preparing import Additions

        options = RunOptions(
            mission=mission,
            seed=seed,
            task=task,
            additions=Additions(raps or (), skills or (), models),
            robot=robot,
            baud=baud,
            camera=camera,
            laser=laser,
            log=log,
            report=report,
            litter_map=litter_map,
            overrides=tuple(overrides or ()),
            console=console or judge or listen is not None,
            listen=listen,
            judge=judge,
            speed=speed,
        )
        has_passed = run_command(options, attempt)
    raise typer.Exit(0 if has_passed else 1)
