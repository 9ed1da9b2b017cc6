"""A fork: the same run up to a moment, and then live. Where that cannot be had, an estimate of it."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from config.errors import InputError
from config.mission import Mission
from raps.errors import RapError
from raps.sources import Source, read_files, shipped_sources
from robot_app.control.cycle import CycleOutput, OperatorEvent, Setup
from robot_app.session.forking.following import Follower, TypedOrders, Understudy, Waiting
from robot_app.session.forking.staging import simulable, stage_moment
from robot_app.session.garbage import short_collections
from robot_app.session.log import format as fmt
from robot_app.session.log.reader import LogReader
from robot_app.session.log.writer import drafted, refuse_existing
from robot_app.session.loop import INTERRUPTED, run_to_end
from robot_app.session.operators.base import Operator
from robot_app.session.preparing import Additions, build_controller
from robot_app.session.review.logged_setup import (
    changed_skill_files,
    definitions,
    is_shipped,
    logged_settings,
    logged_setup,
    logged_simulation,
    with_edits,
)
from robot_app.session.review.moments import Moment, read_moment, read_operator, refuse_past_the_end
from robot_app.session.review.stories import name_of
from robot_app.session.running import Report, Session
from robot_app.session.scoring import SimulatorScore

Watchers = Callable[[Session], Sequence[Operator]]


class _PartedError(Exception):
    """The run left the log before the moment."""

    def __init__(self, part: str, agreed_s: float) -> None:
        self.part, self.agreed_s = part, agreed_s


class _ForkedSession(Session):
    """Its setup comes from a log rather than from files, and it may follow that log at first."""

    def __init__(
        self, setup: Setup, additions: Additions, origin: fmt.Fork, world: Mission | None = None
    ) -> None:
        self.setup = setup
        super().__init__(setup.mission, setup.seed, additions, world)
        self.preamble.fork = origin
        self.follower: Follower | None = None

    def _read_setup(self, mission: Mission, seed: int, additions: Additions) -> Setup:
        return self.setup

    def _own_operators(self, script: Operator, outside: Operator) -> Sequence[Operator]:
        if (follower := self.follower) is None:
            return script, outside
        return follower, Understudy(script, follower), Waiting(outside, lambda: not follower.is_following)


class Fork:
    """`watchers` gives the operators of a session that goes on live. They see the cycles before it too."""

    def __init__(self, reader: LogReader, additions: Additions, log_path: Path, watchers: Watchers) -> None:
        refuse_existing(log_path)
        self._reader, self._additions, self._log_path, self._watchers = reader, additions, log_path, watchers
        self._edits = read_files(additions.rap_paths)

    def run(self, at_s: float) -> Report:
        """Raises InputError or RapError, and leaves no log, if it cannot begin."""
        reader, preamble = self._reader, self._reader.preamble
        refuse_past_the_end(reader, at_s)
        setup, moment = logged_setup(reader, self._additions), read_moment(reader, at_s)
        if not moment.cycles:
            raise InputError(f"{reader.path}: the log holds no cycle to go on from")
        if preamble.simulation is None:
            source = "an earlier release" if preamble.robot == "sim" else "a real robot"
            return self._estimate(setup, moment, f"that log is {source}'s")
        edited = changed_skill_files(preamble, self._additions)
        if self._additions.models_path and setup.library.to_bytes() != reader.models:
            edited.append("the model library")
        try:
            return self._exact(setup, moment, bool(edited))
        except _PartedError as parted:
            part, agreed_s = parted.part, parted.agreed_s
        if edited and part == "controller" and agreed_s:
            why = f"that is earlier than asked, since {' or '.join(edited)} then changes the run"
            with suppress(_PartedError):
                return self._exact(setup, read_moment(reader, agreed_s), True, why)
        why = f"today's {part} repeats that log only as far as {agreed_s:.1f} s"
        return self._estimate(setup, moment, why)

    def _exact(self, setup: Setup, moment: Moment, has_other_edits: bool, why: str = "") -> Report:
        reader, preamble = self._reader, self._reader.preamble
        sources = with_edits(moment.sources, self._edits)
        world = logged_settings(reader, preamble.world, Mission) if preamble.world else None
        origin = fmt.Fork(reader.path.name, moment.time_s, why=why, under_way=_edited_tasks(moment, sources))
        try:
            session = _ForkedSession(setup, self._additions, origin, world)
            simulation = logged_simulation(reader)
            simulator = session.stage(simulation)
        except (InputError, RapError):  # if the user's files are at fault, the estimate will say so
            raise _PartedError("program", 0.0) from None
        reloads = []
        if _texts(sources) != _texts(moment.sources):
            build_controller(replace(setup, rap_sources=sources))  # it refuses what `run` would refuse
            reloads = [OperatorEvent("reload", {"sources": [list(source) for source in sources]})]
        follower = Follower(reader, simulator, moment.cycles, reloads, not (reloads or has_other_edits))
        session.follower = follower
        if session.preamble.versions == preamble.versions and not (has_other_edits or setup.user_classes):
            follower.recognition = session.controller.equipment.recognition  # it would find just the same
        has_arrived = False
        operators: list[Operator] = [Waiting(each, lambda: has_arrived) for each in self._watchers(session)]
        operators.append(Understudy(TypedOrders(reader, simulation), follower))
        with drafted(self._log_path) as draft:  # it is not known to be this fork until the moment is reached
            cycles = session.cycles(follower, "sim", SimulatorScore(simulator.world), draft, operators)
            _reach(moment, follower, cycles)
        has_arrived = True
        return run_to_end(cycles)

    def _estimate(self, setup: Setup, moment: Moment, why: str) -> Report:
        """The shipped RAPs are today's, since those of an old log may not fit today's skills."""
        logged, (orders, _) = logged_simulation(self._reader), read_operator(self._reader)
        mission, simulation = stage_moment(simulable(setup.mission), moment, logged, orders)
        own = with_edits([source for source in moment.sources if not is_shipped(source)], self._edits)
        setup = replace(setup, mission=mission, rap_sources=(*shipped_sources(), *own))
        origin = fmt.Fork(self._reader.path.name, moment.time_s, estimate=True, why=why)
        session = _ForkedSession(setup, self._additions, origin)
        return session.simulate(simulation, self._log_path, self._watchers(session))


@short_collections()
def _reach(moment: Moment, follower: Follower, cycles: Generator[CycleOutput, None, Report]) -> None:
    try:
        for _ in range(moment.cycles):
            next(cycles)
            if follower.parting:
                cycles.close()
                raise _PartedError(follower.parting, follower.agreed_s)
    except StopIteration as end:
        if end.value["reason"] == INTERRUPTED:
            raise KeyboardInterrupt from None
        raise _PartedError("controller", follower.agreed_s) from None


def _edited_tasks(moment: Moment, sources: Sequence[Source]) -> tuple[str, ...]:
    before, after = definitions(moment.sources), definitions(sources)
    edited = {name for name, text in after.items() if text != before.get(name)}
    return tuple(call for call in moment.running.values() if name_of(call) in edited)


def _texts(sources: Sequence[Source]) -> list[str]:
    return [text for _, text in sources]
