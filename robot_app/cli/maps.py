"""The `map` commands."""

import math
from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from config.geometry import Pose
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import Listen, NewLog, Overrides, Raps, Report, Robot, Seed, Skills, Speed, Watch
from robot_app.hardware.options import SIMULATOR, Baud, Camera, Laser, choose_robot
from robot_app.outputs import MAP_PICTURE, prepare_output
from robot_app.session.terminal import printable

app = typer.Typer()
maps = typer.Typer(help="Make, show and edit maps.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(maps, name="map")

Folder = Annotated[Path, typer.Option(metavar="DIR", help="For map.yaml, its picture and trajectory.tum.")]
Resolution = Annotated[
    float | None, typer.Option(min=0.001, max=1, metavar="M", help="Metres per pixel of a plain image.")
]


@maps.command()
def show(
    source: Annotated[Path, typer.Argument(metavar="MISSION-or-MAP", help="A mission file, or any map.")],
    out: Annotated[Path, typer.Option(metavar="F.png", help="The picture to write.")],
    resolution: Resolution = None,
) -> None:
    """Draw a map with axes, places, zones and the floor that cannot be reached."""
    prepare_output(out, MAP_PICTURE, [source])
    from robot_app.mapping.showing import show_map

    for line in show_map(source, resolution, out):
        print(printable(line))


@maps.command()
def edit(
    mission: Annotated[Path, typer.Argument(metavar="MISSION.yaml", help="It needs only its `map` key.")],
    floor: Annotated[
        Path | None, typer.Option("--map", metavar="MAP", help="Start a new mission file on this map.")
    ] = None,
    resolution: Resolution = None,
    listen: Listen = None,
) -> None:
    """Set home, zones, places, rooms and forbidden areas in a browser, until Ctrl-C."""
    from robot_app.console.editor.server import edit_mission

    edit_mission(mission, floor, resolution, listen)


@maps.command()
def build(
    recording: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="A session log, a CARMEN log, or a ROS 1 or 2 bag.")
    ],
    out: Folder,
    laser: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of several: a topic, or such as RLASER.")
    ] = None,
    laser_at: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="X Y DEGREES", help="The laser on the robot. Default: as recorded."),
    ] = None,
) -> None:
    """Make a map from a recording of laser scans and odometry."""
    if laser_at and not (math.hypot(*laser_at[:2]) <= 2 and abs(laser_at[2]) <= 360):
        raise InputError("--laser-at: give metres within 2 of the robot's centre, and then degrees")
    from robot_app.mapping.building import build_from_file

    mount = laser_at and Pose(*laser_at[:2], math.radians(laser_at[2]))
    for line in build_from_file(recording, out, laser, mount):
        print(printable(line))


@maps.command()
def explore(
    out: Folder,
    mission: Annotated[
        Path | None,
        typer.Argument(
            metavar="[MISSION.yaml]", help="Its home and robot; in simulation its map is the world."
        ),
    ] = None,
    robot: Robot = SIMULATOR,
    camera: Camera = None,
    laser: Laser = None,
    by_hand: Annotated[
        bool, typer.Option("--by-hand", help="Drive it from the console, until you end it.")
    ] = False,
    within: Annotated[
        float, typer.Option(min=3, max=100, metavar="M", help="How far east, west, north or south of home.")
    ] = 40,
    seed: Seed = None,
    overrides: Overrides = None,
    task: Annotated[str | None, typer.Option(metavar="CALL", help="A RAP call instead of (explore).")] = None,
    raps: Raps = None,
    skills: Skills = None,
    log: NewLog = None,
    report: Report = None,
    console: Watch = False,
    listen: Listen = None,
    speed: Speed = None,
    baud: Baud = None,
) -> None:
    """Let the robot map the floor by itself, in the frame of its home."""
    robot = choose_robot(robot)
    if by_hand and task is not None:
        raise InputError("--by-hand is a task, so it does not go with --task")
    with Attempt(report, [log, mission]) as attempt:
        from robot_app.cli.session.running import RunOptions
        from robot_app.mapping.exploring import BY_HAND, EXPLORE, explore_command
        from robot_app.session.preparing import Additions

        options = RunOptions(
            mission=mission,
            seed=seed,
            task=BY_HAND if by_hand else EXPLORE if task is None else task,
            overrides=overrides or (),
            additions=Additions(raps or (), skills or ()),
            robot=robot,
            baud=baud,
            camera=camera,
            laser=laser,
            log=log,
            report=report,
            console=console or by_hand,
            listen=listen,
            speed=speed or (1.0 if by_hand and robot == SIMULATOR else None),
        )
        is_completed = explore_command(options, attempt, out, within)
    raise typer.Exit(0 if is_completed else 1)
