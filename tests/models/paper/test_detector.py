import math
from dataclasses import replace

import numpy as np
import pytest
from numba.core.event import install_recorder

from config.geometry import CameraView
from config.robot import CameraSettings
from models.detection import Detection
from models.edges import edge_bitmap, floor_line
from models.library import Model
from models.metrics import PAPER_METRICS
from models.paper import PaperDetector, PaperSettings
from models.paper.colour import colour_map, colour_score, histograms
from tests.models.ehd.oracle import recurrence

LEVEL = CameraView(CameraSettings())
PATTERN = np.random.default_rng(0).integers(0, 256, (4, 3, 3), np.uint8).repeat(5, axis=0).repeat(4, axis=1)


def scene(*corners, pattern=PATTERN):
    image = np.full((120, 160, 3), 128, np.uint8)
    for x, y in corners:
        image[y : y + 20, x : x + 12] = pattern
    return image


def model(**changes):
    """Its base is 28 rows above the bottom when its top is at row 72."""
    edges = edge_bitmap(scene((50, 72)))[72:92, 50:62].copy()
    return replace(Model("m1", "can", PATTERN, edges, 1.0, 0.0, (26, 30)), **changes)


def corners(image, view=LEVEL, models=None, top=5, **settings):
    found = PaperDetector(models or [model()]).detect(
        image, view, PaperSettings(**{"threshold": 0.99} | settings), top=top
    )
    return [match.box[:2] for match in found]


@pytest.mark.parametrize("metric", PAPER_METRICS)
def test_every_metric_finds_the_model_itself(metric):
    best = PaperDetector([model()]).detect(scene((101, 73)), LEVEL, PaperSettings(metric))[0]
    assert best == Detection("can", 1.0, (101, 73, 12, 20), "m1", 1.0)


def test_scores_follow_their_definitions():
    image, bits = scene((0, 0), pattern=PATTERN[:, ::-1])[:20, :12], model().edges
    window = edge_bitmap(image)
    by_rows = sum(recurrence(*rows, 1, 2, 0.25) for rows in zip(bits, window, strict=True))
    by_columns = sum(recurrence(*rows, 1, 2, 0.25) for rows in zip(bits.T, window.T, strict=True))
    expected = {
        ("ehd", "paper"): 1 - by_rows / 240,
        ("ehd", "dice"): 1 - by_rows / (2 * bits.sum() + window.sum()),
        ("ehd-columns", "paper"): 1 - by_columns / 240,
        ("chd", "paper"): (bits == window).mean(),
        ("correlation", "paper"): (bits & window).sum() / math.sqrt(bits.sum() * window.sum()),
    }
    for (metric, score), value in expected.items():
        settings = PaperSettings(metric, 0, delete=2, shift=0.25, score=score)
        assert [match.score for match in PaperDetector([model()]).detect(image, None, settings)] == [
            pytest.approx(value)
        ]


def test_colour_weighs_red_a_little_more_and_slides_exactly():
    black = np.zeros((2, 2, 3), np.uint8)
    assert colour_score(black + np.uint8([0, 0, 16]), histograms(black)) == pytest.approx(0.66)
    assert colour_score(black + np.uint8([16, 15, 0]), histograms(black)) == pytest.approx(0.67)
    image = np.random.default_rng(1).integers(0, 256, (30, 25, 3), np.uint8)
    expected = [
        [colour_score(image[y : y + 20, x : x + 12], histograms(PATTERN)) for x in range(0, 14, 3)]
        for y in range(0, 11, 2)
    ]
    np.testing.assert_allclose(colour_map(image, histograms(PATTERN), (20, 12), 2, 3), expected)


def test_only_the_base_rows_are_searched_unless_there_is_no_calibration():
    image = scene((10, 69), (40, 70), (70, 74), (100, 75))
    assert corners(image) == [(40, 70), (70, 74)]
    assert len(corners(image, None)) == len(corners(image, use_base_rows=False)) == 4
    assert PaperDetector([model()]).detect(image, None)[0].distance_m is None


def test_base_rows_move_with_the_tilt_and_the_nearest_tilts_view_is_used():
    tilted = CameraView(CameraSettings(), tilt_rad=math.radians(-10))
    assert corners(scene((40, 72), (90, 40)), tilted) == [(90, 40)]
    views = [model(), model(name="down", tilt_deg=-10.0, base_rows=(58, 62))]
    assert {
        match.model
        for match in PaperDetector(views).detect(scene((90, 40)), tilted, PaperSettings(distinct=False))
    } == {"down"}


def test_a_cord_well_before_a_distant_object_hides_it():
    image = scene((40, 72))
    image[110] = 0
    assert corners(image) == []
    assert (
        corners(image, use_floor_line=False) == corners(image, models=[model(distance_m=0.5)]) == [(40, 72)]
    )


def test_the_floor_line_is_each_columns_lowest_edge():
    assert floor_line(np.uint8([[1, 1, 0], [0, 1, 0], [0, 0, 0]])).tolist() == [0, 1, -1]


def test_steps_skip_placements():
    image = scene((39, 72), (81, 71), (121, 72))
    assert corners(image, row_step=2, column_step=3) == [(39, 72)]


def test_colour_rejects_the_right_edges_in_the_wrong_colours():
    views = [model(image=np.full_like(PATTERN, 255))]
    assert corners(scene((40, 72)), models=views, metric="ehd") == [(40, 72)]
    assert corners(scene((40, 72)), models=views, metric="ehd-colour") == []


def test_the_papers_keep_neighbours_and_distinct_drops_them():
    assert corners(scene((40, 72)), threshold=0.7, score="dice") == [(40, 72)]
    assert len(corners(scene((40, 72)), threshold=0.7, score="dice", distinct=False)) == 5


def test_the_papers_score_passes_blank_floor_and_dice_does_not():
    sparse = [model(edges=np.eye(20, 12, dtype=np.uint8), distance_m=0.5)]
    assert corners(scene(), models=sparse, threshold=0.6)
    assert not corners(scene(), models=sparse, threshold=0.01, score="dice")


@pytest.mark.parametrize("metric", PAPER_METRICS)
def test_an_image_smaller_than_the_models_has_no_matches(metric):
    assert corners(scene()[:8], None, metric=metric) == corners(scene()[:, :8], None, metric=metric) == []


def test_warming_up_leaves_nothing_to_compile():
    PaperDetector([]).warm_up()
    with install_recorder("numba:compile") as compiled:
        corners(scene(), metric="colour")
        corners(scene(), shift=0.3, row_step=2)
    assert not compiled.buffer
