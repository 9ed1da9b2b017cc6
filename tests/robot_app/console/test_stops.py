"""A stop given in the page holds, and the page says only what it knows."""

from urllib.parse import urlsplit

import pytest

from robot_app.session.log.reader import LogReader
from tests.robot_app.console.pages import wait_for_status
from tests.robot_app.session.scripted import CAN

expect = pytest.importorskip("playwright.sync_api").expect


def orders(path):
    with LogReader(path) as reader:
        return [kind for cycle in reader.cycles() for kind, _ in cycle.input.events]


def test_nothing_but_resume_lifts_a_stop(page, live_session, tmp_path):
    sees, resume = [CAN], page.locator("#resume")
    with live_session(tmp_path / "a.mcap", sees) as live:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(live.console.url)
        wait_for_status(page, "Waiting for the judge")
        sees.clear()
        page.locator("#skip").scroll_into_view_if_needed()
        expect(page.locator("#emergency")).to_be_in_viewport(ratio=1)
        places = [page.locator(button).bounding_box() for button in ("#pause", "#emergency")]
        page.locator("#pause").dblclick()
        page.locator("#pace").click()
        page.keyboard.down("Escape")
        wait_for_status(page, "Emergency stop")
        page.keyboard.up("Escape")
        assert places == [page.locator(button).bounding_box() for button in ("#pause", "#emergency")]
        page.locator("#skip").click()
        expect(page.locator("#judge")).to_be_hidden()
        expect(resume).to_be_enabled()
        resume.press("Space")
        resume.click()
        wait_for_status(page, "Live")
        expect(resume).not_to_be_focused()
        page.locator("#end").dblclick()
        wait_for_status(page, "Emergency stop")
        page.locator("#end-yes").click()
        wait_for_status(page, "Stopped")
    first = ["pause", "pause", "pause", "emergency-stop", "skip", "resume", "resume"]
    assert orders(live.path) == [*first, "emergency-stop", "emergency-stop", "stop"]


def test_the_page_tells_the_present_from_the_past_and_one_session_from_the_next(page, live_session, tmp_path):
    with live_session(tmp_path / "first.mcap") as first:
        page.goto(first.console.url)
        wait_for_status(page, "Live")
        page.locator("#play").click()
        wait_for_status(page, "Running")
        expect(page.locator("#when")).to_contain_text("Showing the past")
        page.locator("#follow").click()
        first.running.clear()
        wait_for_status(page, "No news")
        expect(page.locator("#speed")).to_have_text("unknown")
        page.keyboard.press("Escape")
        wait_for_status(page, "Stop not confirmed")
        first.running.set()
        wait_for_status(page, "Emergency stop")

        page.route("**/api/overview*", lambda route: route.abort())
        wait_for_status(page, "Disconnected")
        expect(page.locator("#resume")).to_be_disabled()
    with live_session(tmp_path / "second.mcap", listen=str(urlsplit(first.console.url).port)) as second:
        with page.expect_response("**/api/command") as command:
            page.locator("#emergency").click()
        assert command.value.status == 412
        page.unroute("**/api/overview*")
        expect(page.locator("#subtitle")).to_contain_text("second.mcap")
        wait_for_status(page, "Live")

        exchange = second.source.exchange
        second.source.exchange = lambda outgoing: exchange(outgoing)._replace(data=b"")
        wait_for_status(page, "Robot not answering")
    assert orders(second.path) == ["stop"]


def test_a_server_that_ends_is_started_again_so_that_a_pause_can_be_lifted(
    page, live_session, tmp_path, capsys
):
    with live_session(tmp_path / "a.mcap") as live:
        page.goto(live.console.url)
        wait_for_status(page, "Live")
        page.locator("#pace").select_option("2")
        page.locator("#pause").click()
        wait_for_status(page, "Paused")
        ended = live.console._process
        ended.kill()
        while live.console._process is ended:  # the page may or may not notice so short a gap
            page.wait_for_timeout(50)
        wait_for_status(page, "Paused")
        expect(page.locator("#pace")).to_have_value("2")
        page.locator("#resume").click()
        wait_for_status(page, "Live")
    assert f"is started again: {live.console.url}" in capsys.readouterr().err
