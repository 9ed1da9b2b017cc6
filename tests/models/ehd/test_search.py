import math

import numpy as np
import pytest

from models.ehd import ehd_map, ehd_search
from tests.models.ehd.oracle import all_scores, random_bits


def patchy_scene(random):
    """Blank regions and crops of the image itself, so that bounds both discard and keep blocks."""
    image = random_bits(random, *random.integers((9, 9), (40, 100)))
    image[random.integers(30) :, random.integers(60) :] = 0
    models = [random_bits(random, *random.integers(1, 14, 2)) for _ in range(2)]
    return image, [*models, image[2:9, 1:8], models[0]]


@pytest.mark.parametrize(
    "costs", [(1, 1, 0.5), (2, 1, 0.875), (0, 1, 0.25), (1, 1, math.inf), (1, 1, lambda n: n * n / 4)]
)
def test_it_equals_sorting_every_placement(costs):
    random = np.random.default_rng(6)
    for top, threshold in [(5, 0.6), (1, 0), (40, 0.5), (None, 0.75), (None, 0), (7, 1), (0, 0.5)] * 2:
        image, models = patchy_scene(random)
        scores = all_scores(image, models, ehd_map, *costs)
        expected = [(*place, score) for place, score in scores.items() if score >= threshold][:top]
        assert ehd_search(image, models, top, threshold, *costs) == expected


@pytest.mark.parametrize("shape", [(40, 60), (3, 255), (3, 300)])
def test_a_large_dense_model_finds_itself(shape):
    image = random_bits(np.random.default_rng(7), 60, 330, density=0.97)
    assert ehd_search(image, [image[11 : 11 + shape[0], 23 : 23 + shape[1]]], threshold=1) == [(0, 23, 11, 1)]


def test_blank_floor_scores_nothing():
    assert ehd_search(np.zeros((5, 5)), [["11"], ["00"]]) == []
    assert ehd_search(np.zeros((5, 5)), [["00"]], top=2, threshold=0) == [(0, 0, 0, 0), (0, 1, 0, 0)]
    assert ehd_search(np.ones((5, 5)), []) == []


def test_narrow_images_and_shifts_too_cheap_to_scan_stay_exact():
    random = np.random.default_rng(8)
    for shape, model_shape, shift in [
        ((50, 1), (3, 1), 0.5),
        ((1, 40), (1, 7), 0.5),
        ((4, 170), (2, 150), 1 / 128),
    ]:
        image, models = (
            random_bits(random, *shape, density=0.5),
            [random_bits(random, *model_shape, density=0.5)],
        )
        expected = [
            (*place, score) for place, score in all_scores(image, models, ehd_map, shift=shift).items()
        ]
        assert ehd_search(image, models, None, 0, shift=shift) == expected


@pytest.mark.parametrize("options", [{"top": -1}, {"top": 1.5}, {"threshold": math.nan}, {"shift": -1}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ehd_search(["01"], [["1"]], **options)


@pytest.mark.parametrize("costs", [(1, 1, 0.5), (1, 1.3, 0.37), (1, 1, 2 / 120)])
@pytest.mark.parametrize("width", [97, 300])
def test_bounding_a_wide_model_in_pieces_loses_no_match(width, costs):
    random = np.random.default_rng(8)
    model = np.zeros((2, width), np.uint8)
    model[:, 47::48] = 1  # at the ends of pieces, so that the shifted copies pair across them
    image = random_bits(random, 30, width + 50, density=0.002)
    image[9:11, 20 : 20 + width], image[22:24, 41 : 41 + width] = model, model
    scores = all_scores(image, [model], ehd_map, *costs)
    expected = {place for place, score in scores.items() if score >= 0.41}
    assert {match[:3] for match in ehd_search(image, [model], None, 0.41, *costs)} == expected
    assert (0, 22, 9) in expected
