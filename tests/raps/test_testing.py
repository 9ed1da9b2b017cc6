import re

import pytest

from raps import RapError
from raps.language.checker import check
from raps.testing.notation import compile_tests
from raps.testing.running import run_test, unreached_methods
from skills.framework.declaration import declare
from skills.framework.notes import Notes
from tests.raps.rig import SKILLS

RAPS = """
(define-rap (get ?it)
  (succeed (holding ?it))
  (method known
    (context (item ?it ? ?))
    (task-net (sequence (t1 (reach ?it) (wait-for (ping ?) :terminate)) (grip ?it))))
  (method search
    (context (not (item ?it ? ?)))
    (task-net (sequence (t1 (look) (wait-for (seen ?it) :proceed)) (grip ?it)))))
(define-rap (reach ?it) (timeout 3600) (retries 0) (method drive (task-net (go ?it :cycles (+ 2 3)))))
(define-rap (roam) (repeat-while true) (method on (task-net (go))))
"""
KNOWN = "(given (item a can 1)) (run (get a)) (on (grip ?it) (assert (holding ?it)))"


def load(clauses):
    skills = {each.name: each for each in map(declare, SKILLS)}
    program, forms, problems = check([("a.rap", f"{RAPS}(define-test t {clauses})")], skills)
    tests = compile_tests(forms, program, problems)
    problems.raise_any()
    return tests[0], program


def faults(clauses):
    return [message for _, message in run_test(*load(clauses), Notes).faults]


@pytest.mark.parametrize(
    "clauses",
    [
        f"{KNOWN} (expect-calls (go a 5) (grip a)) (expect-facts (holding a) (not (at ?)))",
        f"{KNOWN} (expect-calls ... (grip)) (expect-no-calls (look) (go b))",
        f"{KNOWN} (expect-calls ... (go :end succeed) ... (grip ?) ...)",
        f"{KNOWN} (on (go) (fail blocked)) (on (go)) (on (reach)) (expect-calls (reach a) (grip a))",
        f"{KNOWN} (on (reach) (fail blocked)) (on (reach)) (expect-calls (reach a) (reach a) (grip a))",
        f"{KNOWN} (on (go) (signal (ping x)) (assert (at x))) (expect-result (failed ping))"
        " (expect-facts (not (at x)))",
        f"{KNOWN} (on (go) (keep-running)) (expect-result (failed timeout))",
        f"{KNOWN} (on (go) (after 10)) (at-time 9 (cancel)) (expect-result cancelled) (expect-calls (go))",
        f"{KNOWN} (on (go) (erase (item ? can ?)) (fail lost)) (expect-calls (go) (look) (grip))",
        "(run (get a)) (on (look) (report (seen a)) (keep-running)) (on (grip) (assert (holding a)))",
        "(run (get a)) (on (look) (keep-running)) (expect-result running)",
        "(run (get a)) (on (look) (after 60)) (at-time 30 (assert (holding a))) (expect-calls (look) (grip))",
        "(run (roam) 2.5) (expect-result running) (expect-calls (go) (go) (go))",
    ],
)
def test_a_true_test_passes(clauses):
    assert faults(clauses) == []


@pytest.mark.parametrize(
    ("clauses", "fault"),
    [
        (f"{KNOWN} (expect-calls (go b) (grip a))", "expected (go b), but call 1 is (go :to a :cycles 5)"),
        (f"{KNOWN} (expect-calls (go a))", "call 2, (grip :to a), was not expected"),
        (f"{KNOWN} (expect-calls ... (grip) (go))", "expected (go), but no such call follows"),
        (f"{KNOWN} (expect-no-calls (grip))", "(grip :to a) was called"),
        (f"{KNOWN} (expect-facts (holding ?it) (at ?it))", "at the end, (at a) does not hold"),
        (f"{KNOWN} (expect-result failed)", "the result is succeeded, not failed"),
        ("(run (get a))", "the result is (failed goal-not-reached), not succeeded"),
        (
            "(run (get a)) (expect-result (failed x))",
            "the result is (failed goal-not-reached), not (failed x)",
        ),
        ("(run (roam))", "the task goes on and on; to stop it, write (run CALL SECONDS)"),
    ],
)
def test_a_false_test_fails_and_says_how(clauses, fault, monkeypatch):
    monkeypatch.setattr("raps.testing.running.MAX_EVENTS", 1000)
    assert faults(clauses) == [fault]


@pytest.mark.parametrize(
    ("clauses", "message"),
    [
        ("", "has no (run CALL)"),
        (f"{KNOWN} (given (holdin a))", "did you mean holding?"),
        (f"{KNOWN} (expect-call (go))", "did you mean expect-calls?"),
        (f"{KNOWN} (on (go) (signal (pong a)))", "did you mean ping?"),
        (f"{KNOWN} (on (go) (assert (at ?to)))", "unbound variable ?to"),
        (f"{KNOWN} (expect-calls (wait 1))", "wait is built in"),
    ],
)
def test_tests_are_checked_too(clauses, message):
    with pytest.raises(RapError, match=re.escape(message)):
        load(clauses)


def test_methods_that_no_test_chose_are_found():
    test, program = load(KNOWN)
    unreached = unreached_methods(program, [run_test(test, program, Notes)], {"a.rap"})
    assert [method.name for _, method in unreached] == ["search", "on"]


def test_what_is_said_is_expected_in_order():
    assert faults('(run (say "Found" 2 cups)) (expect-said "found 2")') == []
    assert faults('(run (say a)) (expect-said "a" "a")') == ['no further message contains "a"']


def test_a_test_goes_on_when_a_monitor_pre_empts_a_skill():
    raps = """) (define-rap (main) (method (task-net (work (go a)) (watch (flee) (until-end work)))))
      (define-rap (flee) (monitor-state (alarm ?)) (priority 1) (method (task-net (turn b)))"""
    clauses = """(run (main)) (on (go) (keep-running)) (at-time 5 (assert (alarm 1)))
      (expect-calls (go a) (turn b) (go a)) (expect-result running)"""
    assert faults(clauses + raps) == []
