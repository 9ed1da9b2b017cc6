import math
from pathlib import Path
from typing import Annotated

import typer

from config.errors import InputError
from robot_app.cli.outputs import prepare_output, write_report

app = typer.Typer()
sim_app = typer.Typer(help="The simulator on its own.", no_args_is_help=True)
app.add_typer(sim_app, name="sim")

_Mission = Annotated[
    Path | None, typer.Argument(metavar="[MISSION.yaml]", help="Default: the shipped office.")
]


@sim_app.command()
def serve(
    mission: _Mission = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="P", help="The TCP port; 0 picks a free one. Default: 8101."),
    ] = None,
    pty: Annotated[bool, typer.Option("--pty", help="Be a serial port (a pseudo-terminal) instead.")] = False,
    camera_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="P", help="The MJPEG stream's port; 0 picks a free one.")
    ] = 0,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Places the litter, and draws all noise.")
    ] = 1,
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
    """Serve the simulator as a P2OS robot on loopback, in real time, with its camera as an MJPEG stream."""
    if pty and port is not None:
        raise InputError("choose one of --port and --pty")
    if not 0 <= delay <= 2:
        raise InputError(f"--delay: {delay:g} is not between 0 and 2; it is in seconds, so 100 ms is 0.1")
    if not 0 <= corrupt < 1:
        raise InputError(f"--corrupt: {corrupt:g} is not from 0 to below 1; it is a share, so 1% is 0.01")
    if subtype is not None and not (subtype.isascii() and subtype.isprintable() and 0 < len(subtype) <= 20):
        raise InputError("--subtype: expected a name of up to 20 ASCII characters, such as p3dx-sh")
    prepare_output(report, "--report", [mission])

    from config.mission_file import load_mission
    from drivers.live.port import DEFAULT_TCP_PORT
    from drivers.sim.firmware import Variant
    from drivers.sim.serving.server import LinkQuality
    from robot_app.hardware.serving import Endpoints, serve_simulator
    from robot_app.session.compiling import announce_compilation

    with announce_compilation():
        truth = serve_simulator(
            *load_mission(mission),
            Endpoints(None if pty else DEFAULT_TCP_PORT if port is None else port, camera_port),
            LinkQuality(baud, delay, corrupt, seed),
            Variant(subtype, rear_sonar, baud=baud or Variant.baud),
            math.inf if seconds is None else seconds,
            lambda robot, camera: print(f"Robot: {robot}\nCamera: {camera}", flush=True),
        )
    write_report(report, truth)
    print(", ".join(f"{key} {truth[key]}" for key in ("delivered", "misplaced", "missed", "collisions")))
