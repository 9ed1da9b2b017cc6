import doctest
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.segmentation import ghd

from models.ehd import Edit, ehd, ehd_script, precision_recall
from tests.models.ehd.oracle import random_bits, recurrence

prices = st.sampled_from([0, 0.1, 0.5, 1, 2, math.pi]) | st.floats(0.01, 30)
curves = st.sampled_from([math.sqrt, math.log1p, lambda places: places**2 / 8, lambda places: places // 2])
shifts = prices | curves | st.sampled_from([math.inf, 1e-300, 1e300])


def strings(count):
    return st.integers(0, 40).flatmap(
        lambda n: st.tuples(*[st.lists(st.integers(0, 1), min_size=n, max_size=n)] * count)
    )


def test_a_near_miss_is_closer_than_a_far_one():
    assert ehd("1100010000", "1100100000") == 0.5
    assert ehd("1100000001", "1100100000") == 2


def test_the_worked_tableau_of_2002():
    assert ehd("011", "110", insert=20, delete=30, shift=10) == 20
    assert ehd_script("011", "110", 20, 30, 10) == [Edit("shift", 1, 0, 10), Edit("shift", 2, 1, 10)]
    assert [ehd(*cell, 20, 30, 10) for cell in (("010", "100"), ("011", "100"), ("010", "110"))] == [
        10,
        40,
        20,
    ]


@given(strings(2), prices, prices, shifts)
def test_it_equals_the_recurrence(pair, insert, delete, shift):
    assert ehd(*pair, insert, delete, shift) == pytest.approx(recurrence(*pair, insert, delete, shift))


def test_it_equals_nltk():
    random = np.random.default_rng(1)
    for _ in range(300):
        source, target = ("".join(map(str, bits)) for bits in random_bits(random, 2, 30))
        insert, delete, shift = random.random(3) * (3, 3, 1.5)
        assert ehd(source, target, insert, delete, shift) == pytest.approx(
            ghd(target, source, insert, delete, shift)
        )


@given(strings(2))
def test_a_prohibitive_shift_gives_the_classic_distance(pair):
    assert (
        ehd(*pair, shift=math.inf) == ehd(*pair, shift=2) == sum(a != b for a, b in zip(*pair, strict=True))
    )


@given(strings(3), st.floats(0.1, 5), st.floats(0.01, 5) | st.sampled_from([math.sqrt, math.log1p]))
def test_even_costs_and_a_concave_shift_make_a_metric(three, cost, shift):
    a, b, c = three
    direct = ehd(a, b, cost, cost, shift)
    assert (direct == 0) == (a == b)
    assert direct == pytest.approx(ehd(b, a, cost, cost, shift))
    assert direct <= ehd(a, c, cost, cost, shift) + ehd(c, b, cost, cost, shift) + 1e-9


@given(strings(2), prices, prices, shifts)
def test_the_script_makes_the_target_at_the_distance_without_crossing(pair, insert, delete, shift):
    source, target = (set(np.flatnonzero(bits).tolist()) for bits in pair)
    script = ehd_script(*pair, insert, delete, shift)
    moves = {place: place for place in source} | {e.source: e.target for e in script if e.source is not None}
    ends = [end for _, end in sorted(moves.items()) if end is not None]
    assert all(left < right for left, right in pairwise(ends))
    assert sorted(ends + [edit.target for edit in script if edit.operation == "insert"]) == sorted(target)
    assert sum(edit.cost for edit in script) == pytest.approx(ehd(*pair, insert, delete, shift))


def test_long_strings_agree_between_the_one_pass_and_the_tableau():
    source, target = random_bits(np.random.default_rng(2), 2, 100_000, density=0.3)
    assert ehd(source, target, 1, 2, 0.25) == ehd(source, target, 1, 2, lambda places: places / 4)


def test_precision_and_recall_give_credit_for_near_misses():
    assert precision_recall("1100010001", "1100100000", shift=math.inf) == (2 / 4, 2 / 3)
    assert precision_recall("1100010001", "1100100000", shift=0.25) == (2.75 / 4, 2.75 / 3)
    assert precision_recall("00", "01") == (0, 0)


@pytest.mark.parametrize(
    "bits",
    [
        "0110",
        list("0110"),
        (0, 1, 1, 0),
        [False, True, True, False],
        np.array([0.0, 1, 1, 0]),
        np.array([0, 1, 1, 0], np.int8)[::-1],
        np.frombuffer(b"\0\1\1\0", np.uint8),
    ],
)
def test_bits_come_in_many_forms(bits):
    assert ehd(bits, "0101") == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("01", "011"), "2 bits and target has 3"),
        (("0é", "01"), r"'é' at \[1\]"),
        (([0, 255], "01"), r"255 at \[1\]"),
        (([0, math.nan], "01"), "nan"),
        (([[0, 1]], "01"), "one row of bits"),
        (([0, None], "01"), "only 0 and 1"),
        (("01", "01", -1), "insert must be"),
        (("01", "01", 1, math.inf), "delete must be a finite"),
        (("01", "01", 1, 1, math.nan), "shift must be"),
        (("010", "001", 1, 1, lambda places: 1 / places), "must not decrease"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ehd(*arguments)


def test_the_manuals_examples_hold():
    page = Path(__file__).parents[3] / "docs" / "papers.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed
