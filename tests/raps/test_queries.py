import pytest

from tests.raps.rig import Rig

FACTS = '(item a can 3) (item b cup 1) (item c can 2) (pair x x) (pair x y) (at "Front Door")'


def choose(context):
    rig = Rig(f"(define-rap (main) (method (context {context}) (task-net)))", facts=FACTS).tick()
    (choice,) = rig.details("choice")
    return " ".join(choice["bindings"].values()) if choice["method"] else choice["rejected"][0][1]


@pytest.mark.parametrize(
    ("context", "values"),
    [
        ("(item ?id can ?)", "a"),
        ("(item ?id :CAN 2.0)", "c"),
        ("(pair ?a ?a)", "x"),
        ("(pair ?a ?b) (!= ?a ?b)", "x y"),
        ('(at "FRONT door") (at ?place)', '"Front Door"'),
        ("(or (item ?id box ?) (item ?id cup ?x))", "b"),
        ("(item ?id ? ?x) (not (and (item ? ? ?less) (< ?less ?x)))", "b 1"),
        ("(best ?x (item ?id can ?x))", "c 2"),
        ("(best (- ?x) (item ?id ? ?x))", "a 3"),
        ("(count ?n (item ? can ?))", "2"),
        ("(member ?type (box cup)) (item ? ?type ?)", "cup"),
        ("(item ?id ?type ?) (member ?type (box cup))", "b cup"),
        ("(item a ? ?x) (item ?id ? (- ?x 1))", "c 3"),
        ("(= ?d (distance 0 0 3 (max 1 (* 2 2))))", "5.0"),
        ("(age ?s (pair x y))", "0.0"),
    ],
)
def test_a_query_binds_its_first_solution(context, values):
    assert choose(context) == values


@pytest.mark.parametrize(
    ("context", "clause"),
    [
        ("(item ?id box ?x)", "(item ?id box ?x)"),
        ("(and (item ?id cup ?x) (holding ?id))", "(holding b)"),
        ("(not (item ? can ?))", "(not (item ? can ?))"),
        ("(item a ?type ?) (> ?type 1)", "(> can 1)"),
        ("(item b ? ?x) (> (/ 1 (- ?x 1)) 0)", "(> (/ 1 (- 1 1)) 0)"),
        ("(best ?x (item ? box ?x))", "(best ?x (item ? box ?x))"),
        ("false", "false"),
    ],
)
def test_a_query_that_fails_names_the_clause_with_its_values(context, clause):
    assert choose(context) == f"{clause} does not hold"


def test_erased_facts_can_be_queried():
    rig = Rig("""(define-rap (main) (method (task-net (sequence (look can) (wait 2) (recall)))))
                 (define-rap (recall) (method (context (erased ?ago (seen ?it))) (task-net)))""")
    rig.finish()
    assert rig.details("choice")[-1]["bindings"] == {"?ago": "2.0", "?it": "can"}
