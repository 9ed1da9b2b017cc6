from statistics import fmean

import numpy as np
import pytest

from drivers.sim.studio import Label
from models import coco
from models.detection import Detection
from robot_app.evaluation.frames import table_frames
from robot_app.evaluation.judged import evaluate_verdicts
from robot_app.evaluation.photographs import precision_recall_curve
from robot_app.evaluation.published import CELLS, published_rates
from robot_app.evaluation.scoring import is_correct, summarise
from robot_app.evaluation.tables import describe
from robot_app.session.verdicts import Verdict


@pytest.fixture(scope="module")
def frames():
    return list(table_frames(0, 2))


def truthful(frame):
    return [
        Detection(each.type, 1, each.box, "m", each.distance_m) for each in frame.still.labels if each.box
    ]


@pytest.mark.parametrize(
    ("metric", "means"),
    [
        ("ehd", (0.62, 0.82, 0.76)),
        ("chd", (0.43, 0.83, 0.59)),
        ("colour", (0.41, 0.59, 0.43)),
        ("correlation", (0.27, 0.81, 0.36)),
    ],
)
def test_the_published_tables_have_the_known_means(metric, means):
    columns = list(zip(*published_rates(metric).values(), strict=True))
    assert [fmean(column) for column in columns[:3]] == pytest.approx(means, abs=0.006)


@pytest.mark.parametrize(
    ("kind", "left", "distance_m", "verdict"),
    [
        ("paper", 15, 1.19, True),
        ("paper", 16, 1.0, False),
        ("paper", 10, 1.21, False),
        ("paper", 10, None, False),
        ("pepsican", 10, 1.0, False),
    ],
)
def test_a_correct_match_has_the_type_half_the_pixels_and_the_distance(kind, left, distance_m, verdict):
    mask = np.zeros((120, 160), bool)
    mask[10:20, 10:20] = True
    label = Label("paper", (10, 10, 10, 10), mask, (1.32, 0), 1.0, False)
    assert is_correct(Detection(kind, 1, (left, 10, 10, 10), "m", distance_m), label) == verdict


def test_the_frames_fill_every_cell_and_repeat_only_with_the_seed(frames):
    assert [sum(frame.cell == cell for frame in frames) for cell in (*CELLS, None)] == [2] * 20 + [10]
    assert next(table_frames(0, 1)).still.jpeg == frames[0].still.jpeg != next(table_frames(1, 1)).still.jpeg
    assert {len(frame.still.labels) for frame in frames} == {0, 1, 2, 3}


def test_the_truth_scores_perfectly_and_silence_finds_nothing(frames):
    perfect = summarise("", frames, [truthful(frame) for frame in frames])
    assert (perfect["p1"], perfect["false_positive_rate_top5"], perfect["absent_type_reported"]) == (1, 0, 0)
    assert summarise("", frames, [[]] * len(frames))["p1_top5"] == 0


def test_a_false_best_match_costs_its_own_type_and_distance(frames):
    phantom = Detection("paper", 1, (0, 0, 5, 5), "m", 2.0)
    result = summarise("", frames, [[phantom, *truthful(frame)] for frame in frames])
    assert (result["p1"], result["p1_top5"], result["litter_free_with_detection"]) == (0.75, 1, 1)
    alarms = [
        (c["type"], c["distance_m"], c["false_positive_rate"])
        for c in result["cells"]
        if c["false_positive_rate"]
    ]
    assert alarms == [("paper", 2.0, 1)]


def test_average_precision_matches_each_box_once_and_ignores_crowds():
    labels = [coco.Label("can", (x, 0, 10, 10)) for x in (0, 20, 40)] + [
        coco.Label("can", (100, 0, 50, 50), True)
    ]
    found = [
        Detection("can", score, (x, 0, 10, 10), "m")
        for score, x in [(0.9, 0), (0.85, 110), (0.8, 1), (0.7, 23), (0.6, 44)]
    ]
    curve = precision_recall_curve("can", [(labels, found)])
    assert curve.precision == pytest.approx([1, 1 / 2, 2 / 3, 2 / 4])
    assert curve.average_precision == pytest.approx((1 + 2 / 3) / 3)
    assert precision_recall_curve("can", [(labels, [])]).average_precision == 0


def test_verdicts_are_tallied_by_what_went_wrong():
    right = Verdict(0, b"", "paper", "m", 1, (0, 0, 9, 9), 1.1, -9, "paper", True, 1.0)
    changes = [
        {},
        {},
        {"actual_type": None},
        {"actual_type": "cup"},
        {"covers_half": False},
        {"distance_m": 2.0},
    ]
    report = evaluate_verdicts([right._replace(**change) for change in changes])
    assert describe(report).splitlines()[3].split() == [
        "paper",
        "1.0",
        "m,",
        "-10",
        "0.33",
        "2",
        "1",
        "1",
        "1",
        "1",
    ]
