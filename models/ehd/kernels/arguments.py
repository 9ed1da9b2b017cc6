"""The types that kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Tariff(NamedTuple):
    """Linear costs. The best edit script depends only on `reach`, the longest shift worth making."""

    insert: float
    delete: float
    shift: float
    reach: int
    breaks_even: bool  # a shift by `reach` costs exactly one insertion and one deletion
