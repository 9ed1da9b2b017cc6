"""The battery's facts, and when charging ends."""

from types import SimpleNamespace

import pytest

from config.robot import RobotSettings
from drivers.state import RobotState
from robot_app import Executive
from skills.docking import WaitUntilCharged, WatchBattery


def charge(reading_at, seconds=3000):
    """`reading_at` gives the robot's state at each second. Returns the executive, and how long it took."""
    robot = SimpleNamespace(world=SimpleNamespace(settings=RobotSettings()))
    executive = Executive(skills=[WatchBattery, WaitUntilCharged], robot=robot)
    executive.start("(wait-until-charged)")
    for second in range(seconds):
        robot.state = RobotState(**reading_at(second))
        executive.tick(second)
        if executive.result:
            break
    return executive, second


@pytest.mark.parametrize(
    ("reading", "is_low"),
    [
        ({"battery_v": 11.1}, True),
        ({"battery_v": 11.3}, False),
        ({"battery_v": 24.0, "battery_share": 0.1}, True),
        ({"battery_v": 7.0, "battery_share": 0.5}, False),
        ({}, False),
    ],
)
def test_a_share_outweighs_the_voltage_and_no_reading_is_not_low(reading, is_low):
    executive, _ = charge(lambda _: reading, seconds=6)
    assert (("battery-low",) in executive.memory) == is_low


def test_a_robot_that_reports_no_charger_knows_it_by_the_voltage():
    executive, seconds = charge(lambda second: {"battery_v": round(min(11 + second / 500, 12.8), 1)})
    assert executive.result.succeeded
    assert 750 < seconds < 950


@pytest.mark.parametrize(("charging", "patience_s"), [(False, 60), (True, 1800)])
def test_a_battery_that_does_not_rise_is_given_up(charging, patience_s):
    executive, seconds = charge(lambda _: {"battery_v": 11.0, "charging": charging})
    assert (executive.result.reason, seconds) == ("not-charging", patience_s + 1)
