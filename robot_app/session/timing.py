import math
from collections import Counter

_BINS_PER_E = 200  # each is half a percent wide


class Durations:
    """Percentiles of any number of durations, in bounded memory."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        self._counts[round(math.log(max(seconds, 1e-9)) * _BINS_PER_E)] += 1

    def percentile_ms(self, percent: float) -> float:
        rank = self._counts.total() * percent / 100
        for index in sorted(self._counts):
            rank -= self._counts[index]
            if rank <= 0:
                return round(1000 * math.exp(index / _BINS_PER_E), 3)
        return 0.0
