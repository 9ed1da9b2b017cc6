"""What a grid of hypotheses says about one of its axes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Belief(NamedTuple):
    """About the true value of a setting, less the configured one."""

    mean: float
    deviation: float
    negligible: float  # a smaller difference is within what the method itself gets wrong

    @property
    def correction(self) -> float:
        """The setting stands until the evidence is against it."""
        return self.mean if abs(self.mean) > max(self.negligible, 1.3 * self.deviation) else 0.0

    @property
    def error(self) -> float:
        """How wrong the corrected setting may be, beyond what is negligible."""
        return max(0.0, math.hypot(self.mean - self.correction, self.deviation) - self.negligible)


def marginals(log_odds: NDArray[Any], *axes: tuple[NDArray[Any], float]) -> list[Belief]:
    """It covers each leading axis of the grid, given its values and what is negligible on it."""
    odds = np.exp(np.maximum(log_odds - log_odds.max(), -30))
    beliefs = []
    for values, negligible in axes:
        shares, odds = odds.reshape(len(values), -1).sum(axis=1), odds.sum(axis=0)
        shares = shares / shares.sum()
        mean = float(shares @ values)
        beliefs.append(Belief(mean, math.sqrt(shares @ (values - mean) ** 2), negligible))
    return beliefs
