import math
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import InputError
from models.metrics import METRICS, require_metric
from robot_app.cli.attempt import Attempt
from robot_app.cli.options import Models
from robot_app.hardware import options
from robot_app.outputs import CONTACT_SHEET, write_picture
from robot_app.session.terminal import printable

if TYPE_CHECKING:
    from config.geometry import CameraView
    from models.library import Library

app = typer.Typer()
models_app = typer.Typer(help="Build, capture, add to and show model libraries.", no_args_is_help=True)
app.add_typer(models_app, name="models")

_Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the library.")]
_Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same library.")]
_Effort = Annotated[
    float, typer.Option(metavar="FACTOR", help="Scales the time spent fitting to photographs.")
]
_Frames = Annotated[
    int,
    typer.Option(
        min=10, max=30_000, metavar="N", help="Simulated frames to learn from; the time is in proportion."
    ),
]
_Mission = Annotated[
    Path | None, typer.Option(metavar="MISSION.yaml", help="Take the camera's settings from this mission.")
]


@app.command()
def detect(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Image files, or folders of them.")],
    models: Models = None,
    metric: Annotated[
        str,
        typer.Option(metavar="M", help=f"One of {', '.join(METRICS)}."),
    ] = "default",
    threshold: Annotated[
        float | None,
        typer.Option(metavar="T", help="The least score, 0 to 1. [default: 0.5; the papers' metrics: 0.6]"),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object per image and line.")
    ] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each image here, with its boxes.")
    ] = None,
    kinds: Annotated[
        list[str] | None, typer.Option("--type", metavar="NAME", help="Only this type. Repeatable.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="The most results per image. [default: 100; the papers' metrics: 5]"
        ),
    ] = None,
    tilt: Annotated[
        float | None,
        typer.Option(
            metavar="DEGREES", help="The images are the robot camera's, at this tilt: gives distances."
        ),
    ] = None,
    mission: _Mission = None,
    insert: Annotated[float, typer.Option(metavar="COST", help="The EHD metrics' cost of an insertion.")] = 1,
    delete: Annotated[float, typer.Option(metavar="COST", help="Their cost of a deletion.")] = 1,
    shift: Annotated[float, typer.Option(metavar="COST", help="Their cost of a shift by one pixel.")] = 0.5,
    row_step: Annotated[
        int, typer.Option(min=1, metavar="N", help="The papers' metrics try every so many rows.")
    ] = 1,
    column_step: Annotated[int, typer.Option(min=1, metavar="N", help="And every so many columns.")] = 1,
    dice: Annotated[
        bool, typer.Option("--dice", help="Divide their distance by the bits, not the area.")
    ] = False,
    floor_line: Annotated[
        bool, typer.Option(help="With --tilt, they search only near the floor line.")
    ] = True,
) -> None:
    """Find objects in image files."""
    require_metric(metric)
    _require_between("--threshold", threshold, 0, 1)
    _require_between("--tilt", tilt, -80, 80)
    for option, cost in (("--insert", insert), ("--delete", delete), ("--shift", shift)):
        _require_between(option, cost, 0, 1000)
    if mission and tilt is None:
        raise InputError("--mission gives the camera's settings, which are of no use without --tilt")

    from models.library import Library
    from models.paper import PaperSettings
    from models.recogniser import Recogniser
    from robot_app.recognition.batch import detect_files

    paper = PaperSettings(
        insert=insert,
        delete=delete,
        shift=shift,
        row_step=row_step,
        column_step=column_step,
        score="dice" if dice else "paper",
        use_floor_line=floor_line,
    )
    if metric == "default" and paper != PaperSettings():
        raise InputError(
            "costs, steps, --dice and --no-floor-line are for the papers' metrics: add --metric ehd"
        )
    library = Library.load(models)
    for kind in kinds or ():
        if kind not in library.types:
            raise InputError(f"--type: the library has no {kind!r}; it has {', '.join(library.types)}")
    view = None if tilt is None else _view(mission, tilt)
    if draw:
        draw.mkdir(parents=True, exist_ok=True)
    top = top or (100 if metric == "default" else 5)
    find = partial(
        Recogniser(library).detect,
        view=view,
        types=kinds or None,
        metric=metric,
        threshold=threshold,
        top=top,
        paper=paper,
    )
    detect_files(images, library, find, as_json, draw)


@models_app.command()
def build(
    coco: Annotated[
        Path, typer.Option(metavar="FILE", help="Labelled photographs: about ten of each class.")
    ],
    out: _Out,
    effort: _Effort = 1.0,
    seed: _Seed = 0,
) -> None:
    """Make a library from your own photographs."""
    _require_between("--effort", effort, 0.01, 100)

    from models.fitting.building import from_photos
    from models.library import require_writable
    from robot_app.recognition.progress import reporting

    require_writable(out)
    with reporting() as progress:
        library = from_photos(coco, effort, progress, seed)
    _save(library, out)


@models_app.command()
def capture(
    out: _Out = Path("captured-models"),
    mission: _Mission = None,
    frames: _Frames = 1500,
    seed: _Seed = 0,
    robot: Annotated[
        str, typer.Option(metavar=f"sim|{options.ROBOTS}", help="On a real one, you place each object.")
    ] = options.SIMULATOR,
    camera: options.Camera = None,
    baud: options.Baud = None,
    kinds: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="NAME", help="A real robot's objects. [default: what the zones take]"),
    ] = None,
    effort: _Effort = 1.0,
) -> None:
    """Make a calibrated library through the robot's camera, simulated or real."""
    _require_between("--effort", effort, 0.01, 100)
    is_simulated = options.choose_robot(robot) == options.SIMULATOR
    if is_simulated and (camera or baud or kinds or effort != 1):
        raise InputError("--camera, --baud, --type and --effort are for a real robot: add --robot PORT")
    if not is_simulated and camera in (None, options.NO_CAMERA):
        raise InputError("capturing on a real robot needs its camera: add --camera SOURCE")

    from config.mission_file import load_mission
    from models.library import require_writable
    from robot_app.recognition.progress import reporting

    require_writable(out)
    loaded, simulation = load_mission(mission)
    with Attempt() as attempt:
        if is_simulated:
            from drivers.sim.designs import Assortment
            from robot_app.recognition.studio_capture import capture_simulated

            with reporting() as progress:
                library = capture_simulated(
                    loaded.robot, Assortment(simulation.kinds), frames, seed, progress
                )
        else:
            from robot_app.hardware.capture import fit_library, guided_capture
            from robot_app.hardware.workbench import open_workbench

            kinds = kinds or [kind for zone in loaded.zones.values() for kind in zone.takes]
            if not kinds:
                raise InputError(f"{mission}: it has no zones to name the litter, so give each --type")
            with open_workbench(mission, robot, camera, baud) as bench:
                captured = guided_capture(
                    bench, list(dict.fromkeys(kinds)), attempt.beginning_after(options.ask)
                )
            with reporting() as progress:
                library = fit_library(captured, progress, seed, effort)
        _save(library, out)


@models_app.command()
def add(
    mission: Annotated[
        Path, typer.Argument(metavar="MISSION.yaml", help="Its `simulation.kinds` describe the litter.")
    ],
    out: _Out,
    models: Models = None,
    frames: _Frames = 3000,
    seed: _Seed = 0,
) -> None:
    """Copy a library, and teach the copy a mission's new kinds of litter."""
    from config.mission_file import load_mission
    from drivers.sim.designs import Assortment
    from models.library import Library, require_writable
    from robot_app.recognition.progress import reporting
    from robot_app.recognition.studio_capture import add_simulated

    require_writable(out)
    base, (loaded, simulation) = Library.load(models), load_mission(mission)
    with reporting() as progress:
        library = add_simulated(base, loaded.robot, Assortment(simulation.kinds), frames, seed, progress)
    _save(library, out)


@models_app.command()
def show(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The same as --models.")] = None,
    models: Models = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="F.png", help="[default: contact-sheet.png, or the next free number]"),
    ] = None,
) -> None:
    """List a library's views, and draw them on a contact sheet."""
    if folder and models:
        raise InputError("name one library: either DIR or --models DIR")

    from models.library import Library
    from robot_app.recognition.drawing import contact_sheet

    library = Library.load(folder or models)
    names = (Path(f"contact-sheet{f'-{n}' * (n > 1)}.png") for n in count(1))
    out = out or next(name for name in names if not name.exists())
    write_picture(out, CONTACT_SHEET, contact_sheet(library))
    print(printable(f"{_summary(library)}\nContact sheet: {out}"))


def _require_between(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{option}: {value:g} is not between {least:g} and {most:g}")


def _view(mission: Path | None, tilt_deg: float) -> "CameraView":
    from config.geometry import CameraView
    from config.mission_file import load_mission

    return CameraView(load_mission(mission)[0].robot.camera, 0.0, math.radians(tilt_deg))


def _save(library: "Library", out: Path) -> None:
    library.save(out)
    print(printable(f"{_summary(library)}\nSaved in {out}"))


def _summary(library: "Library") -> str:
    calibration = "Uncalibrated" if library.cascade.search.sizes_m is None else "Calibrated"
    kinds = [model.type for model in library.models]
    lines = [f"  {kind}: {kinds.count(kind)} view{'s' * (kinds.count(kind) > 1)}" for kind in library.types]
    return "\n".join(
        [f"{calibration} library, for images at {library.working_side_px} pixels across", *lines]
    )
