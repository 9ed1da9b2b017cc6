"""`expect`, `to-mission` and `suite`."""

from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import InputError
from config.mission_file import load_mission
from robot_app.campaign.suite import as_junit
from robot_app.session.expectations import check_expectations, has_passed, judge_expectations
from tests.robot_app.session.chores import MISSION, read
from tests.robot_app.session.scripted import MISSION as ROOM

REPORT = {
    "outcome": "completed",
    "delivered": 8,
    "ended_at_home": True,
    "localised_share": None,
    "cycle_ms": {"p50": 0.5, "p99": 4.0},
    "incidents": [{"kind": "lost", "detail": "for 3 s"}],
}


def expecting(expect):
    return ROOM.model_copy(update={"expect": expect})


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ({"delivered": "8"}, {"delivered": "7"}),
        ({"delivered": {"min": "8", "max": "8.0"}}, {"delivered": {"min": "1", "max": "7"}}),
        ({"ended_at_home": "Yes"}, {"ended_at_home": "false"}),
        ({"localised_share": None}, {"localised_share": {"min": "0.9"}}),
        ({"cycle_ms.p99": {"max": "5"}}, {"cycle_ms": {"p99": {"max": "3"}}}),
        ({"incidents": "1"}, {"incidents": []}),
        ({"incidents": {"contains": "LOST"}}, {"incidents": {"contains": "kind"}}),
        ({"incidents": [{"kind": "lost"}]}, {"incidents": [{"kynd": "lost"}]}),
        ({"outcome": "Completed"}, {"outcome": "fault"}),
    ],
)
def test_each_form_of_expectation_can_hold_and_can_fail(holds, fails):
    for expect, wanted in ((holds, True), (fails, False)):
        assert has_passed(REPORT | {"expectations": judge_expectations(expecting(expect), REPORT)}) == wanted


def test_a_mission_must_complete_unless_it_expects_another_outcome():
    report = REPORT | {"outcome": "time-limit"}
    for expect, wanted in (({"delivered": "8"}, False), ({"outcome": "time-limit"}, True)):
        assert has_passed(report | {"expectations": judge_expectations(expecting(expect), report)}) == wanted


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"deliverd": "8"}, "expect.deliverd: .*did you mean 'delivered'"),
        ({"cycle_ms": {"p98": "8"}}, "expect.cycle_ms.p98: "),
        ({"cycle_ms": "8"}, "name one of p50, p99"),
        ({"delivered": {"maxi": "8"}}, "did you mean 'max'"),
        ({"delivered": "all"}, "must be a number"),
        ({"delivered": "1,5"}, "decimal comma"),
        ({"delivered": ["1", "8"]}, "not a list"),
        ({"delivered": {"min": "9", "max": "8"}}, "above its `max`"),
        ({"outcome": "complete"}, "did you mean 'completed'"),
    ],
)
def test_an_expectation_that_can_never_hold_is_refused(expect, message):
    with pytest.raises(InputError, match=message):
        check_expectations(expecting(expect), REPORT)


KEYS = st.sampled_from([*REPORT, "min", "max", "contains", "p99", "cycle_ms.p50", "kind", ".", ""])
VALUES = st.recursive(
    st.none() | st.sampled_from(["8", "nan", "true", "lost", "1e999"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=2))
def test_any_expectation_is_refused_or_else_gets_a_verdict(expect):
    with suppress(InputError):
        check_expectations(expecting(expect), REPORT)
    assert len(judge_expectations(expecting(expect), REPORT)) >= len(expect)


def test_a_run_exits_1_for_a_failed_expectation_and_2_for_a_misspelt_one(chore):
    line = "run chore.yaml --raps chore.rap --task '(wait 0.1)' --report r.json"
    Path("chore.yaml").write_text(MISSION + "expect: {colisions: 0}")
    status, text = chore(line)
    assert (status, "did you mean 'collisions'" in text, Path("logs").exists()) == (2, True, False)
    Path("chore.yaml").write_text(MISSION + "expect: {delivered: 1, mission_seconds: {max: 400}}")
    status, text = chore(line)
    assert status == 1 and "Failed: expected delivered to be 1, but it is 0" in text
    assert [each["holds"] for each in read("r.json")["expectations"]] == [False, True]
    assert chore(f"replay {next(Path('logs').iterdir())}")[0] == 0


def test_a_failed_log_becomes_a_test_that_repeats_it_until_it_is_mended(chore):
    status, text = chore("to-mission a.mcap --out tests")
    assert status == 0 and "run-robot suite tests/a.yaml --raps tests/a.files/raps" in text
    assert chore("to-mission a.mcap --out tests")[0] == 2
    original, copy = load_mission("chore.yaml")[0], load_mission("tests/a.yaml")[0]
    assert copy.model_copy(update={"source": "chore.yaml", "expect": {}}) == original

    status, text = chore("suite tests --raps tests/a.files/raps --jobs 1 --junit out.xml")
    (case,) = ElementTree.parse("out.xml").iter("testcase")
    assert status == 1 and "0 passed, 1 failed" in text and case.get("name") == "tests/a.yaml"
    assert case.find("failure").get("message") == 'expected outcome to be completed, but it is "fault"'
    assert chore(f"diff a.mcap {next(Path('logs').iterdir())}")[0] == 0
    assert chore("run tests/a.yaml --raps mended")[0] == 0


def test_a_suite_is_refused_whole_for_one_unusable_mission(chore):
    Path("slip.yaml").write_text(MISSION.replace("map:", "mapp:"))
    status, text = chore("suite . --raps chore.rap --junit out.xml")
    assert (status, "slip.yaml" in text, Path("out.xml").exists()) == (2, True, False)
    assert "no mission file" in chore("suite mended")[1]
    assert "would overwrite" in chore("suite chore.yaml --junit chore.rap")[1]


def test_any_text_leaves_the_junit_report_well_formed():
    report = {
        "name": "<a>&\x00.yaml",
        "outcome": "fault",
        "reason": "]]>\x1b\udc80",
        "wall_seconds": 1,
        "log": "",
    }
    assert ElementTree.fromstring(as_junit([report])).get("failures") == "1"
