"""The tutorial is followed to the letter, and the reference's examples are loaded and tested."""

import json
import re
import runpy
from pathlib import Path

from tests.robot_app.manual import blocks


def test_the_tutorial_does_what_it_says(cli):
    output = ""
    for prose, language, text in blocks("tutorial.md"):
        if language in ("lisp", "yaml"):
            path = Path(re.findall(r"`(starter/\S+)`", prose)[-1])
            old = path.read_text() if path.exists() else ""
            path.write_text(old + text if language == "lisp" else re.sub(r"(?m)^task: .*\n", text, old))
        elif language == "sh":
            for line in text.splitlines():
                status, output = cli(line.removeprefix("run-robot "))
                assert status == 0, output
        elif language == "text":
            assert text.strip() in output
        else:
            path = Path("starter/cans.rap")
            sound = path.read_text()
            path.write_text(sound.replace("?type) (zone-full", "?type) (zone-ful"))
            assert cli("rap check starter") == (1, text)
            assert cli("run starter/mission.yaml --raps starter") == (2, text)
            path.write_text(sound)
    items = json.loads(Path("cans.json").read_text())["items"]
    assert sorted(item["zone"] for item in items if item["type"] != "paper") == ["cans", "spare"]
    assert [item["end"] for item in items if item["type"] == "paper"] == [[2.6, 2.2]]


def test_the_references_examples_load_and_pass(cli):
    examples = blocks("raps.md")
    Path("examples.py").write_text("".join(text for _, language, text in examples if language == "python"))
    raps = "".join(text for _, language, text in examples if language == "lisp")
    Path("examples.rap").write_text(
        raps + "(define-rap (slow) (method (task-net (creep 2 :top-speed 0.05))))"
    )
    status, output = cli("rap test examples.rap --skills examples.py")
    assert status == 0, output
    assert "2 passed, 0 failed" in output
    runpy.run_path("examples.py")["test_creep_covers_the_distance"]()


def test_the_examples_of_the_specification_load_and_pass(cli, shared):
    (examples,) = re.findall(r"```lisp\n(.*?)```", (shared / "rap-language.md").read_text(), re.DOTALL)
    tests = """
        (define-test door (run (go-to-door lab))
          (on (find-door) (assert (location lab 1 2))) (on (navigate) (assert (at lab)))
          (expect-calls (find-door lab) (navigate 1 2)))
        (define-test fetch (given (litter a paper 3 4)) (run (fetch :paper))
          (on (approach) (signal (lost-target))) (on (approach)) (on (pickup) (assert (holding paper)))
          (expect-calls (navigate 3 4 1) (ehd-detect-obj paper) (approach paper)
                        (navigate 3 4 1) (ehd-detect-obj paper) (approach paper) (pickup paper)))"""
    Path("examples.rap").write_text(examples + tests)
    assert cli("rap test examples.rap") == (0, "2 passed, 0 failed; methods not reached: 0\n")
