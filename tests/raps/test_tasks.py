import gc
import json
import tracemalloc

import pytest

from raps import RapError
from raps.trace import TaskTree, TraceEvent
from tests.raps.rig import JournalRobot, Rig


def test_a_goal_that_holds_needs_no_method():
    rig = Rig("(define-rap (main) (succeed (at door)) (method (task-net (go door))))", facts="(at door)")
    assert (rig.finish(), rig.started) == ("succeeded", [])


def test_a_goal_that_is_reported_a_cycle_late_is_no_failure():
    rig = Rig("(define-rap (main) (succeed (at door)) (retries 0) (method (task-net (go door 2))))").tick(3)
    rig.tell("(at door)")
    assert rig.finish() == "succeeded"


def test_with_no_method_that_applies_the_task_fails():
    assert Rig("(define-rap (main) (method (context (at door)) (task-net)))").finish() == "no-method"


def test_the_least_failed_method_comes_first():
    rig = Rig("""(define-rap (main) (retries 1)
                   (method (task-net (go a :end blocked))) (method (task-net (go b :end slipped))))""")
    assert (rig.finish(), rig.started) == ("slipped", ["a", "b", "a", "b"])


@pytest.mark.parametrize(("seconds", "tries"), [(0, 2), (5, 2), (60, 1)])
def test_old_failures_can_be_forgiven(seconds, tries):
    rig = Rig(f"""
        (define-rap (main) (retries 0)
          (method (task-net (sequence (t1 (try) (on-fail ? :proceed)) (wait 6) (try)))))
        (define-rap (try) (retries 0) (forgive-after {seconds}) (method (task-net (go a :end blocked))))""")
    assert (rig.finish(), len(rig.started)) == ("blocked", tries)


def test_preconditions_must_hold_at_the_start_and_bind():
    text = "(define-rap (main) (preconditions (holding ?it)) (method (task-net (go ?it))))"
    assert Rig(text).finish() == "precondition-failed"
    rig = Rig(text, facts="(holding can)").tick()
    rig.untell("(holding can)")
    assert (rig.finish(), rig.started) == ("succeeded", ["can"])


def test_constraints_must_hold_throughout():
    rig = Rig(
        "(define-rap (main) (constraints (holding ?)) (method (task-net (go a 99))))", facts="(holding can)"
    )
    rig.tick(5).untell("(holding can)")
    assert (rig.tick().executor.result.reason, rig.story) == ("constraint-violated", "+a -a")


def test_repeat_while_chooses_again_after_each_success():
    rig = Rig(
        """(define-rap (main) (repeat-while (item ?id ? ?) (not (done ?id)))
             (method (context (item ?id ? ?) (not (done ?id)))
               (task-net (sequence (go ?id) (remember (done ?id))))))""",
        facts="(item a can 1) (item b can 2)",
    )
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b"])


@pytest.mark.parametrize(
    ("call", "visited"),
    [("(main)", ["can", "cup"]), ("(main :types (cup box))", ["cup"]), ("(MAIN :Can)", ["can"])],
)
def test_optional_parameters_and_lists(call, visited):
    rig = Rig(
        """(define-rap (main (?types (can cup)))
             (method (task-net (sequence (if ?types can) (if ?types cup)))))
           (define-rap (if ?types ?type)
             (method (context (member ?type ?types)) (task-net (go ?type))) (method (task-net)))""",
        task=call,
    )
    assert (rig.finish(), rig.started) == ("succeeded", visited)


def test_later_extensions_come_first():
    rig = Rig("""(extend-rap main (method (task-net (go b :end blocked))))
                 (define-rap (main) (method (task-net (go c))))
                 (extend-rap main (method (task-net (go a :end blocked))))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b", "c"])


def test_the_task_may_be_a_skill_and_is_checked():
    assert Rig("", task="(go a)").finish() == "succeeded"
    with pytest.raises(RapError, match="task:1:2: unknown RAP or skill og"):
        Rig("", task="(og a)")
    with pytest.raises(RapError, match="task:1:1: expected one call"):
        Rig("", task=" ")


MONITORED = """
(define-rap (main) (retries 0) (method (task-net (work (work)) (watch (watch) (until-end work)))))
(define-rap (watch) (monitor-state (alarm ?level) (not (handled ?level))) (repeat-while true) (priority 5)
  (method (task-net (sequence (go home) (wait 3) (pan done) (remember (handled ?level))))))
"""


def interrupted(work, cycle=3, **options):
    rig = Rig(f"{MONITORED} (define-rap (work) (retries 0) {work})", **options).tick(cycle)
    rig.tell("(alarm 1)")
    return rig


def test_a_repeating_monitor_sleeps_again():
    rig = interrupted("(method (task-net (go far 100)))")
    rig.tick(50).tell("(alarm 2)")
    assert (rig.finish(), rig.started) == ("succeeded", ["far", "home", "done", "far", "home", "done", "far"])


def test_a_monitor_keeps_a_resource_between_its_steps():
    rig = interrupted("(method (task-net (sequence (grip a 10) (go b))))")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "home", "done", "a", "b"])


def test_a_monitor_leaves_alone_a_task_that_needs_nothing_of_its():
    rig = interrupted("(method (task-net (grip a 60)))")
    assert (rig.finish(), rig.story) == ("succeeded", "+a +home -home +done -done -a")


def test_the_victim_cleans_up_before_the_monitor_drives():
    rig = interrupted("(method (task-net (go far 20)) (on-exit (wait 1) (go back)))", robot=JournalRobot(3))
    assert (rig.finish(), rig.started) == ("succeeded", ["far", "back", "home", "done", "far", "back"])


def test_time_spent_suspended_does_not_count_against_a_timeout():
    assert interrupted("(timeout 2) (method (task-net (go far 15)))").finish() == "succeeded"
    assert interrupted("(timeout 2) (method (task-net (go far 19)))").finish() == "timeout"


def test_equal_priorities_take_turns():
    rig = Rig("""(define-rap (main) (method (task-net (visit a) (visit b))))
                 (define-rap (visit ?to) (priority 1) (method (task-net (go ?to))))""")
    assert (rig.finish(), rig.story) == ("succeeded", "+a -a +b -b")


def test_a_negative_priority_runs_in_the_gaps():
    rig = Rig("""(define-rap (main) (method (task-net (t1 (idle) (until-end t2))
                                                      (sequence (wait 1) (go a) (t2 (wait 1))))))
                 (define-rap (idle) (priority -1) (method (task-net (turn about 99))))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["about", "a", "about"])


def test_a_monitor_can_wait_for_a_fact_to_grow_old():
    text = "(define-rap (main) (monitor-state (held-for ?s (alarm 1)) (> ?s 2.95)) (method (task-net)))"
    rig = Rig(text, facts="(alarm 1)")
    rig.finish()
    assert rig.now_s == pytest.approx(3.0)


def test_a_running_call_keeps_its_rap_if_a_reload_changes_the_parameters():
    text = "(define-rap (main) (method (task-net (sequence (go a) (visit {})))))"
    rig = Rig(text.format("b") + "(define-rap (visit ?to) (method (task-net (go ?to))))").tick()
    rig.executor.reload(
        [("new.rap", text.format("b c") + "(define-rap (visit ?to ?via) (method (task-net (go ?via))))")]
    )
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b"])


def test_the_task_tree_can_be_rebuilt_from_json():
    rig = interrupted("(method (task-net (go far 100)))").tick()
    tree = TaskTree(TraceEvent(*event) for event in json.loads(json.dumps(rig.trace)))
    assert [(depth, node.call, node.state) for depth, node in tree.walk()] == [
        (0, "(main)", "running"),
        (1, "(work)", "suspended"),
        (1, "(watch)", "running"),
        (2, "(go home)", "running"),
    ]


def test_a_loop_that_makes_progress_keeps_memory_flat():
    rig = Rig("""(define-rap (main) (repeat-while true) (method (task-net (leg))))
                 (define-rap (leg) (timeout 99999) (constraints (not (alarm ?)))
                   (method (task-net (t1 (go a 1) (wait-for (holding ?) :proceed))
                                     (t2 (look b 9) (until-end t1)))))""")

    def bytes_after(cycles):
        for _ in range(cycles):
            rig.tick().memory.drain_changes()
            for record in (rig.trace, rig.robot.journal, rig.robot.releases):
                record.clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        growth = -bytes_after(300) + bytes_after(1000)
    finally:
        tracemalloc.stop()
    assert growth < 30_000  # one small object a turn would be more


def test_a_step_has_at_least_its_callers_priority():
    rig = Rig("""(define-rap (main) (method (task-net (errand a) (errand b))))
                 (define-rap (errand ?to) (priority 2) (method (task-net (sequence (go ?to) (dawdle)))))
                 (define-rap (dawdle) (priority 1) (method (task-net (go slowly))))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b", "slowly", "slowly"])


def test_a_quoted_number_counts_where_only_a_number_will_do():
    text = """(define-rap (main) (retries "0") (timeout "9.5") (method (task-net (errand "3"))))
              (define-rap (errand ?n)
                (method (context (< ?n "4")) (task-net (sequence (go "101" ?n) (wait (* ?n "0.1"))))))"""
    quoted, bare = Rig(text), Rig(text.replace('"101"', "room").replace('"', ""))
    assert (quoted.finish(), bare.finish(), quoted.started) == ("succeeded", "succeeded", ["101"])
    assert quoted.now_s == bare.now_s == pytest.approx(0.6)


@pytest.mark.parametrize("edit", ["; a comment", "(define-rap (other))"])
def test_a_reload_gives_a_running_task_no_further_try(edit):
    text = "(define-rap (main) (retries 1) (method (task-net (go a :cycles 5 :end blocked))))"
    rig = Rig(text).tick(8)
    assert rig.executor.reload([("test.rap", text + edit)])
    assert (rig.finish(), rig.started) == ("blocked", ["a", "a"])
