"""Where two runs part, and what came of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from robot_app.session.log.reader import Cycle, LogReader
from robot_app.session.review.digest import Digest
from robot_app.session.review.divergence import Divergence, differing_part, explain_divergence
from robot_app.session.review.logged_setup import file_name, is_shipped
from robot_app.session.review.moments import read_moment, state_before
from robot_app.session.scoring import SAME_ITEM_M
from robot_app.session.summary import capped

Report = dict[str, Any]
SIDES = ("A", "B")
MOST_LINES = 20
RESULT_KEYS = (
    "outcome",
    "reason",
    "mission_seconds",
    "delivered",
    "misplaced",
    "missed",
    "collisions",
    "touches",
    "forbidden_entries",
    "distractors_moved",
    "searched_share",
    "incidents",
    "ended_at_home",
)
_NO_INPUTS = ("source", "spellings", "expect", "simulation.seed")
_ALWAYS_SHOWN = ("outcome", "mission_seconds", "delivered")


@dataclass
class Comparison:
    """Each pair is A's value, then B's."""

    results: dict[str, tuple[Any, Any]]
    items: list[dict[str, Any]]  # those that ended differently
    notes: list[str] = field(default_factory=list)  # on what differed going in
    parting: Divergence | None = None
    failures: dict[str, tuple[int, int]] = field(default_factory=dict)  # those whose counts differ

    @property
    def agree(self) -> bool:
        return not (self.parting or self.items or any(a != b for a, b in self.results.values()))

    def report(self) -> Report:
        parting = self.parting and self.parting._asdict()
        if parting:
            parting["a"], parting["b"] = parting.pop("recorded"), parting.pop("new")
        return {
            "identical": self.agree,
            "first_divergence": parting,
            "differences": self.notes,
            "results": {key: {"a": a, "b": b} for key, (a, b) in self.results.items()},
            "items": self.items,
            "failures": [{"failure": name, "a": a, "b": b} for name, (a, b) in self.failures.items()],
        }

    def lines(self) -> Iterator[str]:
        yield from (f"Note: {note}." for note in self.notes)
        if self.parting:
            yield from self.parting.lines(SIDES)
        else:
            yield "The runs agree." if self.agree else "The results differ."
        yield ""
        yield f"{'':20}{'A':>12}{'B':>12}"
        for key, (a, b) in self.results.items():
            if key == "reason" and a != b:
                yield from (f"  {side}: {why}" for side, why in zip(SIDES, (a, b), strict=True) if why)
            elif a != b or key in _ALWAYS_SHOWN:
                yield _row(key, a, b)
        if self.items:
            yield "\nItems that ended differently"
            yield from (f"  {line}" for line in capped(map(_item_line, self.items), MOST_LINES))
        if self.failures:
            yield "\nFailures"
            rows = (f"{a:>4} in A,{b:>4} in B  {name}" for name, (a, b) in self.failures.items())
            yield from capped(rows, MOST_LINES)


def compare_reports(a: Report, b: Report) -> Comparison:
    results = {key: (_result(a, key), _result(b, key)) for key in RESULT_KEYS if key in a or key in b}
    if a and b:  # a real robot's report, or an older one, lacks some keys
        results = {key: pair for key, pair in results.items() if key in a and key in b}
    notes = []
    for side, report in zip(SIDES, (a, b), strict=True):
        if (fork := report.get("fork")) and fork["estimate"]:
            notes.append(
                f"{side} is an estimate, and its time includes the {fork['seconds']:.1f} s before its fork"
            )
    return Comparison(results, list(_changed_items(a, b)) if a and b else [], notes)


def compare_logs(a: LogReader, b: LogReader) -> Comparison:
    comparison = compare_reports(*((log.closing.report if log.closing else {}) for log in (a, b)))
    comparison.notes += _differing_inputs(a, b)
    comparison.parting = _parting(a, b)
    if comparison.parting:
        failures_a, failures_b = Digest(a).failures, Digest(b).failures
        for failure in failures_a | failures_b:
            counts = len(failures_a.get(failure, ())), len(failures_b.get(failure, ()))
            if counts[0] != counts[1]:
                comparison.failures[str(failure)] = counts
    return comparison


def _parting(a: LogReader, b: LogReader) -> Divergence | None:
    for log in (b, a):
        if (fork := log.preamble.fork) and fork.estimate and a.preamble.fork != b.preamble.fork:
            sides = [["is staged afresh in the simulator" if each is log else "goes on"] for each in (a, b)]
            return Divergence(fork.seconds, 0, "start", "none", [], sides[0], sides[1], [])
    for first, second in zip_longest(a.cycles(), b.cycles()):
        if first is None or second is None:
            cycle: Cycle = first or second
            sides = [["goes on" if each else "the log ends"] for each in (first, second)]
            return Divergence(cycle.input.time_s, cycle.number, "ending", "none", [], sides[0], sides[1], [])
        if first.raw_output == second.raw_output:
            continue
        outputs = a.output(first), b.output(second)
        if differing_part(*outputs):
            commands = [seen.command if seen else None for seen in (a.telemetry(first), b.telemetry(second))]
            sources = (*a.preamble.rap_sources, *read_moment(b, second.input.time_s).sources)
            before = state_before(a, first)
            return explain_divergence(before, first.number, first.input, outputs, commands, sources, SIDES)
    return None


def _differing_inputs(a: LogReader, b: LogReader) -> Iterator[str]:
    first, second = a.preamble, b.preamble
    for side, log in zip(SIDES, (a, b), strict=True):
        if (fork := log.preamble.fork) and not fork.estimate:
            yield f"{side} is a fork of {fork.log} at {fork.seconds:.1f} s"
        if log.truncated:
            yield f"{side} is truncated, so it has no results"
    for name, one, other in (("robots", first.robot, second.robot), ("seeds", first.seed, second.seed)):
        if one != other:
            yield f"the {name} are {one} and {other}"
    inputs = _programs(a), _programs(b)
    if not any(each.fork and each.fork.estimate for each in (first, second)):  # its stage is its own
        for own, preamble in zip(inputs, (first, second), strict=True):
            own |= {key: preamble.mission[key] for key in first.mission if key in second.mission}
            if first.simulation is not None and second.simulation is not None:
                own |= {f"simulation.{key}": value for key, value in (preamble.simulation or {}).items()}
    names = [name for name in inputs[0] | inputs[1] if inputs[0].get(name) != inputs[1].get(name)]
    if names := [name for name in names if name not in _NO_INPUTS]:
        yield f"these differ: {', '.join(capped(names, MOST_LINES))}"


def _programs(log: LogReader) -> dict[str, object]:
    """What ran, by name. The RAPs are those in force at the end."""
    preamble, sources = log.preamble, read_moment(log, math.inf).sources
    return {
        **{file_name(source): source[1] for source in sources if not is_shipped(source)},
        **{file.name: file.sha256 for file in preamble.skill_files},
        "the shipped RAPs": list(filter(is_shipped, sources)),
        "the model library": log.models,
        **preamble.versions,
    }


def _result(report: Report, key: str) -> Any:
    value, fork = report.get(key), report.get("fork")
    if key == "mission_seconds" and fork and fork["estimate"]:
        return round(report[key] + fork["seconds"], 3)
    return len(value) if isinstance(value, list) else value


def _changed_items(a: Report, b: Report) -> Iterator[dict[str, Any]]:
    """An item is the same one if it is of that type and began nearby, or, in an estimate, lay there."""
    unmatched = list(b.get("items", ()))
    for item in a.get("items", ()):
        twins = [other for other in unmatched if other["type"] == item["type"]]
        twin = min(twins, key=lambda other: _apart_m(item, other), default=None)
        if twin and _apart_m(item, twin) < SAME_ITEM_M:
            unmatched.remove(twin)
        else:
            twin = None
        if _fate(item) != _fate(twin):
            yield {"type": item["type"], "start": item["start"], "a": _fate(item), "b": _fate(twin)}
    for item in unmatched:
        yield {"type": item["type"], "start": item["start"], "a": _fate(None), "b": _fate(item)}


def _apart_m(item: Report, other: Report) -> float:
    """A match of their starts wins over any other."""
    ends_m = min(math.dist(item["end"], other["start"]), math.dist(item["start"], other["end"]))
    return min(math.dist(item["start"], other["start"]), ends_m + SAME_ITEM_M / 2)


def _fate(item: Report | None) -> str:
    return "absent" if item is None else ": ".join(filter(None, (item["result"], item.get("why"))))


def _item_line(item: dict[str, Any]) -> str:
    return "{type} from ({start[0]:.1f}, {start[1]:.1f}): in A {a}; in B {b}".format(**item)


def _row(key: str, a: Any, b: Any) -> str:
    are_numbers = all(isinstance(each, int | float) and not isinstance(each, bool) for each in (a, b))
    change = f"{round(b - a, 3):>+12g}" if are_numbers and a != b else ""
    return f"{key:20}" + "".join(f"{'-' if each is None else str(each):>12}" for each in (a, b)) + change
