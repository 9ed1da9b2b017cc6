"""`rap lsp`, through a real client."""

import random
import subprocess
from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from raps.forms import File
from raps.language.checker import Checker
from raps.language.problems import Problems
from raps.language.reader import read
from raps.sources import MAX_FILE_BYTES, shipped_sources
from raps.testing.notation import compile_tests
from robot_app.authoring.lsp.completion import _FORMS, completions
from robot_app.authoring.lsp.cursor import find_cursor
from robot_app.authoring.lsp.glossary import GLOSSARY
from robot_app.authoring.lsp.lookup import look_up
from robot_app.authoring.lsp.project import Options, Project
from robot_app.authoring.lsp.static_skills import read_skills
from robot_app.authoring.starting import write_starter
from skills.framework.contract import Skill
from tests.robot_app.authoring.editor import COMMAND, Editor
from tests.slips import with_slips

SKILLS = '''from typing import Literal
from robot_app import Skill
open("was-run", "w")

class Beep(Skill):
    """Sound the horn."""
    predicates = ("(beeped ?pitch)",)
    pitch: Literal["low", "high"] = "low"
    seconds: float | None = None
    def step(self): ...
'''


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my robot")
    write_starter(folder)
    (folder / "horn.py").write_text(SKILLS.replace("was-run", str(folder / "was-run")))
    editor = Editor(folder)
    yield editor
    assert editor.quit() == 0


def steps(text):
    return f"(define-rap (main ?goal)\n  (method (task-net {text})))"


def test_errors_come_and_go_as_one_types(editor):
    (error,) = editor.write("scratch.rap", steps('(say "\U0001f916") (navigat 1 2)'))
    assert error.message == "unknown RAP or skill navigat; did you mean navigate?"
    assert (error.range.start.line, error.range.start.character, error.range.end.character) == (1, 32, 39)
    assert editor.replace("scratch.rap", 1, 39, 39, "e") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (steps("(deliver cnas)"), "did you mean cans?"),
        (steps("(visit dsk)"), "did you mean desk?"),
        (steps("(beep :pitch hgh)"), "did you mean high?"),
        (steps("(nod) (sweep-camera)"), "both need head"),
        ("\ufeff; saved on Windows\r\n(define-rap (a)\r\n", "never closed"),
        ("(define-test t (run (go-hom)))", "did you mean go-home?"),
        (" " * (MAX_FILE_BYTES + 1), "longer than"),
    ],
    ids=lambda text: text[:40],
)
def test_the_checkers_errors_are_shown(editor, text, message):
    (error,) = editor.write("scratch.rap", text)
    assert message in error.message


def test_an_edit_shows_what_it_breaks_in_another_file_until_it_is_discarded(editor):
    assert editor.write("scratch.rap", steps("(visit desk)")) == []
    editor.write("mine.rap", "(define-rap (visit) (method (task-net)))")
    assert "one argument too many" in editor.messages("scratch.rap")[0]
    editor.close("mine.rap")
    assert editor.messages("scratch.rap") == []


def test_python_files_are_read_and_never_run(editor):
    assert editor.write("scratch.rap", steps("(t1 (beep high 2) (wait-for (beeped ?) :proceed))")) == []
    assert not (editor.folder / "was-run").exists()


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("(def|", "define-rap", "deliver"),
        ("(define-rap (a) (|", "succeed", "navigate"),
        ("(define-rap (a) (method (context (not (hol|", "holding", "go-home"),
        (steps("(sequence (|))"), "nod", "holding"),
        (steps("(for-each ?x (1 2) (t1 (vis|)))"), "visit", "navigate"),
        (steps("(t1 (go-home) (|))"), "on-fail", "go-home"),
        (steps("(t1 (approach paper) (wait-for (lost|)))"), "lost-target", "holding"),
        (steps("(t1 (go-home) (on-fail no-|))"), "no-path", "blocked"),
        (steps("(t1 (go-home) (on-fail ? |)) (later (nod))"), "later", "?goal"),
        (steps("(navigate 1 2 :|)"), ":stop-short", ":times"),
        (steps("(navigate ?|)"), "?goal", ":x"),
        (steps("(deliver |)"), "spare", "desk"),
        (steps("(visit |)"), "desk", "spare"),
        (steps("(beep :pitch |)"), "high", "paper"),
        ("(extend-rap go-h|", "go-home", "navigate"),
        ("(define-test t (given (holding |", "paper", "cans"),
    ],
)
def test_completion_offers_what_can_stand_there(editor, text, offered, withheld):
    labels = [item.label for item in editor.ask("completion", text).items]
    assert (offered in labels, withheld in labels) == (True, False)


@pytest.mark.parametrize("text", ["|", "(a) |", "(a ; (nav|", '(say "(nav|'])
def test_nothing_is_offered_outside_code(editor, text):
    assert editor.ask("completion", text) is None


def test_a_position_past_the_end_gets_an_empty_answer(editor):
    editor.write("scratch.rap", "(a)")
    assert [editor.ask_at("hover", *at) for at in [("scratch.rap", 9, 9), ("absent.rap", 0, 0)]] == [None] * 2


@pytest.mark.parametrize(
    ("text", "shown", "file", "line"),
    [
        (steps("(vi|sit desk)"), "Stand at a named place", "mine.rap", "(define-rap (visit"),
        (steps("(|collect-trash)"), "(collect-trash [:types any]", "mission.rap", "(collect-trash"),
        (steps("(navigate| 1 2)"), "fails with: no-path", ".py", "class Navigate"),
        (steps("(be|ep)"), "Sound the horn.", "horn.py", "class Beep"),
        ("(define-rap (a) (succeed (hol|ding ?)))", "(holding ?type)", ".py", "class WatchGripper"),
        ("(define-rap (a) (succeed (gave|-up ? ?)))", "from remember", ".rap", "(remember (gave-up"),
    ],
)
def test_a_name_is_described_and_leads_to_its_definition(editor, text, shown, file, line):
    assert shown in editor.ask("hover", text).contents.value
    (location,) = editor.ask("definition", text)
    path = to_fs_path(location.uri)
    assert path.endswith(file)
    assert line in Path(path).read_text().splitlines()[location.range.start.line]


def test_labels_and_variables_lead_to_where_they_are_introduced(editor):
    text = steps("(t1 (visit ?goal) (on-fail ? t2))\n(t2 (nod))")
    for marked, start in [("?go|al) (on", (0, 18)), ("t|2))", (2, 1))]:
        (location,) = editor.ask("definition", text.replace(marked.replace("|", ""), marked))
        assert (location.range.start.line, location.range.start.character) == start


def test_every_form_with_a_name_is_in_the_glossary():
    words = {word for forms in _FORMS.values() for word in forms if word[0].isalpha()}
    assert words - GLOSSARY.keys() == {"abs", "min", "max", "fail"}


def test_a_message_past_the_limit_is_refused_unread():
    ended = subprocess.run(
        COMMAND, input=b"Content-Length: 99999999999\r\n\r\n", capture_output=True, timeout=60
    )
    assert (ended.returncode, b"passes the limit" in ended.stderr) == (2, True)


def test_after_any_edits_the_problems_are_those_of_a_fresh_check(tmp_path):
    rng, name = random.Random(5), str(tmp_path / "a.rap")
    project = Project(Options([], [], None, None))
    project.scan()
    forms = [
        "(define-rap (a) (method (task-net (b) (navigate 1 2))))",
        "(define-rap (b) (method (task-net (c paper))))",
        "(define-rap (b ?x) (priority 1) (method (task-net (a))))",
        "(define-task (c ?t) (method (task-net (approach ?t))))",
        "(define-rap (c ?t) (method (task-net (wait 1) (remember (seen ?t)) (fail tired))))",
        "(define-rap (c ?t) (method (task-net (turn ?t)))",
        "; a comment\n(extend-rap b (method (context (seen ?))"
        " (task-net (t (c papr) (on-fail tired :proceed)))))",
        "(define-note (seen ?a ?b))",
        "(define-test t (given (seen a)) (run (b)))",
        ")",
    ]
    lines, shipped = [], [read(File(*source), Problems()) for source in shipped_sources()]
    for _ in range(60):
        at = rng.randrange(len(lines) + 1)
        lines[at : at + rng.choice((0, 1, 1))] = [rng.choice(forms)]
        text = "\n".join(lines[:7])
        project.open(name, text)
        found = project.check()[name]
        old = project.checker.program
        readings = [*shipped, read(File(name, text), fresh := Problems())]
        program, tests, _ = Checker(old.skills, old.vocabulary, True).check(readings, fresh)
        compile_tests([form for form in tests if form.file.name == name], program, fresh)
        assert summary(found) == summary(fresh.found)
        part = rng.choice(project.documents[name].parts)
        cursors = filter(None, (find_cursor(part.file, offset) for offset in range(len(part.file.text))))
        for cursor in {each.start: each for each in cursors}.values():
            assert all(each.word for each in completions(cursor, "", cursor.form, old))
            assert all(isinstance(line, str) for line in look_up(cursor, cursor.form, project).description)


def test_a_skill_that_is_half_typed_is_read_or_left_out(tmp_path):
    text = """from robot_app import Skill
class Nod(Skill):
    resources = ("head",)
    predicates = ("(nodded ?times)",)
    signals = ("(done)",)
    fails_with = ("stuck",)
    times: int | None = 1
    way: Literal["up", "down"] = "up"
    def step(self): pass
"""
    counts = set()
    for changed in with_slips(text, 100):
        (tmp_path / "mine.py").write_text(changed, encoding="utf-8")
        counts.add(len(list(read_skills(tmp_path / "mine.py", {"Skill": Skill}))))
    assert counts == {0, 1}


def summary(problems):
    """A suggestion may be an older one."""
    return sorted((*file.place(offset), message.partition(";")[0]) for file, offset, _, message in problems)
