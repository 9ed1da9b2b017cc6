"""`for-each`, `perform`, `say`, `define-task` and `define-note`."""

import random

import pytest

from raps import RapError
from raps.language.checker import load_task
from tests.raps.rig import Rig, net

ALARM = """
(define-rap (respond) (monitor-state (alarm ?)) (repeat-while true) (priority 5)
  (method (task-net (go away))))
"""


def test_each_item_gets_its_steps_in_order():
    rig = net("(for-each ?place (a b a) (go ?place) (grip ?place))")
    assert rig.finish() == "succeeded"
    assert rig.story == "+a -a +a -a +b -b +b -b +a -a +a -a"


def test_an_empty_list_succeeds_and_one_value_is_a_list_of_one():
    rig = net("(sequence (for-each ?place () (go ?place)) (for-each ?place b (go ?place)))")
    assert (rig.finish(), rig.started) == ("succeeded", ["b"])


def test_a_query_is_solved_once_when_the_loop_begins():
    rig = net("(for-each (item ?id cup ?) (go ?id))", facts="(item a cup 1) (item b can 2) (item c cup 3)")
    rig.tick().tell("(item d cup 4)")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "c"])


def test_a_call_needs_no_label_to_take_a_list():
    rig = Rig("""(define-rap (main) (method (task-net (tour (a b)))))
                 (define-rap (tour ?places) (method (task-net (for-each ?place ?places (go ?place)))))""")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b"])


def test_loops_nest():
    rig = net("(for-each ?row ((a b) (c)) (for-each ?place ?row (go ?place)))")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b", "c"])


@pytest.mark.parametrize(
    ("clause", "result", "started"), [("", "blocked", 1), ("(on-fail ? :proceed)", "succeeded", 2)]
)
def test_a_failed_step_ends_the_loop_unless_it_is_caught(clause, result, started):
    rig = net(f"(for-each ?end (blocked succeed) (t1 (go a :end ?end) {clause}))")
    assert (rig.finish(), len(rig.started)) == (result, started)


def test_a_loop_takes_a_steps_clauses():
    rig = net("(t1 (for-each ?place (a b) (go ?place :end ping)) (wait-for (ping ?to) t2)) (t2 (grip ?to))")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "a"])


@pytest.mark.parametrize(
    "work", ["(tour)", "(for-each ?row ((a b) (c d)) (for-each ?place ?row (go ?place)))"]
)
@pytest.mark.parametrize("cycles", range(1, 13))
def test_a_pre_empted_loop_goes_on_from_the_item_that_it_had_reached(work, cycles):
    text = f"""{ALARM}
    (define-rap (tour) (method (task-net (visit-all))))
    (define-rap (visit-all) (method (task-net (for-each ?place (a b c d) (go ?place)))))
    (define-rap (main) (method (task-net (work {work}) (watch (respond) (until-end work)))))"""
    rig = Rig(text).tick(cycles)
    rig.tell("(alarm 1)")
    rig.tick().untell("(alarm 1)")
    assert rig.finish() == "succeeded"
    before, _, after = "".join(rig.started).partition("away")
    assert "abcd" in (before + after, before + after[1:])


def test_a_loop_that_was_cancelled_starts_afresh():
    rig = net("(for-each ?place (a b) (go ?place))").tick(4)
    rig.executor.cancel()
    assert rig.finish() == "cancelled"
    rig.executor.start("(main)")
    assert (rig.finish(), rig.started) == ("succeeded", ["a", "b", "a", "b"])


def test_a_long_loop_is_spread_over_cycles():
    rig = net(f"(for-each ?n ({' '.join(map(str, range(3000)))}) (remember (counted ?n)))").tick()
    assert 0 < len(rig.memory.facts("counted")) < 3000
    assert (rig.finish(), len(rig.memory.facts("counted"))) == ("succeeded", 3000)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("(for-each ?place (a b))", "expected .for-each"),
        ("(for-each)", "expected .for-each"),
        ("(for-each ?place ?places (go ?place))", "unbound variable .places"),
        ("(sequence (for-each ?place (a) (go ?place)) (go ?place))", "unbound variable .place"),
        ("(for-each ?a (a) (for-each ?a (b) (go ?a)))", "bound already"),
        ("(for-each ?place (a) (og ?place))", "did you mean go"),
        ("(for-each ?place (a) (go ?place)) (turn)", "both need base"),
        ("(for-each ?place (a) (parallel (go ?place) (turn)))", "both need base"),
        ("(perform go)", "a variable or a list"),
    ],
)
def test_mistakes_are_refused_at_load(steps, message):
    with pytest.raises(RapError, match=message):
        net(steps)


PERFORM = "(define-task (main) (retries 0) (method (context (at ?task)) (task-net (perform ?task))))"


def test_a_task_is_taken_from_a_fact():
    rig = Rig(PERFORM, facts="(at (go a :end slipped))")
    assert (rig.finish(), rig.started) == ("slipped", ["a"])


def test_a_task_is_built_from_variables_and_keeps_its_keywords():
    rig = net("(for-each ?skill (go grip) (perform (?skill :cycles 0 :to ?skill)))")
    assert (rig.finish(), rig.started) == ("succeeded", ["go", "grip"])


def test_a_task_read_from_text_keeps_its_strings_and_numbers_through_memory():
    rig = Rig(PERFORM + "(define-rap (note ?a ?b) (method (task-net (remember (noted ?a ?b)))))")
    task = load_task('(note "Front Door" :b 0.12345)', "operator", rig.executor.program)
    rig.memory.add("operator", ("at", task.form), 0)
    assert rig.finish() == "succeeded"
    assert repr(rig.memory.facts("noted")) == "[('noted', 'Front Door', 0.12345)]"


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("(og a)", "did you mean go?"),
        ("(go a :cycles soon)", "for cycles"),
        ("(world)", "always on"),
        ("(go ?x)", "unbound variable"),
        ("7", "expected a call"),
        ("()", "expected a call"),
    ],
)
def test_a_faulty_task_fails_before_anything_runs(task, message):
    rig = Rig(PERFORM, facts=f"(at {task})")
    assert (rig.finish(), rig.started) == ("bad-argument", [])
    assert message in rig.details("error")[0]["message"]


def test_the_new_steps_names_remain_free_for_raps_and_labels():
    text = """(define-rap (for-each ?place) (method (task-net (perform (go ?place)))))
              (define-rap (main) (method (task-net (for-each a))))"""
    rig = Rig(text)
    assert (rig.finish(), rig.started) == ("succeeded", ["a"])


@pytest.mark.parametrize(("form", "attempts"), [("define-rap", 2), ("define-task", 4)])
def test_define_task_counts_failures_afresh_at_each_call(form, attempts):
    text = f"""({form} (try) (retries 1) (method (task-net (go a :end blocked))))
               (define-rap (main) (method (task-net (for-each ?n (1 2) (t1 (try) (on-fail ? :proceed))))))"""
    rig = Rig(text)
    assert (rig.finish(), len(rig.started)) == ("succeeded", attempts)


def test_say_joins_its_values_and_any_number_of_steps_may_speak_at_once():
    rig = net('(say "Found" (+ 1 1) :cups (a "B c")) (say again)')
    assert rig.finish() == "succeeded"
    assert rig.details("say") == [{"message": 'Found 2 cups (a "B c")'}, {"message": "again"}]


def test_a_declared_note_can_be_queried_and_forgotten():
    text = """(define-note (open ?room))
              (define-rap (main) (method (context (open ?room)) (task-net (forget (open ?room)))))"""
    rig = Rig(text)
    rig.runner.notes.remember(("open", "lab"), 0)
    assert (rig.finish(), rig.memory.facts("open")) == ("succeeded", [])


@pytest.mark.parametrize("form", ["(define-note)", "(define-note open)", "(define-note (a) (b))"])
def test_a_faulty_note_declaration_is_refused(form):
    with pytest.raises(RapError, match=r"expected \(define-note"):
        Rig(form)


def test_a_note_may_share_a_predicates_name_if_it_is_read_in_its_own_shape():
    rig = net("(sequence (remember (at a b)) (t1 (wait) (wait-for (at ? b) :proceed)))")
    assert rig.finish() == "succeeded"
    with pytest.raises(RapError, match="wrong number of values"):
        net("(remember (at a b))")


def test_any_value_is_either_performed_or_refused():
    rng = random.Random(3)
    atoms = [
        "go",
        "say",
        "perform",
        "for-each",
        "remember",
        "wait",
        "at",
        "to",
        ":to",
        ":",
        "?x",
        "+",
        "",
        1,
        -2.5,
    ]

    def value(depth):
        is_atom = depth == 3 or (depth and rng.random() < 0.8)
        return rng.choice(atoms) if is_atom else tuple(value(depth + 1) for _ in range(rng.randrange(4)))

    rig, results = Rig(PERFORM), set()
    for _ in range(600):
        rig.memory.update("operator", [("at", value(0))], 0)
        rig.tick(4).executor.cancel()
        results.add(rig.finish())
        rig.executor.start("(main)")
    assert results == {"succeeded", "bad-argument", "cancelled"}
