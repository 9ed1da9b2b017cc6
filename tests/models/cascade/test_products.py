import numpy as np
import pytest

from models.cascade.products import gathered_product


@pytest.mark.parametrize("row_count", [0, 1, 8, 21])
@pytest.mark.parametrize("width", [3, 16, 24, 49])
def test_it_equals_the_product_of_a_gathered_copy(row_count, width):
    rng = np.random.default_rng(0)
    values, right = rng.standard_normal(200, np.float32), rng.standard_normal((14, width), np.float32)
    rows, terms = rng.integers(100, size=row_count), rng.integers(100, size=13)
    product = values[rows[:, None] + terms] @ right[:-1]
    assert gathered_product(values, rows, terms, right[:-1]) == pytest.approx(product, abs=1e-5)
    layer = gathered_product(values, rows, terms, right, is_layer=True)
    assert layer == pytest.approx(np.maximum(product + right[-1], 0), abs=1e-5)
