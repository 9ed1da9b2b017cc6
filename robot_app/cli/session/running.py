import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from config.errors import InputError
from config.mission import Mission
from config.mission_file import SHIPPED_MISSION, load_mission
from config.simulation import Simulation
from robot_app.cli.attempt import Attempt
from robot_app.console.live import ConsoleOperator
from robot_app.console.process import Console
from robot_app.hardware.options import NO_CAMERA, SIMULATOR
from robot_app.outputs import MAP_PICTURE, write_picture, write_report
from robot_app.session.compiling import announce_compilation, share_compilation
from robot_app.session.expectations import has_passed
from robot_app.session.log.writer import LogWriter, refuse_existing
from robot_app.session.operators.base import Operator
from robot_app.session.operators.breakpoints import Breakpoints
from robot_app.session.operators.judge import Judge
from robot_app.session.operators.pacing import Pacer
from robot_app.session.operators.progress import Progress
from robot_app.session.operators.reloading import RapWatcher
from robot_app.session.operators.signals import StopSignals
from robot_app.session.operators.typist import Typist
from robot_app.session.preparing import Additions
from robot_app.session.running import Report, Session
from robot_app.session.scoring import RobotScore
from robot_app.session.summary import SURVEYED, patch_lines, summarise
from robot_app.session.terminal import StatusLine, printable

WATCHING_SPEED = 4.0
LAST_LOOK_S = 0.6  # for an open page to learn how the session ended


@dataclass(frozen=True)
class RunOptions:
    """Those of `run` and `map explore`. Raises InputError for any that do not go together."""

    mission: Path | None
    seed: int | None  # None: the mission file's
    task: str | None
    overrides: Sequence[str]  # of the `simulation:` section
    additions: Additions
    robot: str
    baud: int | None
    camera: str | None
    laser: str | None
    log: Path | None
    report: Path | None
    console: bool
    listen: str | None
    speed: float | None
    judge: bool = False

    def __post_init__(self) -> None:
        misplaced: dict[str, object]
        if self.robot == SIMULATOR:
            misplaced = {"--camera": self.camera, "--laser": self.laser, "--baud": self.baud}
            cause = "goes with a real --robot, not the simulator"
        else:
            misplaced = {"--speed": self.speed, "--set": self.overrides}
            cause = "is for the simulator, and does not go with a real --robot"
        for option, value in misplaced.items():
            if value:
                raise InputError(f"{option} {cause}")

    @property
    def has_console(self) -> bool:
        return self.console or self.judge or self.listen is not None


class Starter(Operator):
    """Tells the attempt that the first cycle is next."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def begin(self, log: LogWriter) -> None:
        self._attempt.begin()


def run_command(options: RunOptions, attempt: Attempt, litter_map: Path | None) -> bool:
    """Whether the mission passed."""
    mission, simulation = load_mission(options.mission, options.overrides, options.task)
    if options.task is not None:
        mission = mission.model_copy(update={"source": f"{mission.source} with --task"})
    return run_loaded(options, mission, simulation, attempt, finish=partial(_draw_litter, litter_map))


def _draw_litter(path: Path | None, session: Session, report: Report) -> None:
    if path:
        from robot_app.mapping.drawing import draw_map
        from robot_app.mapping.reach import find_reach

        mission = session.setup.mission
        litter = [(item["type"], tuple(item["at"])) for item in report["uncollected"]]
        write_picture(path, MAP_PICTURE, draw_map(mission, find_reach(mission), True, litter))
    elif any(item["why"] == SURVEYED for item in report["uncollected"]):
        print("For a map of what a survey finds, add --litter-map F.png.")


def run_loaded(
    options: RunOptions,
    mission: Mission,
    simulation: Simulation,
    attempt: Attempt,
    world: Mission | None = None,
    finish: Callable[[Session, Report], None] = lambda session, report: None,
) -> bool:
    """`world` is as for `Session`. `finish` may add to the report, however the session ended."""
    if options.log:
        refuse_existing(options.log)
    if options.camera == NO_CAMERA:
        mission = mission.model_copy(update={"has_camera": False})
    with ExitStack() as outer:
        console = outer.enter_context(Console(options.listen)) if options.has_console else None
        with StopSignals() as signals, announce_compilation():
            operators = [Starter(attempt), signals]
            session, report, log = _run(options, mission, simulation, world, operators, console)
        try:
            finish(session, report)
        finally:
            hand_in(report, options.report, log)
        if console:
            # A full disk leaves the log without its report.
            console.tell(live=False, report=report, fork=options.additions.as_options())
            keep_open = sys.stdout.isatty() and not signals.received
            if keep_open:
                print(f"The console stays open at {console.url} until Ctrl-C.", flush=True)
            console.wait(None if keep_open else LAST_LOOK_S)
    return has_passed(report)


def hand_in(report: Report, path: Path | None, log: Path) -> None:
    try:
        write_report(path, report)
    finally:
        print(printable(summarise(report, log)), flush=True)


def _run(
    options: RunOptions,
    mission: Mission,
    simulation: Simulation,
    world: Mission | None,
    operators: list[Operator],
    console: Console | None,
) -> tuple[Session, Report, Path]:
    with ExitStack() as stack:
        robot = None
        if options.robot != SIMULATOR:
            from robot_app.hardware.connection import connect

            # A dead link is reported before the wait for kernels. The motors stay off until the first cycle.
            robot, mission = connect(mission, options.robot, options.camera, options.laser, options.baud)
            stack.callback(robot.close)
        with share_compilation(with_simulator=robot is None):
            seed = simulation.seed if options.seed is None else options.seed
            session = Session(mission, seed, options.additions, world)
        for line in patch_lines(
            "The map shows no way to this floor", session.controller.account.search.unreachable()
        ):
            print(line, flush=True)
        if console:
            print(f"Console: {console.url}", flush=True)
        operators = [*operators, *_operators(options, session, stack.enter_context(StatusLine()), console)]
        log = options.log or new_log_path(f"{(options.mission or SHIPPED_MISSION).stem}-seed{seed}")
        if robot is None:
            return session, session.simulate(simulation, log, operators), log
        return session, session.run(robot, options.robot, RobotScore(), log, operators), log


def _operators(
    options: RunOptions, session: Session, status: StatusLine, console: Console | None
) -> list[Operator]:
    pacer = None
    if options.robot == SIMULATOR and (options.speed or console):
        pacer = Pacer(options.speed or WATCHING_SPEED)
    judge = Judge() if options.judge else None
    breakpoints = Breakpoints(session.controller) if console else None
    paths, typist = options.additions.rap_paths, Typist(status)
    operators = (
        console and ConsoleOperator(console, pacer, judge, breakpoints),
        judge,
        breakpoints,
        RapWatcher(paths, session.setup.rap_sources, status.say) if paths else None,
        typist,
        Progress(status, session.controller.account, typist),
        pacer,
    )
    return [operator for operator in operators if operator]


def new_log_path(title: str) -> Path:
    """The process's number keeps apart runs that start in the same second."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{title}-{os.getpid()}"
    names = (f"{stem}-{number}.mcap" if number > 1 else f"{stem}.mcap" for number in count(1))
    return next(path for name in names if not (path := Path("logs", name)).exists())
