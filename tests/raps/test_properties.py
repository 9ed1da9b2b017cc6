import random
import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raps import RapError
from raps.forms import File
from raps.language.checker import Checker, check
from raps.language.problems import Problems
from raps.language.reader import read
from raps.sources import shipped_sources
from raps.testing.notation import compile_tests
from raps.trace import TaskTree
from robot_app.authoring.workspace import read_inputs
from robot_app.control.vocabulary import litter_vocabulary
from tests.raps.rig import SKILLS, JournalRobot, Rig

SHIPPED_SKILLS = read_inputs((), ()).skills
VOCABULARY = litter_vocabulary(SHIPPED_SKILLS, ["paper"], ["cans"])
RESOURCES = {skill.__name__.lower(): skill.resources for skill in SKILLS}
RAP_COUNT = 5


class RandomRaps:
    """RAPs call only later ones, and every skill ends, so every task must end."""

    def __init__(self, rng):
        self.rng = rng
        self.numbers = count()

    def library(self):
        text, checker, readings = "", Checker(Rig("", task="(go)").executor.program.skills, None, False), []
        for number in reversed(range(RAP_COUNT)):
            while not add_if_sound(checker, readings, rap := self.rap(number)):
                pass
            text += rap
        for level in (5, 6):
            text += f"""(define-rap (m{level}) (monitor-state (alarm {level})) (repeat-while true)
                          (priority {level - 3}) (method (task-net (sequence (turn) {self.call(1)}))))"""
        watchers = "(w5 (m5) (until-end w) (on-fail ? :proceed)) (w6 (m6) (until-end w) (on-fail ? :proceed))"
        return f"{text} (define-rap (main) (retries 0) (method (task-net (w (r0)) {watchers})))"

    def rap(self, number):
        rng = self.rng
        options = [
            (0.5, f"(priority {rng.randint(-1, 3)})"),
            (0.25 * bool(number), f"(monitor-state (alarm {rng.randint(1, 2)}))"),
            (0.2, f"(timeout {rng.choice([0, 0.3, 2])})"),
            (0.15, "(constraints (not (alarm 3)))"),
            (0.1, "(succeed (alarm 4))"),
            (0.1, "(repeat-while (alarm 3))"),
            (0.5, "(forgive-after 0)"),
        ]
        clauses = " ".join(clause for chance, clause in options if rng.random() < chance)
        methods = " ".join(self.method(number) for _ in range(rng.randint(1, 2)))
        return f"(define-rap (r{number}) (retries {rng.randint(0, 1)}) {clauses} {methods})\n"

    def method(self, number):
        rng = self.rng
        labels = [f"t{index}" for index in range(rng.randint(1, 4))]
        steps = [f"({label} {self.call(number)} {self.clause(labels)})" for label in labels]
        split = rng.randint(0, len(steps))
        exits = " ".join(self.call(number) for _ in range(rng.choice([0, 0, 1, 2])))
        ordered, unordered = " ".join(steps[:split]), " ".join(steps[split:])
        return f"(method (task-net (sequence {ordered}) {unordered}) (on-exit {exits}))"

    def call(self, number):
        rng = self.rng
        if number < RAP_COUNT - 1 and rng.random() < 0.55:
            return f"(r{rng.randint(number + 1, RAP_COUNT - 1)})"
        if rng.random() < 0.15:
            return rng.choice(["(wait .3)", "(fail oops)", "(remember (note))"])
        end = rng.choice(["succeed"] * 6 + ["blocked", "raise"])
        skill = rng.choice(["go", "go", "turn", "grip", "pan", "look"])
        return f"({skill} c{next(self.numbers)} {rng.randint(0, 5)} {end})"

    def clause(self, labels):
        label = self.rng.choice(labels)
        clauses = [
            f"(until-end {label})",
            f"(until-start {label})",
            f"(on-fail ? {label})",
            "(on-fail ? :proceed)",
        ]
        clauses += [f"(wait-for (alarm 2) {target})" for target in (label, ":proceed", ":terminate")]
        return self.rng.choice([*clauses, f"(for {label} (not (alarm 1)))", "(timeout .4)", *[""] * 9])


def add_if_sound(checker, readings, text):
    """One checker redoes only what the new RAP can affect."""
    reading = read(File("test.rap", text), problems := Problems())
    checker.check([*readings, reading], problems)
    readings += [] if problems.found else [reading]
    return not problems.found


class StrictRobot(JournalRobot):
    """Its journal also shows when each resource came to rest."""

    def release(self, resources):
        if is_at_rest := super().release(resources):
            self.journal.append(("rest", resources, None))
        return is_at_rest


def run_random_mission(seed):
    rng = random.Random(seed)
    text = RandomRaps(rng).library()
    rig = Rig(text, robot=StrictRobot(rng.choice([0, 0, 3])))
    cancel_at, is_cancelled = rng.choice([None, rng.randint(0, 25)]), False
    for cycle in range(20_000):
        if cycle < 60 and rng.random() < 0.6:
            rng.choice([rig.tell, rig.untell])(f"(alarm {rng.randint(1, 6)})")
        if cycle == 60:  # the monitors that are waited for wake, and no loop goes on
            rig.tell("(alarm 1) (alarm 2)")
            rig.untell("(alarm 3) (alarm 5) (alarm 6)")
        if cycle == cancel_at:
            rig.executor.cancel()
            is_cancelled = True
        if rig.executor.result or rig.tick().executor.result:
            break
    assert rig.executor.result, text
    assert (rig.executor.result.reason == "cancelled") == is_cancelled
    return rig.tick(4)


@pytest.mark.parametrize("first_seed", range(0, 240, 60))
def test_random_nets_disable_each_skill_once_and_never_share_a_resource(first_seed):
    started = interrupted = 0
    for seed in range(first_seed, first_seed + 60):
        rig = run_random_mission(seed)
        enabled, taken = set(), set()
        for what, skill, _ in rig.robot.journal:
            if what == "start":
                assert skill not in enabled and taken.isdisjoint(RESOURCES[skill]), seed
                enabled.add(skill)
                taken.update(RESOURCES[skill])
                started += 1
            elif what == "stop":
                enabled.remove(skill)
            else:
                taken.difference_update(skill)
        assert not enabled and not taken and not rig.memory.facts("seen"), seed
        assert not TaskTree(rig.trace).nodes, seed
        interrupted += any(each["state"] == "suspended" for each in rig.details("state"))
    assert started > 100 and interrupted > 5


def assert_only_located_errors(*sources):
    program, forms, problems = check(sources, SHIPPED_SKILLS, VOCABULARY)
    compile_tests(forms, program, problems)
    try:
        problems.raise_any()
    except RapError as error:
        texts = dict(sources)
        for line in str(error).removesuffix("\nstopped after 200 errors").split("\n")[::3]:
            name, row, column = re.match(r"(.*?):(\d+):(\d+): \S", line).groups()
            assert int(column) <= len(re.split("\r\n|\r|\n", texts[name])[int(row) - 1]) + 1


@settings(max_examples=200)
@given(st.text() | st.text('()";\\?:. \n\rae1-'))
def test_arbitrary_text_gives_only_located_errors(text):
    assert_only_located_errors(("any.rap", text))


def mangle(text, rng):
    tokens = re.findall(r"[()]|[^\s();]+", re.sub(";.*", "", text))
    words = [token for token in tokens if token not in "()"]
    for _ in range(rng.randint(1, 12)):
        index = rng.randrange(len(tokens))
        if tokens[index] not in "()" or rng.random() < 0.05:
            tokens[index] = rng.choice(
                [rng.choice(words), "", "()", "3", '"s"', "?new", ":key", f"({tokens[index]})"]
            )
    return " ".join(tokens)


def test_mangled_raps_and_tests_give_only_located_errors():
    rng, sources = random.Random(1), shipped_sources()
    for _ in range(40):
        assert_only_located_errors(*((name, mangle(text, rng)) for name, text in sources))
