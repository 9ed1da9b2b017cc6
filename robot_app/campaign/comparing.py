"""Two campaigns side by side, seed by seed: is an edit better, or only lucky?"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from config.errors import InputError
from robot_app.campaign.causes import Report
from robot_app.campaign.statistics import mean
from robot_app.session.review.comparing import compare_reports
from robot_app.session.summary import capped

FEWEST_PAIRS = 5  # for a verdict: so few differences say little about their own spread
MOST_LINES = 20

Pair = tuple[Report, Report]


class _Measure(NamedTuple):
    label: str
    of: Callable[[Report], float]
    more_is_better: bool = False


_SECONDS = "mission_seconds"
_MEASURES = {
    "delivered": _Measure("Items delivered", lambda run: run["delivered"], more_is_better=True),
    "misplaced": _Measure("Items misplaced", lambda run: run["misplaced"]),
    "collisions": _Measure("Collisions", lambda run: run["collisions"]),
    "failed": _Measure("Failed missions", lambda run: bool(run["causes"])),
    _SECONDS: _Measure("Seconds, for the same work", lambda run: run[_SECONDS]),
}
_VERDICTS = {
    "better": "B is better, by more than luck explains.",
    "worse": "B is worse, by more than luck explains.",
    "mixed": "B is better in some ways and worse in others.",
    "unclear": "The differences could be luck. More seeds would narrow the intervals.",
    "same": "The campaigns agree.",
}


def compare_campaigns(a: Sequence[Report], b: Sequence[Report]) -> Report:
    """Each is a campaign's runs. Raises InputError if they have none in common."""
    pairs = _paired(a, b)
    changed = [pair for pair in pairs if not compare_reports(*pair).agree]
    measures = {key: _measure(key, pairs) for key in _MEASURES}
    found = {measure["verdict"] for measure in measures.values()} & {"better", "worse"}
    return {
        "identical": not changed,
        "verdict": "mixed" if len(found) > 1 else found.pop() if found else "unclear" if changed else "same",
        "pairs": len(pairs),
        "unpaired": {"a": len(a) - len(pairs), "b": len(b) - len(pairs)},
        "measures": measures,
        "runs": [
            {"name": one["name"], "seed": one["seed"], "a": _brief(one), "b": _brief(other)}
            for one, other in changed
        ],
    }


def describe_comparison(report: Report) -> Iterator[str]:
    yield f"Missions in both campaigns: {report['pairs']}, of which {len(report['runs'])} differ."
    if any(report["unpaired"].values()):
        yield "Left out, for want of a twin: {a} of A and {b} of B.".format(**report["unpaired"])
    yield from capped(map(_run_line, report["runs"]), MOST_LINES)
    yield f"\n{'For each mission':28}{'pairs':>6}{'A':>9}{'B':>9}{'B - A':>9}  95% interval"
    for key, measure in report["measures"].items():
        if measure["pairs"]:
            difference = measure["difference"]
            interval = "{:+.2f} to {:+.2f}".format(*difference["interval"]) if difference["interval"] else "-"
            figures = f"{measure['pairs']:6}{measure['a']:9.2f}{measure['b']:9.2f}{difference['value']:+9.2f}"
            yield f"{_MEASURES[key].label:28}{figures}  {interval:18}  {measure['verdict']}"
    yield f"\n{_VERDICTS[report['verdict']]}"


def _paired(a: Sequence[Report], b: Sequence[Report]) -> list[Pair]:
    """By name, or by seed alone if each campaign has one mission and the two are named differently."""
    for key in ("name", "seed"):
        by_key_a, by_key_b = ({run[key]: run for run in runs} for runs in (a, b))
        is_unique = (len(by_key_a), len(by_key_b)) == (len(a), len(b))
        if is_unique and (
            pairs := [(run, by_key_b[each]) for each, run in by_key_a.items() if each in by_key_b]
        ):
            return sorted(pairs, key=lambda pair: (pair[0]["seed"], pair[0]["name"]))
    raise InputError(
        "the campaigns have no mission and seed in common; run both with the same --seeds and --first-seed"
    )


def _measure(key: str, pairs: list[Pair]) -> dict[str, Any]:
    if key == _SECONDS:  # giving up is quick, and no improvement
        pairs = [(a, b) for a, b in pairs if (a["outcome"], a["delivered"]) == (b["outcome"], b["delivered"])]
    measure = _MEASURES[key]
    values_a, values_b = ([float(measure.of(pair[side])) for pair in pairs] for side in (0, 1))
    difference = mean([b - a for a, b in zip(values_a, values_b, strict=True)])
    interval, verdict = difference["interval"], "same" if pairs and values_a == values_b else "unclear"
    if interval and len(pairs) >= FEWEST_PAIRS and (interval[0] > 0 or interval[1] < 0):
        verdict = "better" if (interval[0] > 0) == measure.more_is_better else "worse"
    return {
        "pairs": len(pairs),
        "a": mean(values_a)["value"],
        "b": mean(values_b)["value"],
        "difference": difference,
        "verdict": verdict,
    }


def _brief(run: Report) -> Report:
    return {key: run[key] for key in ("outcome", "delivered", _SECONDS, "causes")}


def _run_line(run: Report) -> str:
    a, b = run["a"], run["b"]
    changes = [
        f"; only in {side}: {cause}"
        for side, own, other in (("A", a, b), ("B", b, a))
        for cause in dict.fromkeys(own["causes"])
        if cause not in other["causes"]
    ]
    return (
        f"  {run['name']}: {a['delivered']} delivered in {a[_SECONDS]:.0f} s, "
        f"then {b['delivered']} in {b[_SECONDS]:.0f} s{''.join(changes)}"
    )
