"""What can be found and read in the page of a log."""

import re
import shutil
from pathlib import Path

import pytest

from memory import FactChange
from raps.trace import TraceEvent
from robot_app.console import page as page_module
from robot_app.console.report import describe_report
from robot_app.control.cycle import OperatorEvent
from tests.robot_app.console.pages import exported
from tests.robot_app.session.scripted import MISSION, At, ScriptedController, record, scripted_setup

expect = pytest.importorskip("playwright.sync_api").expect

LONG_REASON = "a long cause " * 40 + "and its end"
ZONES = {"strasse": "Straße", "r&d <cans>": "R&D <cans>"}


def start(task, call):
    return task, "start", {"parent": 1, "label": "", "call": call, "type": "skill", "priority": 0}


def end(task, reason=""):
    return task, "end", {"outcome": "failed" if reason else "succeeded", "reason": reason}


class Eventful(ScriptedController):
    """It fails to grasp item-1, delivers it at the second attempt, and fails again after 60 more events."""

    TRACE = {  # noqa: RUF012
        10: [start(2, "(grasp item-1)")],
        22: [end(2, "slipped")],
        25: [start(3, "(collect item-1)")],
        41: [(0, "reload", {"accepted": True, "message": ""})],
        72: [end(3)],
        75: [event for task in range(4, 34) for event in (start(task, "(nod)"), end(task))],
        80: [start(40, "(go-home)")],
        86: [end(40, LONG_REASON)],
    }

    def _trace(self, time_s):
        more = [TraceEvent(time_s, kind, task, rest) for task, kind, rest in self.TRACE.get(self._number, [])]
        return super()._trace(time_s) + more

    def _facts(self, frame):
        held, in_zone = ("carrying", "item-1"), ("in-zone", "item-1", "strasse")
        changes = {68: [(True, held)], 70: [(False, held), (True, in_zone)]}.get(self._number, [])
        return super()._facts(frame) + [FactChange(*change, "tracker") for change in changes]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "a.mcap"
    mission = MISSION.model_dump() | {
        "zones": {name: {"area": [4.5, 2.5, 5, 3], "takes": ["pepsican"]} for name in ZONES},
        "spellings": ZONES,
        "places": {"desk": [2, 3]},
        "rooms": {"lab": [0, 0, 3, 4]},
        "dock": [5, 1, 0],
    }
    refusal = OperatorEvent("reload-refused", {"message": f"mine.rap:1:1: {LONG_REASON}"})
    record(path, [At({50: refusal})], controller=Eventful(scripted_setup()), preamble={"mission": mission})
    return path


@pytest.fixture(scope="module")
def address(log):
    return exported(log)


def expect_clock(page, clock):
    expect(page.locator("#clock")).to_have_text(f"{clock} / 0:10.0")


def test_failures_are_found_by_tick_key_list_and_search_and_the_moment_outlasts_a_reload(page, address):
    page.goto(address)
    expect_clock(page, "0:00.1")
    track = page.locator("#scrub").bounding_box()
    page.mouse.click(track["x"] + 0.23 * track["width"] - 2, track["y"] + 10)
    expect_clock(page, "0:02.3")
    expect(page.locator("#doing")).to_have_text("(grasp item-1) failed: slipped")
    page.get_by_role("tab", name="Events").click()
    for key, clock in (("n", "0:08.7"), ("ArrowLeft", "0:08.6"), ("p", "0:02.3")):
        page.keyboard.press(key)
        expect_clock(page, clock)

    page.get_by_label("Failures").click()
    expect(page.locator("#story li")).to_have_count(2)
    page.locator("#story").get_by_text(f"(go-home) failed: {LONG_REASON}").click()
    page.get_by_label("Failures").click()
    page.get_by_label("Search events").fill("GRASP starts")
    expect(page.locator("#story li")).to_have_text(["0:01.1(grasp item-1) starts"])

    expect(page).to_have_url(re.compile(r"t=8\.7$"))
    page.reload()
    expect_clock(page, "0:08.7")
    expect(page.locator("#story .failed").last).to_be_in_viewport()
    page.get_by_role("tab", name="Talk").click()
    page.keyboard.press("Space")
    expect_clock(page, "0:10.0")


def test_an_item_tells_its_story_and_names_are_as_typed(page, address):
    page.goto(f"{address}#t=3")
    expect(page.locator("#doing")).to_have_text("(collect item-1)")
    expect(page.locator("#delivered")).to_have_text("0 of 1 found")
    names = page.locator("#map").text_content().split(", ")
    assert set(names) == {"item-1", "Straße", "R&D <cans>", "home", "dock", "desk", "lab"}

    box = page.locator("#map").bounding_box()
    metre = (box["height"] - 22) / 4.6  # the map's height and its margins fill the canvas
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + metre)
    story = page.locator(".steps li")
    told = ["first seen", "attempt 1", "failed: slipped", "attempt 2", "In the end: delivered to Straße."]
    expect(story).to_contain_text(told)
    story.get_by_text("in the zone Straße").click()
    expect_clock(page, "0:07.1")
    expect(page.locator("#delivered")).to_have_text("1 of 1 found")

    page.get_by_role("tab", name="Memory").click()
    for typed in ("Straße", "STRASSE"):
        page.get_by_label("Search facts").fill(typed)
        expect(page.locator("#facts li")).to_contain_text(["(in-zone item-1 Straße)"])


def test_a_notice_says_which_raps_run_and_the_whole_reason(page, address):
    page.goto(f"{address}#t=4.5")
    expect(page.locator("#reload")).to_have_text("The RAPs as saved at 0:04.2 are running.")
    page.keyboard.press("End")
    expect(page.locator("#reload-text")).to_have_text(
        "The change of 0:05.1 was refused. The RAPs as saved at 0:04.2 are running."
    )
    expect(page.locator("#reload-cause")).to_have_text(f"mine.rap:1:1: {LONG_REASON}")


def test_a_phone_shows_everything_whole_and_zooms_by_touch(page, address):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{address}#t=3")
    expect_clock(page, "0:03.0")
    assert page.locator("#scrub").bounding_box()["width"] > 240
    too_wide = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.id)"
    assert not page.locator("html, footer, #gauges dd").evaluate_all(too_wide)

    box, touches = page.locator("#map").bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 48
    for kind, spread in (("touchStart", 15), ("touchMove", 40), ("touchMove", 90)):
        fingers = [{"x": x + side * spread, "y": y, "id": side + 1} for side in (-1, 1)]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#map")).to_have_text("item-1")
    page.locator("#map").press("0")
    expect(page.locator("#map")).to_contain_text("dock")


def test_a_diverging_replay_opens_at_the_divergence_and_thinned_frames_carry_their_time(
    page, log, tmp_path, monkeypatch
):
    monkeypatch.setattr(page_module, "MAX_SHARED_FRAMES", 4)
    (tmp_path / "a.mcap").write_bytes(log.read_bytes())
    lines = "Diverged.\n" + "  task: (fetch)\n" * 8 + "  new: (wait 1) starts"
    page.goto(exported(tmp_path / "a.mcap", divergence={"seconds": 6.5, "text": lines}))
    expect_clock(page, "0:06.5")
    assert page.locator("#divergence-text").evaluate(
        "box => box.innerText && box.scrollHeight <= box.clientHeight"
    )
    expect(page.locator("#frame-time")).to_have_text("Frame of 0:04.9, 1.6 s earlier")
    expect(page.locator("#thinned")).to_have_text("This file keeps a frame every 2.5 s.")


DELIVERED = {"type": "paper", "result": "delivered", "end": [5, 3]}
MISPLACED = {"type": "<b>cup</b>", "result": "misplaced", "end": [3.04, 1.5], "why": "put in the wrong zone"}


@pytest.mark.parametrize(
    ("changes", "tone"),
    [
        ({}, "good"),
        ({"items": [DELIVERED, MISPLACED]}, "warn"),
        ({"unsearched": [{"area_m2": 4.21, "around": [8, 2], "why": "no way in"}]}, "warn"),
        ({"incidents": [{"seconds": 61.0, "kind": "link-lost", "detail": "for 3 s"}]}, "warn"),
        ({"believed_delivered": 2}, "warn"),
        ({"collisions": 1}, "warn"),
        ({"outcome": "time-limit"}, "warn"),
    ],
)
def test_only_a_mission_with_nothing_left_and_no_mishap_ends_green(changes, tone):
    report = {"outcome": "completed", "items": [DELIVERED]} | changes
    assert describe_report(report)["headline"]["tone"] == tone


def test_a_collision_a_misplaced_item_and_a_traceback_are_all_shown(page, tmp_path):
    class Broken(ScriptedController):
        def _facts(self, frame):
            if self._number == 5:
                raise ZeroDivisionError(LONG_REASON)
            return []

    collision = {"seconds": 0.3, "with": "a desk"}
    report = {"items": [DELIVERED, MISPLACED], "collisions": 1, "collision_details": [collision]}
    record(tmp_path / "a.mcap", controller=Broken(scripted_setup()), report=report)
    page.goto(exported(tmp_path / "a.mcap"))
    expect(page.locator("#status")).to_have_text("Fault, 1 of 2 delivered")
    expect(page.locator("#status")).to_have_class("chip bad")
    expect(page.locator("#report li")).to_contain_text(
        [
            f"ZeroDivisionError: {LONG_REASON}.",
            "<b>cup</b> at (3.0, 1.5): put in the wrong zone",
            "Collisions: 1.",
        ]
    )
    expect(page.locator("#traceback")).to_contain_text("raise ZeroDivisionError(LONG_REASON)")
    page.get_by_text("Every key of the report").click()
    expect(page.get_by_text("seconds: 0.3, with: a desk")).to_be_visible()


def test_a_log_of_the_first_release_is_shown_whole(page, tmp_path):
    old = Path(__file__).parents[1] / "session" / "format-1.mcap"
    page.goto(f"{exported(shutil.copy(old, tmp_path / 'old.mcap'))}#t=1&tab=events")
    expect(page.locator("#doing-title")).to_have_text("Doing at 0:01.0")
    expect(page.locator("#story")).to_contain_text("the session ends")
    expect(page.locator("#problem")).to_be_hidden()
