"""Types, zones and places in RAPs, as `rap check` and `run` see them."""

import json
from pathlib import Path

import pytest

from config.errors import InputError
from config.mission import Zone
from memory import Memory
from raps import Executor, RapError
from raps.sources import shipped_sources
from robot_app.control.catalogue import shipped_skills
from robot_app.control.checks import load_checked
from skills.framework.contract import Skill
from skills.framework.declaration import declare
from skills.framework.runner import SkillRunner
from tests.robot_app.control.rig import mission_with

TYPOS = """(define-rap (go) (method (task-net (t1 (go-to 1 1) (on-fail no-pth :proceed)))))
(extend-rap sort-load (method m (context (holding pepsi-can)) (task-net (deliver cnas))))"""
FOREIGN = "(define-rap (recycle) (method (task-net (sequence (fetch bottle) (deliver glass)))))"


class Beep(Skill):
    predicates = ("(beeped ?type)",)
    type: str

    def step(self):
        return self.succeed()


def load(text, task="(collect-trash)", skills=(Beep,)):
    zones = {"cans": Zone(area=(3, 1, 4, 2), takes=("pepsican",))}
    declarations = {each.name: each for each in map(declare, (*shipped_skills(), *skills))}
    sources = (*shipped_sources(), ("a.rap", text))
    return load_checked(
        mission_with(task=task, zones=zones, places={"desk": (2, 1)}),
        sources,
        declarations,
        ["PepsiCan", "paper"],
    )


def test_check_and_run_report_all_typos_at_once(cli):
    cli("init .")
    Path("a.rap").write_text(TYPOS)
    status, output = cli("rap check a.rap")
    assert (status, output.splitlines()[::3]) == (
        1,
        [
            "a.rap:1:61: unknown reason no-pth; did you mean no-path?",
            "a.rap:2:51: type cannot be pepsi-can; did you mean pepsican?",
            "a.rap:2:82: zone cannot be cnas; did you mean cans?",
        ],
    )
    assert cli("run mission.yaml --raps a.rap") == (2, output)


def test_check_refuses_a_foreign_name_only_when_it_is_told_what_is_valid(cli):
    cli("init .")
    Path("a.rap").write_text(FOREIGN)
    Path("models").mkdir()
    Path("models/library.json").write_text(json.dumps({"types": ["carton"]}))
    assert cli("rap check a.rap")[0] == 0
    assert cli("rap check a.rap --mission mission.yaml")[1].startswith("a.rap:1:75: zone cannot be glass")
    assert cli("rap check a.rap --models models")[1].startswith("a.rap:1:58: type cannot be bottle")
    assert cli("rap check a.rap --models .")[0] == 2


def test_a_broken_mission_matters_to_check_only_if_it_is_named(cli):
    Path("a.rap").write_text(FOREIGN)
    Path("mission.yaml").write_text("zones: [")
    assert (cli("rap check a.rap")[0], cli("rap check a.rap --mission mission.yaml")[0]) == (0, 2)


@pytest.mark.parametrize(
    "body",
    [
        "(method (task-net (t1 (collect-trash :types (pepsican papr)))))",
        "(method (task-net (relay :papr)))",
        '(method (task-net (pickup "Papr")))',
        "(succeed (not (litter ? papr ? ?)))",
        "(method (context (holding ?t) (member ?t (pepsican papr))) (task-net))",
        "(method (task-net (t1 (wait) (wait-for (holding papr) :proceed))))",
    ],
)
def test_a_slip_is_refused_wherever_it_reaches_a_type(body):
    with pytest.raises(RapError, match=r"a.rap:1:\d+: types? cannot be .*; did you mean paper\?"):
        load(f"(define-rap (unused) {body}) (define-rap (relay ?what) (method (task-net (fetch ?what))))")


def test_a_slip_in_a_reloaded_file_keeps_the_old_library():
    program, _ = load("")
    memory = Memory()
    executor = Executor(program, SkillRunner(shipped_skills(), None, memory), memory)
    assert executor.reload([*shipped_sources(), ("a.rap", FOREIGN)])
    assert not executor.reload([*shipped_sources(), ("a.rap", FOREIGN.replace("glass", "cnas"))])


def test_a_slip_in_a_default_is_refused():
    with pytest.raises(RapError, match="zone cannot be cnas"):
        load("(define-rap (drop (?where cnas)) (method (task-net (deliver ?where))))")


def test_another_missions_names_are_refused_only_if_the_task_can_reach_them():
    guarded = "(extend-rap sort-load (method (context (holding bottle)) (task-net (deliver glass))))"
    load(FOREIGN + guarded)
    with pytest.raises(RapError, match="type cannot be bottle; valid here: paper, pepsican"):
        load(FOREIGN, "(recycle)")


@pytest.mark.parametrize(
    "task", ["(beep loud)", "(beep papr)", "(signal loud)", "(visit desk)", "(deliver none)"]
)
def test_a_users_own_type_or_zone_is_left_alone(task):
    load(
        """(define-rap (signal ?type) (succeed (beeped papr)) (method (task-net (beep ?type))))
           (define-rap (visit ?zone)
             (method (context (zone ?zone ?x ?y)) (task-net (go-to ?x ?y)))
             (method (context (location ?zone ?x ?y)) (task-net (go-to ?x ?y))))""",
        task,
    )


def test_a_skill_that_replaces_a_shipped_one_has_its_own_types():
    class ColourDetectObj(Beep):
        predicates = next(each for each in shipped_skills() if each.__name__ == "ColourDetectObj").predicates

    load("", "(colour-detect-obj red)", [ColourDetectObj])


def test_a_misspelt_zone_in_the_task_is_refused():
    with pytest.raises(InputError, match=r"task: there is no zone 'cnas'.*did you mean 'cans'\?"):
        load("", "(deliver cnas)")


VISITS = """(define-rap (visit ?place) (method (context (location ?place ?x ?y)) (task-net (go-to ?x ?y))))
(define-rap (tour ?places) (method (task-net (for-each ?place ?places (visit ?place)))))"""


@pytest.mark.parametrize("task", ["(visit dsk)", "(tour (home dsk))", "(tour (deskside))"])
def test_a_place_that_the_mission_lacks_is_refused(task):
    with pytest.raises(InputError, match=r"task: there is no place 'd\w+'.*did you mean 'desk'\?"):
        load(VISITS, task)


def test_a_door_that_the_robot_is_to_name_counts_as_a_place():
    load(VISITS, "(go-to-door dusk)")
    load(VISITS + "(define-rap (main) (method (task-net (sequence (find-door lab) (visit lab)))))", "(main)")


def test_check_knows_the_places_of_the_mission_and_of_its_map(cli):
    cli("init .")
    Path("a.rap").write_text(VISITS + "(define-rap (main) (method (task-net (tour (desk attic)))))")
    assert cli("rap check a.rap")[0] == 0
    assert "place cannot be attic" in cli("rap check a.rap --mission mission.yaml")[1]
    Path("mission.yaml").write_text(Path("mission.yaml").read_text() + "places: {Attic: [2, 2]}")
    assert cli("rap check a.rap --mission mission.yaml")[0] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("(go-to here 2)", "expected number for x, not here"),
        ("(look dise)", r"score cannot be dise; did you mean dice\?"),
    ],
)
def test_a_constant_must_suit_the_skill_that_it_is_passed_on_to(call, message):
    look = "(define-rap (look ?how) (method (task-net (ehd-detect-obj :score ?how))))"
    for text, task in [(f"{look} (define-rap (a) (method (task-net {call})))", "(go-home)"), (look, call)]:
        with pytest.raises(RapError, match=message):
            load(text, task)


def test_a_constant_that_a_context_tests_may_be_of_any_type():
    load(
        """(define-rap (go ?x) (method (context (= ?x away)) (task-net)) (method (task-net (go-to ?x 1))))""",
        "(go away)",
    )


def test_check_refuses_a_reason_that_nothing_gives_though_it_does_no_harm(cli):
    text = "(define-rap (a) (method (task-net (t1 (go-to 1 1) (on-fail way-is-shut :proceed)))))"
    Path("a.rap").write_text(text)
    assert "unknown reason way-is-shut; did you mean" in cli("rap check a.rap")[1]
    load(text, "(a)")


def test_a_task_from_data_is_checked_against_the_mission():
    program, _ = load("")
    memory = Memory()
    executor = Executor(program, SkillRunner(shipped_skills(), None, memory), memory)
    executor.start("(perform (deliver glass))")
    executor.tick(0)
    assert executor.result.reason == "bad-argument"
    assert "zone cannot be glass" in str(executor.drain_trace())


def test_a_users_rap_and_a_shipped_skill_may_share_a_name_and_so_may_the_reverse(cli):
    class GoHome(Beep):
        """Shipped RAPs call a RAP of this name, without arguments."""

    text = "(define-rap (back-up) (method (task-net (turn 180))))"
    program, task = load(text, "(go-home loud)", [GoHome])
    assert task.type == "skill"
    calls = {(call.callee.name, call.type) for rap in program.raps.values() for call in rap.calls()}
    assert {each for each in calls if each[0] in ("back-up", "go-home")} == {
        ("back-up", "skill"),
        ("go-home", "rap"),
    }
    Path("a.rap").write_text(text + "(define-test mine (run (back-up)) (expect-calls (turn 180)))")
    assert cli("rap test a.rap") == (0, "1 passed, 0 failed; methods not reached: 0\n")
