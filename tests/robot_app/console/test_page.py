import pytest

from robot_app.session.verdicts import read_verdicts
from tests.robot_app.console.pages import exported, wait_for_status, wait_for_text
from tests.robot_app.session.scripted import CAN, record

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "</script><b>bold</b>"


@pytest.fixture(scope="module")
def shared_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page é")
    record(folder / "a.mcap", name=MARKUP, sees=[CAN], preamble={"types": (MARKUP, "pepsican")})
    address = exported(folder / "a.mcap")
    (folder / "a.mcap").unlink()
    return address


def seek(page, seconds, clock):
    page.locator("#scrub").fill(str(seconds))
    expect(page.locator("#clock")).to_contain_text(f"{clock} /")


def pixel(page, canvas, column, row):
    """The red, green and blue shown for one pixel of a frame."""
    script = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3)]"
    return page.locator(canvas).evaluate(script, [4 * column + 2, 4 * row + 2])


def test_a_shared_page_scrubs_steps_plays_and_searches_with_no_server(page, shared_page):
    page.goto(shared_page)
    expect(page.locator("#clock")).to_have_text("0:00.1 / 0:10.0")
    expect(page.locator("#controls")).to_be_hidden()
    seek(page, 4.9, "0:04.9")
    page.get_by_label("Why these methods").click()
    page.get_by_role("tab", name="Memory").click()
    expect(page.locator("#tasks")).to_contain_text("not held: (holding ?type) does not hold")
    expect(page.locator("#facts")).to_contain_text("(brightness 108)")
    assert pixel(page, "#camera", 20, 100) == [108] * 3
    assert pixel(page, "#edges", 20, 100) == [0] * 3 and min(pixel(page, "#edges", 70, 60)) > 100
    for key, clock in (("ArrowRight", "0:05.0"), ("ArrowRight", "0:05.1"), ("ArrowLeft", "0:05.0")):
        page.keyboard.press(key)
        expect(page.locator("#clock")).to_contain_text(f"{clock} /")
    page.get_by_label("Search facts").fill("HOLD grip")
    expect(page.locator("#facts li")).to_have_count(1)
    page.get_by_label("Playback speed").select_option("16")
    page.locator("#play").click()
    expect(page.locator("#clock")).to_have_text("0:10.0 / 0:10.0")
    expect(page.locator("#facts li")).to_have_count(0)


def test_names_are_shown_as_text(page, shared_page):
    page.goto(shared_page)
    for tab in ("Items", "Events", "Memory"):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel")).to_contain_text(MARKUP)
    for panel in ("#doing", "#tasks", "#legend"):
        expect(page.locator(panel)).to_contain_text(MARKUP)
    expect(page.locator("b")).to_have_count(0)


def test_a_person_judges_pauses_and_stops_a_live_session(page, live_session, tmp_path):
    sees = [CAN]
    with live_session(tmp_path / "a.mcap", sees) as live:
        page.set_viewport_size({"width": 1366, "height": 657})
        page.goto(live.console.url)
        expect(page.locator("#claim")).to_contain_text("pepsican, by model m3")
        assert pixel(page, "#judged", 76, 60)[0] > 160 > pixel(page, "#judged", 20, 100)[0]
        assert pixel(page, "#close-up", 66, 60)[2] > 160 > pixel(page, "#close-up", 20, 60)[2]
        sees.clear()
        submit = page.get_by_role("button", name="Record verdict")
        expect(submit).to_be_in_viewport(ratio=1)
        for typed, shown in (("14", "at 14 m"), ("1,4", "at 1.4 m")):
            if shown == "at 1.4 m":
                page.get_by_role("button", name="Correct").click()
            page.get_by_label("Gripper to object").fill(typed)
            submit.click()
            wait_for_text(page, "#recorded", shown)
            expect(page.locator("#judge")).to_be_hidden()
        wait_for_status(page, "Live")

        page.locator("#pace").select_option("2")
        page.get_by_role("button", name="Pause", exact=True).click()
        expect(page.locator("#status")).to_have_text("Paused")
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("#speed")).to_have_text("0.25 m/s")
        page.get_by_role("button", name="Emergency stop").click()
        expect(page.locator("#status")).to_have_text("Emergency stop")
        # The page can learn of it first, while the pacer waits out the cycle.
        packets_before = len(live.source.sent)
        assert live.pacer.speed == 2
    assert {packet[:4] for packet in live.source.sent[packets_before:]} == {b"stop"}
    expect(page.locator("#advice")).to_be_visible()
    (verdict,) = read_verdicts(tmp_path / "a.mcap")
    assert verdict.correct and verdict.distance_m == pytest.approx(1.4)
