from types import SimpleNamespace

import pytest

from robot_app.campaign.causes import failure_causes
from robot_app.session.scoring import SimulatorScore
from tests.drivers.sim.rooms import world


def report_of(spots=(), uncollected=(), why_unsearched=None):
    account = SimpleNamespace(
        uncollected=lambda: uncollected, delivered=list, why_unsearched=lambda _: why_unsearched
    )
    scorer = SimulatorScore(world(placed=[{"type": "paper", "at": at} for at in spots]))
    return scorer.score(account) | {"outcome": "completed"}


def test_causes_tell_a_missed_item_from_one_given_up_on_or_out_of_reach():
    report = report_of([(5, 1), (6, 3), (7.95, 0.05)], [{"at": [6.1, 3], "why": "blocked"}])
    report |= {"outcome": "time-limit", "reason": "600 s"}
    assert failure_causes(report) == [
        "time-limit: N s",
        "missed: not found (paper, placed)",
        "missed: blocked",
        "missed: not found; out of the gripper's reach",
    ]


def test_the_position_error_is_held_to_three_times_what_the_robot_claims():
    scorer = SimulatorScore(office := world())
    for off_m in (0.0, 0.29, 0.31, 0.2):
        pose = office.true_pose._replace(x=office.true_pose.x + off_m)
        scorer.watch(SimpleNamespace(telemetry=SimpleNamespace(pose=pose, position_error_m=0.1)))
    account = SimpleNamespace(uncollected=list, delivered=list)
    assert scorer.score(account)["within_claimed_error_share"] == 0.75


def test_an_item_on_unsearched_floor_is_missed_for_that_reason():
    report = report_of([(5, 1)], why_unsearched="too-dark")
    assert failure_causes(report) == ["missed: its floor was not searched: too-dark"]


CARRIED = {"items": [{"result": "delivered", "events": {"grasped": 1}}], "delivered": 1}


@pytest.mark.parametrize(
    ("changes", "causes"),
    [
        ({}, []),
        (CARRIED | {"believed_delivered": 1}, []),
        ({"forbidden_entries": 1}, ["entered a forbidden area"]),
        ({"touches": 2}, ["touched a loose thing"] * 2),
        ({"believed_delivered": 1}, ["its own count of deliveries was wrong"]),
        (CARRIED, ["its own count of deliveries was wrong"]),
    ],
)
def test_a_completed_mission_still_fails_for_harm_or_a_false_count(changes, causes):
    assert failure_causes(report_of() | changes) == causes
