import math

import numpy as np
import pytest

from models.ehd import ehd, ehd_map
from tests.models.ehd.oracle import random_bits, recurrence_map

COSTS = [
    (1, 1, 0.5),
    (3, 1, 1),
    (1, 1, 1),
    (1, 2, 1),
    (0, 1, 0.2),
    (0, 0, 0),
    (1, 1, 0),
    (2, 1, math.inf),
    (1, 1, 1.5),
    (math.e, math.sqrt(2), 1 / math.pi),
    (1, 1.3, 0.5),
    (1, 2, math.sqrt),
]


@pytest.mark.parametrize("costs", COSTS)
def test_it_equals_the_recurrence(costs):
    random = np.random.default_rng(3)
    for _ in range(8):
        image = random_bits(random, *random.integers(1, (12, 50)))
        model = random_bits(random, *random.integers(1, (4, 16)))
        np.testing.assert_allclose(
            ehd_map(image, model, *costs), recurrence_map(image, model, *costs), atol=1e-9
        )


@pytest.mark.parametrize("costs", [(1, 1, 0.5), (1, 1, 1.5), (1, 2, 0.7), (1, 1, 2 / 125), (1, 1, 0.001)])
@pytest.mark.parametrize("shape", [(90, 70), (3, 511), (2, 700), (300, 1)])
def test_large_models_stay_exact(shape, costs):
    random = np.random.default_rng(4)
    height, width = shape
    image, model = (
        random_bits(random, height + 19, width + 40, density=0.4),
        random_bits(random, *shape, density=0.5),
    )
    distances = ehd_map(image, model, *costs)
    for y, x in ((0, 0), (19, 40), (7, 33)):
        rows = zip(model, image[y : y + height, x : x + width], strict=True)
        assert distances[y, x] == pytest.approx(sum(ehd(*pair, *costs) for pair in rows))


@pytest.mark.parametrize("reach", [*range(1, 13), *np.arange(0.3, 13)])
def test_every_reach_is_exact_on_long_runs_and_beside_blank_rows(reach):
    random = np.random.default_rng(6)
    for run_length in (1, 3, 9):
        image = random_bits(random, 40, 90, density=0.5).repeat(run_length, axis=1)[:, :90]
        image[:14], image[20:31, :70] = 0, 0
        model = random_bits(random, 12, 45, density=0.5).repeat(run_length, axis=1)[:, :45]
        distances = ehd_map(image, model, 0.25 * reach, 0.75 * reach, 1)
        for y, x in random.integers(0, distances.shape, (25, 2)):
            rows = zip(model, image[y : y + 12, x : x + 45], strict=True)
            expected = sum(ehd(*pair, 0.25 * reach, 0.75 * reach, 1) for pair in rows)
            assert distances[y, x] == pytest.approx(expected)


@pytest.mark.parametrize("costs", [(1, 1, 0.5), (1, 2, 0.7), (1, 2, math.sqrt)])
def test_steps_subsample_and_columns_transpose(costs):
    random = np.random.default_rng(5)
    for _ in range(40):
        image = random_bits(random, *random.integers(1, (40, 90)))
        model = random_bits(random, *random.integers(1, 9, 2))
        rows, columns = random.choice([1, 2, 3, 7, 1000], 2)
        steps = {"row_step": rows, "column_step": columns}
        by_rows, by_columns = ehd_map(image, model, *costs), ehd_map(image.T, model.T, *costs).T
        np.testing.assert_allclose(ehd_map(image, model, *costs, **steps), by_rows[::rows, ::columns])
        stepped = ehd_map(image, model, *costs, **steps, by_columns=True)
        np.testing.assert_allclose(stepped, by_columns[::rows, ::columns])


@pytest.mark.parametrize("options", [{}, {"row_step": 3, "column_step": 2, "by_columns": True}])
def test_a_large_image_scanned_in_slabs_equals_its_parts(options):
    random = np.random.default_rng(7)
    image, model = random_bits(random, 701, 1500, density=0.3), random_bits(random, 7, 9, density=0.5)
    strip = ehd_map(image[:, :100], model, **options)
    np.testing.assert_array_equal(ehd_map(image, model, **options)[:, : strip.shape[1]], strip)


def test_the_bit_model_and_bit_image_of_the_papers():
    model = ["00001111110100000", "00011011111011100", "10111101111101100", "01101111111100110"]
    image = ["00000011111100000", "00011111111111000", "00111111111111100", "01101111111100110"]
    as_array = np.array([[[int(bit) for bit in row] for row in rows] for rows in (image, model)])
    assert ehd_map(image, model).tolist() == recurrence_map(*as_array).tolist()


def test_a_model_that_does_not_fit_has_no_placements():
    assert ehd_map(np.ones((2, 9)), np.ones((3, 3))).shape == (0, 7)


@pytest.mark.parametrize(
    ("image", "model", "message"),
    [(["01", "0"], ["1"], "unequal lengths"), (["01"], "1", "rows of bits"), (["01"], [[]], "is empty")],
)
def test_bad_input_is_named(image, model, message):
    with pytest.raises(ValueError, match=message):
        ehd_map(image, model)
