import math

import pytest

from config.mission_file import load_mission
from tests.robot_app.console.pages import address_from, wait_for_text
from tests.robot_app.hardware.processes import started

expect = pytest.importorskip("playwright.sync_api").expect

# Two rooms of 4 by 4 m, with the door between them drawn shut.
WALLS = ["0 0 8000 0", "8000 0 8000 4000", "8000 4000 0 4000", "0 4000 0 0", "4000 0 4000 4000"]


def test_a_bare_map_becomes_a_mission_that_loads(page, tmp_path):
    (tmp_path / "flat.map").write_text("\n".join(["2D-Map", "LINES", *WALLS, "DATA", ""]))
    path = tmp_path / "missions" / "flat.yaml"

    def drag(tool, start, end):
        if tool:
            page.get_by_role("toolbar").get_by_role("button", name=tool).click()
        box = page.locator("#map").bounding_box()
        metre = (box["width"] - 44) / 8.6  # the map's width and its margins fill the canvas
        for (x, y), act in ((start, page.mouse.down), (end, page.mouse.up)):
            page.mouse.move(
                box["x"] + box["width"] / 2 + (x - 4) * metre, box["y"] + box["height"] / 2 - (y - 2) * metre
            )
            act()

    def type_in(**fields):
        for label, text in fields.items():
            page.get_by_label(label, exact=True).fill(text)
            page.keyboard.press("Enter")

    with started("map", "edit", path, "--map", tmp_path / "flat.map") as editor:
        page.goto(address_from(editor))
        wait_for_text(page, "#problems", "home is not placed yet")
        path.write_text(f"# Our flat.\n{path.read_text()}time_limit: 60  # Short.\n")
        drag("Home", (1, 1), (1, 2))
        drag("Zone", (6, 2), (7, 3))
        type_in(Name="Straße")
        page.get_by_label("paper").check()
        wait_for_text(page, "#problems", "Zone Straße is unreachable from home: walls or furniture")
        drag("Rub out", (3.8, 1.5), (4.2, 2.5))
        wait_for_text(page, "#reach", "All in reach")
        drag("Forbidden", (3.5, 1), (4.5, 3))
        wait_for_text(page, "#problems", "forbidden")
        page.keyboard.press("Control+z")
        wait_for_text(page, "#reach", "All in reach")

        drag(None, (6.5, 2.5), (6, 2.5))
        drag(None, (6.5, 3), (7, 3.5))
        drag("Room", (4.2, 0.2), (7.8, 3.8))
        drag("Dock", (2, 3), (2, 3.6))
        page.keyboard.press("Delete")
        page.get_by_role("toolbar").get_by_role("button", name="Place").press("Enter")
        page.keyboard.press("Enter")
        type_in(Name="<b>desk</b>", x="2,55")
        page.keyboard.press("Control+s")
        wait_for_text(page, "#status", "Saved")
        expect(page.locator("#shapes")).to_contain_text("Place <b>desk</b>")

    mission, _ = load_mission(path)
    assert mission.home == (1, 1, pytest.approx(math.pi / 2)) and mission.dock is None
    assert mission.zones["strasse"].area == (5.5, 2, 7, 3.5)
    assert mission.zones["strasse"].takes == ("pepsican", "paper")
    assert (mission.rooms, mission.places) == ({"room-1": (4.2, 0.2, 7.8, 3.8)}, {"<b>desk</b>": (2.55, 2)})
    assert path.read_text().startswith("# Our flat.\nmap: ../flat.map\ntime_limit: 60  # Short.\n")
