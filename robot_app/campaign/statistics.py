"""A campaign's figures, each with a 95% confidence interval."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from scipy import stats

from robot_app.campaign.causes import Report

_CONFIDENCE = 0.95
_TAILS = ((1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2)
_TOTALS = (
    "reachable",
    "delivered",
    "misplaced",
    "missed",
    "collisions",
    "person_collisions_caused",
    "distractors_moved",
    "forbidden_entries",
    "touches",
    "believed_delivered",
)


class Estimate(TypedDict):
    value: float | None  # None: there was nothing to measure
    interval: tuple[float, float] | None


def _estimate(value: float, interval: Sequence[float] | None) -> Estimate:
    low_high = None if interval is None else (round(float(interval[0]), 5), round(float(interval[1]), 5))
    return {"value": round(float(value), 5), "interval": low_high}


def share(count: int, total: int) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    if not total:
        return {"value": None, "interval": None}
    return _estimate(count / total, stats.binomtest(count, total).proportion_ci(_CONFIDENCE, "wilson"))


def rate(count: int, missions: int) -> Estimate:
    """Events for each mission, with the exact Poisson interval."""
    low = stats.gamma.ppf(_TAILS[0], count) if count else 0.0
    return _estimate(count / missions, (low / missions, stats.gamma.ppf(_TAILS[1], count + 1) / missions))


def ratio(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """The sum of each mission's first number over the sum of its second, with a t interval."""
    above, below = np.reshape(pairs, (-1, 2)).T
    if not below.sum():
        return {"value": None, "interval": None}
    value = above.sum() / below.sum()
    if len(pairs) < 2:
        return _estimate(value, None)
    error = np.std(above - value * below, ddof=1) / np.sqrt(len(pairs)) / below.mean()
    half = stats.t.ppf(_TAILS[1], len(pairs) - 1) * error
    return _estimate(value, (max(0.0, value - half), value + half))


def mean(values: Sequence[float]) -> Estimate:
    """With a t interval."""
    if len(values) < 2:
        return _estimate(values[0], None) if values else {"value": None, "interval": None}
    value, half = np.mean(values), stats.t.ppf(_TAILS[1], len(values) - 1) * stats.sem(values)
    return _estimate(float(value), (value - half, value + half))


def summarise(runs: Sequence[Report]) -> dict[str, Any]:
    """The campaign's report. There must be at least one run."""
    totals = {key: sum(run[key] for run in runs) for key in _TOTALS}
    items = [item for run in runs for item in run["items"]]
    collected = sum(item["reachable"] and item["result"] == "delivered" for item in items)
    completed = [run for run in runs if run["outcome"] == "completed"]
    return {
        "missions": len(runs),
        "outcomes": dict(Counter(run["outcome"] for run in runs)),
        "items": len(items),
        **totals,
        "statistics": {
            "delivered_of_reachable": share(collected, totals["reachable"]),
            "delivered": share(totals["delivered"], len(items)),
            "misplaced": share(totals["misplaced"], len(items)),
            "missed": share(totals["missed"], len(items)),
            "distractors_moved": share(
                totals["distractors_moved"], sum(len(run["distractors"]) for run in runs)
            ),
            "completed": share(len(completed), len(runs)),
            "ended_at_home": share(sum(run["ended_at_home"] for run in runs), len(runs)),
            "time_localised": _share_of_cycles(runs, "localised_share"),
            "time_within_claimed_error": _share_of_cycles(runs, "within_claimed_error_share"),
            "collisions_per_mission": rate(totals["collisions"], len(runs)),
            "minutes_per_item": ratio([(run["mission_seconds"] / 60, run["delivered"]) for run in runs]),
            "minutes_per_mission": ratio([(run["mission_seconds"] / 60, 1) for run in runs]),
            "time_over_lower_bound": ratio(
                [(run["mission_seconds"], run["lower_bound_seconds"]) for run in completed]
            ),
            "real_time_factor": ratio([(run["mission_seconds"], run["wall_seconds"]) for run in runs]),
        },
        "cycle_ms": {
            "p50": round(float(np.median([run["cycle_ms"]["p50"] for run in runs])), 3),
            "p99": round(float(np.median([run["cycle_ms"]["p99"] for run in runs])), 3),
            "worst_p99": max(run["cycle_ms"]["p99"] for run in runs),
        },
        "failures": _group_failures(runs),
        "runs": list(runs),
    }


def _share_of_cycles(runs: Sequence[Report], key: str) -> Estimate:
    estimate = ratio([(run[key] * run["cycles"], run["cycles"]) for run in runs if run[key] is not None])
    interval = estimate["interval"]
    return {"value": estimate["value"], "interval": interval and (interval[0], min(interval[1], 1.0))}


def _group_failures(runs: Sequence[Report]) -> list[dict[str, Any]]:
    counts = Counter(cause for run in runs for cause in run["causes"])
    return [
        {"cause": cause, "count": count, "runs": [run["name"] for run in runs if cause in run["causes"]]}
        for cause, count in counts.most_common()
    ]
