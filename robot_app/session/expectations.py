"""Holds a run's report to what its mission file expects of it.

The mission file's values arrive as text. Each is read as the type of the report's value that it names.
"""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from config.errors import InputError, suggest
from config.mission import Mission
from config.reading.complaints import decimal_comma

Report = dict[str, Any]
_TESTS = ("min", "max", "contains")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_WORDS = {"outcome": ("completed", "time-limit", "stopped", "fault"), "scored_by": ("simulator", "robot")}


class _Verdict(NamedTuple):
    key: str
    wanted: str  # in words
    got: Any
    holds: bool


class _MeaninglessError(Exception):
    """An expectation that no report of this shape could meet. It carries the key and the cause."""


def check_expectations(mission: Mission, blank: Report) -> None:
    """Raises InputError for a key or value that does not fit `blank`, a report from before the start."""
    try:
        list(_judge("", mission.expect, blank))
    except _MeaninglessError as error:
        raise InputError("{}: expect.{}: {}".format(mission.source, *error.args)) from None


def judge_expectations(mission: Mission, report: Report) -> list[dict[str, Any]]:
    verdicts: list[_Verdict] = []
    for key, wanted in mission.expect.items():
        try:
            verdicts += _judge("", {key: wanted}, report)
        except _MeaninglessError as error:  # within a list, whose entries the blank report did not show
            verdicts.append(_Verdict(error.args[0], f"a value, but: {error.args[1]}", None, False))
    return [verdict._asdict() for verdict in verdicts]


def unmet_expectations(report: Report) -> list[str]:
    return [
        f"expected {each['key']} to be {each['wanted']}, but it is {json.dumps(each['got'])[:200]}"
        for each in report.get("expectations", ())
        if not each["holds"]
    ]


def has_passed(report: Report) -> bool:
    """Whether every expectation holds. A mission that expects no other outcome must also have completed."""
    expects_outcome = any(each["key"] == "outcome" for each in report.get("expectations", ()))
    return not unmet_expectations(report) and (expects_outcome or report["outcome"] == "completed")


def _judge(key: str, wanted: Any, got: Any) -> Iterator[_Verdict]:
    if wanted == {} and key:
        raise _MeaninglessError(key, "has no value")
    if isinstance(wanted, dict) and (isinstance(got, dict) or (got is None and wanted.keys() - _TESTS)):
        yield from _judge_keys(key, wanted, got or {})
    elif isinstance(got, dict):
        raise _MeaninglessError(key, f"has keys of its own; name one of {', '.join(got)}")
    elif isinstance(wanted, dict):
        yield from _judge_tests(key, wanted, got)
    elif isinstance(wanted, list):
        if not isinstance(got, list | tuple | None):
            raise _MeaninglessError(key, "is one value, not a list; give a range as {min: A, max: B}")
        entries = got or ()
        yield _Verdict(key, f"a list of {len(wanted)}", got, len(entries) == len(wanted))
        for number, pair in enumerate(zip(wanted, entries, strict=False), 1):
            yield from _judge(f"{key}[{number}]", *pair)
    else:
        got = _counted(got)
        yield _Verdict(key, "null" if wanted is None else str(wanted), got, _equals(key, wanted, got))


def _judge_keys(within: str, wanted: dict[str, Any], got: dict[str, Any]) -> Iterator[_Verdict]:
    for written, value in wanted.items():
        name, _, rest = written.partition(".")
        key = f"{within}.{name}" if within else name
        if got and name not in got:
            raise _MeaninglessError(key, f"this run's report has no such key; {suggest(name, got)}")
        yield from _judge(key, {rest: value} if rest else value, got.get(name))


def _judge_tests(key: str, tests: dict[str, Any], got: Any) -> Iterator[_Verdict]:
    for test, value in tests.items():
        if test not in _TESTS:
            raise _MeaninglessError(f"{key}.{test}", f"unknown test; {suggest(test, _TESTS)}")
        if test == "contains":
            if not (isinstance(value, str) and isinstance(got, str | list)):
                raise _MeaninglessError(key, "`contains` looks for a piece of text, in text or in a list")
            holds = any(value.casefold() in text.casefold() for text in _texts(got))
            yield _Verdict(key, f"something that contains {value!r}", got, holds)
        elif isinstance(got, str | bool):
            raise _MeaninglessError(key, f"is not a number, so it has no `{test}`")
        else:
            limit, number = _number(f"{key}.{test}", value), _counted(got)
            holds = number is not None and (number >= limit if test == "min" else number <= limit)
            yield _Verdict(key, f"at {'least' if test == 'min' else 'most'} {value}", number, holds)
    if {"min", "max"} <= tests.keys() and float(tests["min"]) > float(tests["max"]):
        raise _MeaninglessError(key, "its `min` is above its `max`")


def _equals(key: str, wanted: Any, got: Any) -> bool:
    text = str(wanted).casefold()
    if wanted is None or got is None:
        return wanted is got
    if isinstance(got, bool):
        if text not in _TRUTH:
            raise _MeaninglessError(key, f"must be true or false, not {wanted!r}")
        return _TRUTH[text] == got
    if isinstance(got, str):
        if key in _WORDS and text not in _WORDS[key]:
            raise _MeaninglessError(key, f"is never {wanted!r}; {suggest(text, _WORDS[key])}")
        return text == got.casefold()
    return bool(_number(key, wanted) == got)


def _number(key: str, written: Any) -> float:
    try:
        if math.isfinite(number := float(written)):
            return number
    except (TypeError, ValueError):
        pass
    cause = f"must be a number, or a range such as {{min: 1, max: 8}}, not {written!r:.40}"
    raise _MeaninglessError(key, decimal_comma(written) or cause)


def _counted(got: Any) -> Any:
    """Against a number, a list stands for its length."""
    return len(got) if isinstance(got, list | tuple) else got


def _texts(got: Any) -> Iterator[str]:
    if isinstance(got, dict | list):
        for part in got.values() if isinstance(got, dict) else got:
            yield from _texts(part)
    else:
        yield str(got)
