import json
import subprocess
import sys
from pathlib import Path

from robot_app.authoring.workspace import check_inputs, read_inputs

ROOT = Path(__file__).resolve().parents[3]


def test_the_starter_checks_tests_and_runs_by_the_commands_that_init_prints(cli):
    status, output = cli("init 'my robot'")
    check, test, run = (line.strip().removeprefix("run-robot ") for line in output.splitlines()[1:])
    assert (status, cli(check)) == (0, (0, "no errors in 1 file\n"))
    assert cli(test) == (0, "2 passed, 0 failed; methods not reached: 0\n")
    assert cli(f"{run} --report report.json")[0] == 0
    report = json.loads(Path("report.json").read_text())
    assert (report["delivered"], report["collisions"]) == (3, 0)


def test_init_overwrites_nothing(cli):
    Path("mine.rap").write_text("; mine")
    status, output = cli("init .")
    assert (status, "mine.rap: this file exists" in output) == (2, True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine.rap", "; mine")]
    assert cli("init mine.rap")[0] == 2


def test_check_tells_faulty_files_from_unusable_ones(cli):
    Path("a.rap").write_text("(define-rap (a) (method (task-net (nod))))")
    status, output = cli("rap check a.rap")
    assert (status, output.startswith("a.rap:1:36: unknown RAP or skill nod")) == (1, True)
    assert cli("rap test a.rap")[0] == 2
    assert cli("rap check absent.rap") == (2, "absent.rap: No such file or directory\n")
    cli("init starter")
    assert cli("rap check a.rap --skills starter/my_skills.py")[0] == 0


def test_a_failed_test_shows_its_place_the_calls_and_the_trace(cli):
    Path("a.rap").write_text(
        "(define-test good (run (navigate 1 2)))\n"
        "(define-test bad (run (navigate 1 2)) (expect-calls (navigate 2 1)))"
    )
    status, output = cli("rap test a.rap")
    assert status == 1
    assert "a.rap:2:53: expected (navigate 2 1), but call 1 is (navigate 1.0 2.0)" in output
    assert "1.0 s  (navigate 1 2) succeeded" in output
    assert cli("rap test a.rap --only good") == (0, "1 passed, 0 failed\n")


def test_list_shows_every_declaration(cli):
    program = check_inputs(read_inputs((), ())).program
    _, output = cli("rap list")
    signals = [name for skill in program.skills.values() for name in skill.signals]
    for name in (*program.raps, *program.skills, *program.predicates, *signals):
        assert f"({name}" in output
    assert "(navigate ?x ?y [:stop-short 0.0])" in output
    assert cli("rap list navigat") == (
        2,
        "there is no RAP, skill or predicate navigat; did you mean navigate?\n",
    )


def test_mermaid_draws_each_rap_once_and_keeps_text_as_text(cli):
    Path("a.rap").write_text("""
        (define-rap (a) (method m (context (at "<b>\\"x\\"")) (task-net (sequence (b) (b)))))
        (define-rap (b) (method m (task-net (t1 (navigate 1 2) (on-fail blocked t2)) (t2 (a)))))""")
    _, output = cli("rap list a --raps a.rap --mermaid")
    assert output.startswith("flowchart TD\n")
    assert (output.count('(["(b)"])'), output.count("==>"), output.count('"fails: blocked"')) == (1, 3, 1)
    assert "<b>" not in output


def test_check_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "run_robot.py", "rap", "check"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "raps.language.reader" in imported
    assert imported.isdisjoint({"numpy", "numba", "cv2", "scipy", "mujoco"})


def test_the_shipped_librarys_tests_pass_and_reach_every_method(cli):
    status, output = cli("rap test")
    assert status == 0, output
    assert output.endswith(" passed, 0 failed; methods not reached: 0\n")


def test_list_shows_the_source_of_what_is_named(cli):
    cli("init .")
    _, output = cli("rap list go-home nod --raps mine.rap --skills my_skills.py")
    for text in (
        "(define-",
        ";; mine.rap:10\n",
        "(method by-way-of-the-desk",
        "my_skills.py:8",
        "class Nod(Skill):",
    ):
        assert text in output
