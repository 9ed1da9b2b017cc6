"""The real controller and the simulator, joined with nothing between them."""

from functools import cache

from config.simulation import Simulation
from drivers.sim.simulator import Simulator
from models.library import Library
from raps.sources import read_sources
from robot_app import Skill
from robot_app.control.controller import Controller
from robot_app.control.cycle import CycleInput, OperatorEvent, Setup
from robot_app.session.operators.script import Script
from robot_app.session.scoring import SimulatorScore
from tests.drivers.sim.rooms import room

shipped_library = cache(Library.shipped)


def mission_with(task="(collect-trash)", base=None, **changes):
    return (base or room()).model_copy(update={"task": task, "time_limit_s": 400.0, **changes})


class Charge(Skill):
    resources = ("base",)
    speed: float = 3.0
    turn: float = 0.0

    def step(self):
        self.robot.drive(self.speed, self.turn)


class Rig:
    def __init__(self, mission, seed=1, raps="", skills=(), variant=None, world=None, **simulation):
        sources = (*read_sources(), ("test.rap", raps))
        self.controller = Controller(Setup(mission, sources, shipped_library(), skills, seed))
        settings = Simulation(**{"grasp_failure": 0, "drops": 0, **simulation})
        self.simulator = Simulator(world or mission, settings, seed, variant)
        self.operators = [Script(settings, self.controller)]
        self.world = self.simulator.world
        self.output, self.time_s, self.facts, self.trace = None, 0.0, set(), []

    def step(self, *events, alter=lambda senses: senses, is_cut=False):
        """An event is an OperatorEvent or just its kind. While the link is cut, no bytes pass either way."""
        senses = alter(self.simulator.exchange(self.output.data if self.output and not is_cut else b""))
        senses = senses._replace(data=b"") if is_cut else senses
        self.time_s = senses.time_s
        assert not (self.output and self.output.ending), "the session is over"
        events = [OperatorEvent(each) if isinstance(each, str) else each for each in events]
        inputs = CycleInput(senses, (*events, *(each for op in self.operators for each in op.events())))
        self.output = self.controller.step(inputs)
        for operator in self.operators:
            operator.observe(inputs, self.output)
        self.trace += self.output.trace
        for asserted, fact, _ in self.output.fact_changes:
            (self.facts.add if asserted else self.facts.discard)(fact)
        return self.output

    def run(self, until=lambda: False, **faults):
        """To the mission's end, or until the condition holds."""
        while not self.step(**faults).ending and not until():
            pass
        return self

    @property
    def speed_m_s(self):
        return self.output.telemetry.command[0]

    def report(self):
        account = self.controller.account
        return SimulatorScore(self.world).score(account) | account.report()

    def incidents(self):
        return [each["kind"] for each in self.controller.account.incidents.listed()]

    def failures(self):
        ends = [event.details for event in self.trace if event.kind == "end"]
        return {end["reason"] for end in ends if end["outcome"] == "failed"}
