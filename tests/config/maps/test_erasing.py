import numpy as np
import pytest

from config.floor_map import FloorMap, outline
from config.occupancy import why_off_the_floor


def test_erasing_keeps_the_parts_of_a_line_outside_the_area():
    erased = FloorMap(lines=[(0, 1, 4, 1), (0, 3, 4, 3)], points=[(1.5, 1), (3, 1)]).erased([(1, 0, 2, 2)])
    assert np.ravel(erased.lines) == pytest.approx([0, 1, 1, 1, 2, 1, 4, 1, 0, 3, 4, 3], abs=1e-6)
    assert erased.points == ((3, 1),)


def test_what_is_erased_of_a_picture_becomes_floor_and_the_rest_stays_as_it_was():
    random = np.random.default_rng(1)
    picture = FloorMap(lines=outline((2, 1, 3, 5)), forbidden_lines=outline((0, 0, 5, 4)), is_picture=True)
    for _ in range(20):
        areas = np.sort(random.integers(0, 7, (2, 2, 2)), axis=1).reshape(2, 4) + np.array([0, 0, 1, 1])
        erased = picture.erased(areas.tolist())
        for spot in random.uniform(0, 7, (20, 2)):
            is_erased = ((areas[:, :2] < spot) & (spot < areas[:, 2:])).all(axis=1).any()
            expected = None if is_erased else why_off_the_floor(picture, spot)
            assert why_off_the_floor(erased, spot) == expected
