import re

import pytest

from raps import RapError
from raps.language.checker import load_program
from raps.sources import read_sources
from skills.framework.declaration import declare
from tests.raps.rig import SKILLS, Rig, net, parse

DECLARATIONS = {each.name: each for each in map(declare, SKILLS)}


def errors(*texts):
    with pytest.raises(RapError) as error:
        load_program([(f"{number}.rap", text) for number, text in enumerate(texts)], DECLARATIONS)
    return str(error.value)


def test_an_error_shows_its_line_and_a_caret():
    assert errors("(define-rap (main)\n\t(succed (at a)))").splitlines() == [
        "0.rap:2:3: unknown clause succed; did you mean succeed?",
        "  \t(succed (at a)))",
        "  \t ^",
    ]


def test_all_errors_are_reported_at_once_and_in_order():
    text = "(define-rap (a) (timeout x) (method (task-net (og))))\n(define-rap (b)\n"
    text += "(define-rap (c) (method (task-net (b 1))))"
    assert re.findall(r"^0\.rap:(\d+:\d+)", errors(text), re.MULTILINE) == ["1:26", "1:48", "2:1", "3:38"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "(define-rap (a)\n  (method (context (at x)\n    (task-net)))",
            "1:1: this (define-rap is never closed; by",
        ),
        ("(define-rap (a)\n  (method (context (at x)\n    (task-net)))", "missing from the (context at 2:11"),
        ("(define-rap (a)))", "1:17: this ) closes nothing: the (define-rap at 1:1 has already ended"),
        ('(define-rap (a) "open', "1:17: this string is not closed"),
        ("(define-rap (a) (timeout 1,5))", "write a decimal point, as in 1.5"),
        ("(define-rap (a) (timeout 1e999))", "too large"),
        ("(define-rap (a (?x '(b))))", "' has no meaning here"),
        ("(define-rap (a\u200b))", "invisible character here (U+200B)"),
        ("(" * 101, "1:101: forms are nested more than 100 deep"),
        ("(defin-rap (a))", "did you mean define-rap?"),
        ("(define-rap a)", "expected (define-rap (NAME"),
        ("(define-rap (a x))", "a parameter is ?name"),
        ("(define-rap (a ?x ?x))", "appears twice"),
        ("(define-rap (go))", "go is a skill"),
        ("(define-rap (a)) (define-rap (a))", "a is defined already, at 0.rap:1"),
        ("(define-rap (a) (retries 1.5))", "a whole number"),
        ("(define-rap (a) (timeout -1))", "cannot be negative"),
        ("(define-rap (a) (succeed (at x)) (succeed (at y)))", "a second (succeed"),
        ("(define-rap (a) (succeed (at x y)))", "expected (at ?place)"),
        ("(define-rap (a) (method m))", "has no (task-net"),
        ("(define-rap (a) (method m (task-net)) (method m (task-net)))", "two methods called m"),
        ("(define-rap (main)) (extend-rap mian)", "unknown RAP mian; did you mean main?"),
        ("(define-rap (a) (succeed (at ?x)) (method (task-net (go ?x))))", "unbound variable ?x"),
        ("(define-rap (a) (method (context (not (at ?x))) (task-net (go ?x))))", "unbound variable ?x"),
        (
            "(define-rap (a) (method (context (or (at ?x) (alarm 1))) (task-net (go ?x))))",
            "unbound variable ?x",
        ),
        ("(define-rap (a) (method (context (< ?x 1) (alarm ?x)) (task-net)))", "unbound variable ?x"),
    ],
)
def test_a_faulty_definition_is_named(text, message):
    assert message in errors(text)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("(sequnce (t1 (go)) (t2 (go)))", "unknown grouping sequnce; did you mean sequence?"),
        ("(t1 (go)) (t1 (pan))", "the label t1 is used twice"),
        ("(go a soon)", "expected whole number for cycles, not soon"),
        ("(go :end blokked)", "end cannot be blokked; did you mean blocked?"),
        ("(go a :to b)", ":to is given twice"),
        ("(go :to)", ":to needs a value"),
        ("(world)", "world is always on"),
        ("(t1 (go) (wait-for (pong a) :proceed))", "did you mean ping?"),
        ("(t1 (go) (wait-for (ping) :proceed))", "expected (ping ?to)"),
        ("(t1 (go) (until-end t1))", "until-end of itself"),
        ("(t1 (go) (on-fail blocked t1))", "cyclic ordering"),
        ("(sequence (t1 (go) (on-fail ?why t2)) (t2 (pan ?why)))", "unbound variable ?why"),
        ("(remember (note a)) (remember (note))", "expected (note ?value)"),
        ("(forget (holding ?))", "only notes can be forgotten"),
        ("(look a) (look b)", "both need the skill look"),
        ("(t1 (pan) (on-fail ? r)) (r (go)) (go b)", "both need base"),
        ("(main) (sequence (wait 1) (grip))", "(grip) and (main) may run in parallel"),
    ],
)
def test_a_faulty_net_is_named(steps, message):
    with pytest.raises(RapError, match=re.escape(message)):
        net(steps)


def test_a_later_file_replaces_a_rap():
    sources = [("a.rap", "(define-rap (main) (retries 1))"), ("b.rap", "(define-rap (main) (retries 7))")]
    assert load_program(sources, DECLARATIONS).raps["main"].retries == 7


def test_only_plain_numerals_are_numbers():
    assert parse("(.73 -2 1e3 +4. nan inf 1_0 i - 3m)") == [
        (0.73, -2, 1000.0, 4.0, "nan", "inf", "1_0", "i", "-", "3m")
    ]


CLEAN = ';; Go.\n(define-rap (main)\n  (method m\n    (task-net (go "a \\"b\\" ; c"))))\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("  ", "\t").replace("\n", "  \n"),
        CLEAN.replace("  ", "\u00a0"),
        CLEAN.upper(),
        CLEAN.replace("Go.", "Allez à la porte → 行け ("),
    ],
)
def test_files_as_people_save_them_read_as_clean_ones(saved, tmp_path):
    path = tmp_path / "né à.rap"
    path.write_bytes(saved.encode())
    rig = Rig(read_sources([path])[-1][1])
    assert (rig.finish(), rig.started) == ("succeeded", ['a "b" ; c'])
    assert rig.details("choice")[0]["source"] == "test.rap:3"


def test_a_folder_stands_for_its_rap_files_after_the_shipped_ones(tmp_path):
    for name in ("b.rap", "A.RAP", ".#b.rap", "notes.txt"):
        (tmp_path / name).write_text("")
    names = [name for name, _ in read_sources([tmp_path, tmp_path / "b.rap"])]
    assert names[-2:] == [str(tmp_path / "A.RAP"), str(tmp_path / "b.rap")]
    assert names[:-2] and all(re.fullmatch(r"<shipped>/[\w-]+\.rap", name) for name in names[:-2])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b";\n; caf\xe9", r"a\.rap:2:6: this is not UTF-8"),
        (b" " * 4_000_001, "larger than the limit"),
        (None, "No such"),
    ],
    ids=["latin-1", "huge", "missing"],
)
def test_an_unreadable_file_is_named(data, message, tmp_path):
    if data:
        (tmp_path / "a.rap").write_bytes(data)
    with pytest.raises(RapError, match=message):
        read_sources([tmp_path / "a.rap"])


def test_the_nearest_name_is_found_among_many():
    raps = "".join(f"(define-rap (visit-room-{number}))" for number in range(500))
    assert "did you mean visit-room-417?" in errors(raps + "(extend-rap visit-rom-417)")


def test_a_skill_cannot_hide_behind_a_built_in_step():
    with pytest.raises(RapError, match="skill wait: that name is part of the RAP language"):
        load_program([], {"wait": DECLARATIONS["go"]})
