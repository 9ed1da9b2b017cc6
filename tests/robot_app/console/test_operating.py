"""The page, the command line and the real controller together."""

import math
import re

import pytest

from config.geometry import Pose
from tests.drivers.live.served import ServedRobot, wait_for
from tests.robot_app.console.pages import address_from, exported, wait_for_status, wait_for_text
from tests.robot_app.hardware.processes import CRUISE, started
from tests.robot_app.hardware.scenes import write_room

expect = pytest.importorskip("playwright.sync_api").expect

RAPS = """
(define-note (door-open ?room))
(define-rap (errand)
  (method ask-first
    (task-net
      (sequence (t1 (ask "Which <way>?" :choices (east north)) (wait-for (answer ?way) :proceed))
                (say "Going" ?way) (set-off)))))
(define-rap (set-off) (method far (task-net (sequence (wait 0.5) (nudge 1.6)))))
(define-rap (nudge ?x) (method drive (task-net (navigate ?x 1.0))))
"""


def test_an_author_talks_to_a_run_steps_through_it_and_then_forks_its_log(page, tmp_path):
    mission, raps, log = write_room(tmp_path, "task: (errand)\n"), tmp_path / "mine.rap", tmp_path / "a.mcap"
    raps.write_text(RAPS)

    def submit(label, text):
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")

    with started("run", mission, "--raps", raps, "--log", log, "--console", "--speed", 10) as run:
        page.goto(address_from(run))
        wait_for_status(page, "Asking you")
        expect(page.locator("#ask-text")).to_have_text("Which <way>?")
        page.get_by_role("tab", name="Talk").click()
        submit("Task or fact", "(go-too 2 2)")
        wait_for_text(page, "#dialogue", "go-to?")
        page.get_by_label("What to give").select_option("fact")
        submit("Task or fact", "(door-open lab)")
        page.get_by_role("tab", name="Breakpoints").click()
        submit("Name or query", "set-of")
        wait_for_text(page, "#breakpoint-error", "set-off")
        submit("Name or query", "set-off")
        wait_for_text(page, "#breakpoints", "set-off")
        page.get_by_role("button", name="east").click()
        wait_for_status(page, "At a breakpoint")
        expect(page.locator("#hit-text")).to_have_text("Held: (set-off) starts")
        expect(page.locator("#said")).to_have_text("Going east")
        page.get_by_role("tab", name="Memory").click()
        submit("Query", "(door-open ?room)")
        wait_for_text(page, "#solutions", "?room = lab")
        page.locator("#hit-step").click()
        wait_for_text(page, "#hit-text", "(nudge 1.6) chooses drive")
        page.locator("#resume").click()
        assert run.wait(120) == 0

    with started("replay", log, "--raps", raps, "--console") as replay:
        page.goto(f"{address_from(replay)}#t=0.5&tab=memory")
        wait_for_text(page, "#verdict", "Replays identically")
        submit("Query", "(door-open ?room)")
        wait_for_text(page, "#solutions", "False at 0:00.5")
        raps.write_text(RAPS + "(define-rap")
        page.get_by_role("button", name="Fork from here").click()
        wait_for_text(page, "#fork-status", "mine.rap:10")
        raps.write_text(
            RAPS.replace("(errand)", "(unused)") + "(define-rap (errand) (method (task-net (nudge 1.3))))"
        )
        page.get_by_role("button", name="Fork from here").click()
        wait_for_text(page, "#fork-status", "has ended")
        expect(page.locator("#fork-lines")).to_contain_text(re.compile(r"B: +\(errand\) chooses"))
        expect(page.locator("#fork-results dd")).to_contain_text(["Completed, in", "Completed, in"])
        expect(page.locator("#legend")).to_contain_text("fork's track")
    assert (tmp_path / "a-fork1.mcap").exists()


def robot_in_the_room():
    """Its sonar hears the walls of `write_room`, 5 m long."""
    robot = ServedRobot()

    def ping(*mount):
        x, y, heading = Pose(0.8, 1.0, 0.0).compose(robot.body.pose).compose(Pose(*mount))
        rays = ((x, 5.0, math.cos(heading)), (y, 2.8, math.sin(heading)))
        return min((side * (slope > 0) - at) / slope for at, side, slope in rays if slope)

    robot.body.ping = ping
    return robot


def test_a_robot_over_tcp_is_paused_stopped_driven_by_hand_and_left_by_a_killed_controller(page, tmp_path):
    (tmp_path / "cruise.py").write_text(CRUISE)
    mission = write_room(tmp_path, "task: (cruise)\n", length_mm=5000)
    options = (
        "--skills",
        tmp_path / "cruise.py",
        "--camera",
        "none",
        "--log",
        tmp_path / "run.mcap",
        "--console",
    )
    with (
        robot_in_the_room() as robot,
        started("run", mission, "--robot", robot.address, *options) as controller,
    ):
        page.goto(address_from(controller))
        for stop, status in (("#pause", "Paused"), ("#emergency", "Emergency stop")):
            robot.await_motion()
            page.locator(stop).click()
            wait_for_status(page, status)
            robot.await_rest()
            page.locator("#resume").click()

        robot.await_motion()
        page.get_by_role("button", name="Drive by hand").click()
        wait_for_status(page, "Driven by hand")
        robot.await_rest()
        page.keyboard.down("w")
        robot.await_motion()
        page.keyboard.up("w")
        robot.await_rest()
        page.keyboard.down("ArrowUp")
        robot.await_motion()
        page.keyboard.press("Escape")
        wait_for_status(page, "Emergency stop")
        page.locator("#resume").click()
        wait_for_status(page, "Driven by hand")
        page.keyboard.down("ArrowUp")  # it repeats, since it was never released
        sent = len(robot.commands)
        wait_for(lambda: len(robot.commands) > sent + 10)
        assert robot.last_drive() < sent
        page.keyboard.up("ArrowUp")

        page.get_by_role("button", name="Hand back").click()
        robot.await_motion()
        controller.kill()
        wait_for_status(page, "Disconnected")
        expect(page.locator("#speed")).to_have_text("unknown")
        robot.await_rest()

    page.goto(exported(tmp_path / "run.mcap"))
    wait_for_status(page, "Truncated log")
    expect(page.locator("#subtitle")).to_contain_text(robot.address)
    expect(page.locator("#truth-label")).to_be_hidden()
    page.get_by_role("tab", name="Events").click()
    page.get_by_label("Search events").fill("emergency")
    expect(page.locator("#story li")).to_have_count(2)
