import pytest

from tests.raps.rig import JournalRobot, Rig, net


@pytest.mark.parametrize(
    ("steps", "story"),
    [
        ("", ""),
        ("(go a 1) (pan b 2)", "+a +b -a -b"),
        ("(sequence (parallel (go a 1) (pan b 3)) (grip c))", "+a +b -a -b +c -c"),
        ("(t2 (pan b)) (t1 (go a) (for t2))", "+a -a +b -b"),
        ("(t1 (go a 1)) (t2 (pan b 99) (until-end t1))", "+a +b -a -b"),
        ("(t1 (go a 99) (until-start t3)) (sequence (pan b) (t3 (go c)))", "+a +b -b -a +c -c"),
        ("(t1 (go a 1)) (sequence (pan b 3) (t3 (grip never) (until-end t1)) (pan c))", "+a +b -a -b +c -c"),
        ("(sequence (t1 (go a 1 ping) (wait-for (ping ?to) :proceed)) (pan ?to))", "+a -a +a -a"),
        ("(sequence (t1 (look can 99) (wait-for (seen ?it) :proceed)) (go ?it))", "+can -can +can -can"),
        ("(sequence (t1 (go a 1 ping) (wait-for (ping a) r)) (go skipped)) (r (go b))", "+a -a +b -b"),
        (
            "(sequence (t1 (go a) (on-fail blocked r)) (go b)) (sequence (r (go no)) (go never))",
            "+a -a +b -b",
        ),
        ("(sequence (t1 (go a 1 blocked) (on-fail blocked :proceed)) (go b))", "+a -a +b -b"),
        ("(t1 (go a 1 slipped) (on-fail ?why r)) (r (go ?why))", "+a -a +slipped -slipped"),
        ("(sequence (t1 (go a 1 blocked) (on-fail blocked t3)) (go skipped) (t3 (go c)))", "+a -a +c -c"),
        ("(sequence (t1 (go a) (on-fail blocked t3)) (go b) (t3 (go c)))", "+a -a +b -b +c -c"),
        ("(sequence (parallel (t1 (go a 1 blocked) (on-fail ? r)) (r (go b))) (go c))", "+a -a +b -b +c -c"),
        ("(sequence (go a) (parallel (t1 (go b) (on-fail ? r)) (r (go no))) (go c))", "+a -a +b -b +c -c"),
        ("(t1 (go a 99) (timeout .3) (on-fail timeout r)) (r (go b))", "+a -a +b -b"),
    ],
)
def test_steps_run_in_the_order_that_the_net_gives(steps, story):
    rig = net(steps)
    assert (rig.finish(), rig.story) == ("succeeded", story)


def test_a_branch_skips_a_join_even_though_its_other_steps_completed():
    rig = net("""(sequence (parallel (t1 (go a 1 blocked) (on-fail ? give-up))
                                     (t2 (look b 99) (until-end t1)))
                           (grip never))
                 (give-up (go home))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["b", "a", "home"])


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("(go a 1 blocked) (pan b 99)", "blocked"),
        ("(t1 (go a 1 slipped) (on-fail blocked :proceed))", "slipped"),
        ("(fail no-luck)", "no-luck"),
        ("(t1 (go a 1 ping) (wait-for (ping ?) :terminate))", "ping"),
        ("(t1 (go a 99) (wait-for (not (holding ?)) :terminate))", "not-holding"),
        ("(sequence (t1 (go a) (wait-for (holding ?it) :proceed)) (go ?it))", "no-event"),
        ("(t1 (go a) (for t2 (holding can))) (t2 (go b))", "protection-violated"),
    ],
)
def test_a_failed_step_fails_the_method_and_stops_the_others(steps, reason):
    rig = net(steps)
    assert rig.finish() == reason
    assert rig.story.count("+") == rig.story.count("-")


@pytest.mark.parametrize(("cycle", "result"), [(5, "protection-violated"), (12, "succeeded")])
def test_a_protection_lasts_until_its_label_starts(cycle, result):
    rig = net(
        "(t1 (grip a 1) (for t3 (holding can))) (sequence (go b 10) (t3 (go c 10)))", facts="(holding can)"
    )
    rig.tick(cycle).untell("(holding can)")
    assert rig.finish() == result


def test_a_signal_reaches_a_step_above_the_skills_own():
    rig = Rig("""(define-rap (main) (method (task-net (t1 (inner) (wait-for (ping ?to) r)) (r (pan ?to)))))
                 (define-rap (inner) (method (task-net (go deep 1 ping))))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["deep", "deep"])


def test_an_event_that_holds_already_keeps_the_skill_from_starting():
    rig = net("(t1 (go a) (wait-for (holding ?) :proceed))", facts="(holding can)")
    assert (rig.finish(), rig.started) == ("succeeded", [])


@pytest.mark.parametrize(
    "step", ["(go a :cycles ?type)", "(go a (/ 1 ?x))", "(wait ?type)", "(go a (* ?type 2))"]
)
def test_a_value_of_the_wrong_type_fails_its_step_and_is_logged(step):
    rig = Rig(
        f"(define-rap (main) (method (context (item ? ?type ?x)) (task-net {step})))", facts="(item i can 0)"
    )
    assert (rig.finish(), rig.started) == ("bad-argument", [])
    assert rig.details("error")


@pytest.mark.parametrize(
    ("end", "result"), [("succeed", "succeeded"), ("blocked", "blocked"), ("raise", "skill-error")]
)
def test_clean_up_runs_in_order_however_the_method_ends(end, result):
    rig = net(f"(go a 1 {end}) (on-exit (go b 20 slipped) (pan c))", robot=JournalRobot(2))
    assert (rig.finish(), rig.story) == (result, "+a -a +b -b +c -c")


def test_the_next_step_waits_for_the_clean_up_of_one_that_was_cut_short():
    rig = Rig("""(define-rap (main) (method (task-net (t1 (roam) (until-start t3))
                                                      (sequence (pan a) (t3 (go c))))))
                 (define-rap (roam) (method (task-net (go far 99)) (on-exit (wait 1) (go back))))""")
    rig.finish()
    assert rig.started == ["a", "far", "back", "c"]


def test_notes_last_until_they_are_forgotten():
    rig = net(
        "(sequence (remember (tried a 1)) (remember (tried b 2)) (remember (tried a 3)) (forget (tried a ?)))"
    )
    rig.finish()
    assert rig.memory.facts("tried") == [("tried", "b", 2)]


def test_a_wait_takes_robot_time():
    rig = net("(wait 2.5)")
    rig.finish()
    assert rig.now_s == pytest.approx(2.5)
