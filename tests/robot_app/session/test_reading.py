"""The short `explain`, its filters, items' stories and `export`."""

from pathlib import Path

import pandas as pd
import pytest

from raps.trace import TraceEvent
from robot_app import open_log
from robot_app.session.log.format import Output
from robot_app.session.review.stories import Stories
from tests.robot_app.session.scripted import CAN, ScriptedController, record, scripted_setup


def test_the_first_page_says_what_was_left_where_the_time_went_and_what_failed(chore):
    status, text = chore("explain a.mcap")
    assert status == 0 and len(text.splitlines()) < 30
    for expected in (
        "Left: pepsican at (2.6, 1.3)",
        "0 attempts, left on the floor",
        "%  navigate",
        "finish: give-up (1)",
    ):
        assert expected in text
    assert (
        text.partition("Failures\n")[2].startswith("  finish: no-luck (at") and "chore: no-luck" not in text
    )


def test_the_first_page_stays_a_page_whatever_happened(cli):
    class Busy(ScriptedController):
        def _facts(self, frame):
            return [(True, ("litter", f"item-{self._number}", "paper", 1.0, 1.0), "tracker")]

        def _trace(self, time_s):
            number = self._number
            start = {"parent": 0, "label": "", "call": f"(job-{number})", "type": "rap", "priority": 0}
            end = {"outcome": "failed", "reason": "tired"}
            return [TraceEvent(time_s, "start", number + 1, start), TraceEvent(time_s, "end", number, end)]

    items = [{"type": "paper", "result": "missed", "end": [1, 1], "why": "blocked"}] * 100
    record(Path("a.mcap"), controller=Busy(scripted_setup()), report={"items": items})
    assert len(cli("explain a.mcap")[1].splitlines()) <= 50


@pytest.mark.parametrize(
    ("options", "shown", "hidden"),
    [
        ("--all", "(chore) chooses in-turn", "Where the time went"),
        ("--failures", "(finish) failed: no-luck", "chooses"),
        ("--task Finish", "(fail no-luck) starts", "(navigate"),
        ("--from 2.5 --to 2.7", "the operator tells it (noted by-hand)", "by-script"),
        ("--task navigate --failures", "Nothing in the log fits", "no-luck"),
        ("--item pepsican", "first seen, as pepsican", "(chore) starts"),
    ],
)
def test_filters_keep_what_they_name(chore, options, shown, hidden):
    status, text = chore(f"explain a.mcap {options}")
    assert (status, shown in text, hidden in text) == (0, True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task finnish", "did you mean 'finish'"),
        ("--item pepsi", "did you mean 'pepsican'"),
        ("--from 3 --to 2", "must not be later"),
        ("--at 2 --failures", "takes no filter"),
    ],
)
def test_a_filter_that_fits_nothing_is_refused(chore, options, message):
    status, text = chore(f"explain a.mcap {options}")
    assert status == 2 and message in text


def test_a_story_has_the_first_sight_each_attempt_and_the_ending():
    def start(task, parent, call):
        return 0, "start", task, {"parent": parent, "call": call, "type": "rap"}

    def end(task, outcome, reason=""):
        return 0, "end", task, {"outcome": outcome, "reason": reason}

    seen, held = ["litter", "item-1", "paper", 2, 3.0], ["carrying", "item-1"]
    cycles = [
        ([(True, seen), (True, ["litter", "item-12", "paper", 5, 5])], []),
        ([], [start(1, 0, "(tidy item-1)"), start(2, 1, "(grasp item-1)"), start(3, 2, "(pickup)")]),
        ([], [end(3, "failed", "blocked"), end(2, "failed", "blocked"), end(1, "failed", "blocked")]),
        ([(True, held), (False, seen)], [start(4, 0, "(tidy item-1)")]),
        ([(True, seen), (True, ["in-zone", "item-1", "bin"]), (False, held)], [end(4, "succeeded")]),
    ]
    stories = Stories()
    for time_s, (facts, trace) in enumerate(cycles):
        stories.advance(time_s, Output(facts=[(*change, "") for change in facts], trace=trace))
    assert [(step.time_s, step.text) for step in stories.items["item-1"].steps] == [
        (0, "first seen, as paper at (2.0, 3.0)"),
        (1, "attempt 1 begins: (tidy item-1)"),
        (2, "(pickup) failed: blocked"),
        (2, "attempt 1 ends: left on the floor"),
        (3, "picked up"),
        (3, "attempt 2 begins: (tidy item-1)"),
        (4, "out of the gripper"),
        (4, "in the zone bin"),
        (4, "attempt 2 ends: delivered to bin"),
    ]
    assert stories.items["item-12"].attempts == 0


def test_litter_that_already_lay_in_its_zone_is_neither_delivered_nor_outstanding():
    facts = [["litter", "item-1", "paper", 2, 3], ["in-zone", "item-1", "bin"]]
    stories = Stories()
    stories.advance(0, Output(facts=[(True, fact, "") for fact in facts]))
    story = stories.items["item-1"]
    assert (story.ending, story.is_delivered, story.is_outstanding) == ("already in bin", False, False)


def test_pandas_reads_the_exported_tables_as_open_log_gives_them(chore):
    assert chore("export a.mcap --out tables")[0] == chore("export a.mcap --out tables")[0] == 0
    for name, rows in open_log("a.mcap").items():
        read = pd.read_csv(f"tables/{name}.csv").astype(object).fillna("")
        pd.testing.assert_frame_equal(read, pd.DataFrame(rows).astype(object).fillna(""))


def test_users_text_is_no_formula_and_no_file_of_theirs_is_replaced(cli):
    record(Path("a.mcap"), sees=[CAN._replace(type='=1+1,"é"\n', model=" @SUM(A1)")])
    Path("poses.csv").write_text("x,y\n1,2\n")
    assert cli("export a.mcap --out .")[0] == 2 and len(list(Path().glob("*.csv"))) == 1
    cli("export a.mcap --out tables")
    first = pd.read_csv("tables/detections.csv").iloc[0]
    assert (first["type"], first["model"]) == ('\'=1+1,"é"\n', "' @SUM(A1)")


def test_the_litter_that_a_run_leaves_is_drawn_on_its_map(chore):
    chore("run chore.yaml --raps chore.rap --litter-map found.png")
    chore("map show chore.yaml --out bare.png")
    assert Path("found.png").read_bytes() != Path("bare.png").read_bytes()
