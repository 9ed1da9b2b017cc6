"""Simulated missions from Python: all at once, or a step at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import cv2
from threadpoolctl import ThreadpoolController

from config.errors import InputError
from config.geometry import Pose
from config.mission_file import load_mission
from memory import Memory
from robot_app.control.cycle import OperatorEvent
from robot_app.control.questions import Question
from robot_app.session.log.writer import refuse_existing
from robot_app.session.loop import run_to_end
from robot_app.session.operators.base import Operator
from robot_app.session.operators.caller import Caller
from robot_app.session.preparing import Additions
from robot_app.session.running import Report, Session
from robot_app.session.scoring import SimulatorScore
from skills.world.world import World

File = Path | str


_THREAD_POOLS = ThreadpoolController()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threaded sums could make replay inexact, and on arrays this small they only spin."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _THREAD_POOLS.limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(threads)


class _Stopper(Operator):
    is_wanted = False

    def events(self) -> Sequence[OperatorEvent]:
        return [OperatorEvent("stop")] * self.is_wanted


class SimulatedRun:
    """A mission that runs only while you step it. The arguments are those of `run-robot run`.

    `skills` are files or classes. Without `log`, none is kept. `answer` is called with each question that a
    RAP asks. Unusable input raises InputError or RapError.
    """

    def __init__(
        self,
        mission: File | None = None,
        *,
        seed: int | None = None,
        task: str | None = None,
        raps: Iterable[File] | File = (),
        skills: Iterable[File | type] | File = (),
        models: File | None = None,
        log: File | None = None,
        answer: Callable[[Question], object] | None = None,
    ) -> None:
        if seed is not None and not 0 <= seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}")
        if log:
            refuse_existing(Path(log))
        loaded, simulation = load_mission(mission, task=task)
        skills = _listed(skills)
        additions = Additions(
            [Path(each) for each in _listed(raps)],
            [Path(each) for each in skills if not isinstance(each, type)],
            Path(models) if models else None,
            [each for each in skills if isinstance(each, type)],
        )
        session = Session(loaded, simulation.seed if seed is None else seed, additions)
        self._simulator = session.stage(simulation)
        scorer = SimulatorScore(self._simulator.world)
        session.check_expectations(scorer)
        self.world: World = session.controller.world  # what the robot knows
        self.memory: Memory = session.controller.memory
        self.operator = Caller(session.controller, answer)
        self.report: Report | None = None  # set once the mission is over
        self._stopper, self._scratch = _Stopper(), TemporaryDirectory()
        path = Path(log or Path(self._scratch.name, "run.mcap"))
        self._cycles = session.cycles(self._simulator, "sim", scorer, path, [self.operator, self._stopper])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def time_s(self) -> float:
        return round(self._simulator.world.time_s, 6)

    @property
    def true_pose(self) -> Pose:
        """Where the robot really is. `world.pose` is where it believes itself to be."""
        return self._simulator.world.true_pose

    def step(self, seconds: float = 0.1) -> None:
        """Run for this long, in whole cycles of 0.1 s, or until the mission is over."""
        until_s = self.time_s + seconds - 1e-6
        try:
            with _one_thread():
                while self.report is None and self.time_s < until_s:
                    next(self._cycles)
        except StopIteration as end:
            self._end(end.value)

    def finish(self) -> Report:
        """Run to the end, and return the report."""
        with _one_thread():
            return self.report or self._end(run_to_end(self._cycles))

    def stop(self) -> Report:
        """End the mission here, as the operator would, and return the report."""
        self._stopper.is_wanted = True
        return self.finish()

    def _end(self, report: Report) -> Report:
        self._scratch.cleanup()
        self.report = report
        return report


def run_mission(mission: File | None = None, **options: Any) -> Report:
    """Simulate a whole mission, and return its report. The options are those of `SimulatedRun`."""
    return SimulatedRun(mission, **options).finish()


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, Path | str | type) else list(given)
