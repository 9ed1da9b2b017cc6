"""Runs one mission, from its files to its report."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from config.mission import Mission
from config.simulation import Simulation
from drivers.source import RobotSource
from robot_app.control.cycle import CycleOutput, Setup
from robot_app.session.expectations import check_expectations, judge_expectations
from robot_app.session.log import format as fmt
from robot_app.session.log.writer import LogWriteError, LogWriter
from robot_app.session.loop import LoopResult, run_cycles, run_to_end
from robot_app.session.operators.base import Operator
from robot_app.session.operators.outside import Outside
from robot_app.session.operators.script import Script
from robot_app.session.preparing import Additions, build_controller, describe_setup, read_setup
from robot_app.session.scoring import Scorer, SimulatorScore

if TYPE_CHECKING:
    from drivers.sim.simulator import Simulator

Report = dict[str, Any]
_OF_A_SEARCH = ("items", "uncollected", "searched_share", "unsearched")  # which need a map


class Session:
    """Building one checks every input and compiles the kernels, before any robot moves.

    `world` is the simulator's own mission, if the controller is not to know all of it, such as its map.
    """

    def __init__(
        self, mission: Mission, seed: int, additions: Additions, world: Mission | None = None
    ) -> None:
        self.setup = self._read_setup(mission, seed, additions)
        self.controller = build_controller(self.setup)
        self.preamble = describe_setup(self.setup, additions)
        self._script = Operator()
        self._world = world
        self._models = self.setup.library.to_bytes()

    def stage(self, simulation: Simulation) -> Simulator:
        """Build the simulator, and note in the log's preamble what a fork needs to build it again."""
        from drivers.sim.simulator import Simulator  # a real robot's session does without MuJoCo

        self._script = Script(simulation, self.controller)
        simulator = Simulator(self._world or self.setup.mission, simulation, self.setup.seed)
        self.preamble.simulation = simulation.model_dump(mode="json", exclude_unset=True)
        self.preamble.world = self._world.model_dump(mode="json") if self._world else None
        return simulator

    def check_expectations(self, scorer: Scorer) -> None:
        """Raises InputError unless the mission's `expect` fits the report that this scorer will give."""
        if self.setup.mission.expect:
            check_expectations(self.setup.mission, self._report(LoopResult(), 0, scorer))

    def simulate(self, simulation: Simulation, log_path: Path, operators: Sequence[Operator] = ()) -> Report:
        simulator = self.stage(simulation)
        return self.run(simulator, "sim", SimulatorScore(simulator.world), log_path, operators)

    def run(
        self, source: RobotSource, robot: str, scorer: Scorer, log_path: Path, operators: Sequence[Operator]
    ) -> Report:
        """Closes `source`, whatever happens. A fault after the start is an outcome, not an exception."""
        return run_to_end(self.cycles(source, robot, scorer, log_path, operators))

    def cycles(
        self, source: RobotSource, robot: str, scorer: Scorer, log_path: Path, operators: Sequence[Operator]
    ) -> Generator[CycleOutput, None, Report]:
        """As `run`, pausing after each cycle."""
        self.preamble.robot = robot
        with closing(source):
            self.check_expectations(scorer)
            log = LogWriter(log_path, self.preamble, self._models, self.setup.mission)
            operators = [*self._own_operators(self._script, Outside(self.setup.user_classes)), *operators]
            try:
                result = yield from run_cycles(self.controller, source, log, operators, scorer.watch)
            except GeneratorExit:
                log.release_file()
                raise
        report = self._report(result, log.cycles, scorer)
        if self.setup.mission.expect:
            report["expectations"] = judge_expectations(self.setup.mission, report)
        try:
            log.close(fmt.Closing(report, result.traceback))
        except LogWriteError as error:
            report |= {"outcome": "fault", "reason": "; ".join(filter(None, (result.reason, str(error))))}
        return report

    def _read_setup(self, mission: Mission, seed: int, additions: Additions) -> Setup:
        return read_setup(mission, seed, additions)

    def _own_operators(self, script: Operator, outside: Operator) -> Sequence[Operator]:
        return script, outside

    def _report(self, result: LoopResult, cycles: int, scorer: Scorer) -> Report:
        account, fork = self.controller.account, self.preamble.fork
        report = {
            "outcome": result.outcome,
            "reason": result.reason,
            "seed": self.setup.seed,
            **({"fork": msgspec.to_builtins(fork)} if fork else {}),
            "mission_seconds": round(result.mission_s, 3),
            "wall_seconds": round(result.wall_s, 3),
            "cycles": cycles,
            "cycle_ms": {f"p{share}": result.controller_times.percentile_ms(share) for share in (50, 99)},
            **scorer.score(account),
            **account.report(),
        }
        if self.setup.mission.floor_map.uncharted:
            return {key: value for key, value in report.items() if key not in _OF_A_SEARCH}
        return report
