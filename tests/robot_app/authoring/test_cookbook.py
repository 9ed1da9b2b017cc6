"""The cookbook's recipes, run as its page shows them."""

import math
from pathlib import Path

import pytest

from robot_app import SimulatedRun, run_mission

FOLDER = Path(__file__).parents[3] / "docs" / "cookbook"


def recipe(name):
    return {"mission": FOLDER / f"{name}.yaml", "raps": FOLDER / f"{name}.rap"}


def said(report):
    assert (report["outcome"], report["collisions"], report["ended_at_home"]) == ("completed", 0, True)
    return [message["text"] for message in report["messages"]]


def test_the_page_shows_six_recipes_as_they_are_and_their_tests_pass(cli):
    recipes, page = sorted(FOLDER.glob("*.rap")), FOLDER.with_suffix(".md").read_text()
    assert len(recipes) == 6
    assert [path.name for path in recipes if path.read_text() not in page] == []
    assert cli(f"rap test {FOLDER}")[0] == 0


def test_the_robot_charges_and_resumes():
    report = run_mission(**recipe("charging"))
    assert said(report)[:2] == ["Off to charge, at 11.5 V", "Back to work"]
    assert report["delivered"] == 1


def test_a_room_is_left_to_the_person_in_it():
    """The person walks into view in about one run of three, and any change to the robot deals afresh."""
    for seed in (None, *range(10, 22)):
        seconds_inside = 0
        with SimulatedRun(**recipe("cups-first"), seed=seed) as run:
            while not run.report:
                run.step(0.5)
                seconds_inside += 0.5 * (("room-busy", "kitchen") in run.memory and run.true_pose.x > 3.5)
        if run.report["messages"]:
            break
    assert said(run.report)[:2] == ["Someone is in the kitchen", "The kitchen is free"]
    assert run.report["delivered"] == 2
    assert seconds_inside < 10  # to get out


def test_each_round_reports_only_what_is_new():
    report = run_mission(**recipe("rounds"), task="(do-the-rounds :every 40 :until 60)")
    words = [text.partition(" at ")[0] for text in said(report)]
    assert sorted(words[:2]) == ["New: paper", "New: pepsican"]
    assert words[2:] == ["The round is done"] * 2
    assert report["mission_seconds"] == pytest.approx(80, abs=2)


def test_the_operators_answers_decide_whether_an_item_is_taken():
    report = run_mission(**recipe("advice"))
    assert said(report) == []
    assert {item.get("why", item["zone"]) for item in report["items"]} == {"cans", "told-to-leave"}


def test_an_errand_is_run_in_mid_mission_which_then_carries_on():
    with SimulatedRun(**recipe("errand")) as run:
        while not (run.operator.question or run.report):
            run.step()
        assert math.dist(run.true_pose[:2], (5.5, 2.2)) < 0.3
        assert not run.memory.facts("in-zone")
        report = run.finish()
    assert (said(report), report["delivered"]) == (["I am at the desk"], 1)


def test_places_are_visited_in_turn():
    assert said(run_mission(**recipe("tour"))) == [
        f"Arrived at the {name}" for name in ("window", "desk", "sink")
    ]
