"""Counts failures by RAP, arguments and method. They outlast the task, so that re-entry cannot reset them."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field

from memory import Value
from raps.program import Method

MAX_RECORDS = 10_000  # past this the stalest is dropped, which keeps memory flat

Goal = tuple[Value, ...]  # a RAP's name and its arguments


@dataclass(slots=True)
class Record:
    counts: Counter[object] = field(default_factory=Counter)  # by the method's key
    last_reason: str = ""
    last_s: float = 0.0


class Failures:
    def __init__(self) -> None:
        self._records: dict[Goal, Record] = {}

    def of(self, goal: Goal) -> Record | None:
        return self._records.get(goal)

    def count(self, goal: Goal, method: Method, reason: str, now_s: float) -> None:
        record = self._records[goal] = self._records.pop(goal, Record())
        record.counts[method.key] += 1
        record.last_reason, record.last_s = reason, now_s
        if len(self._records) > MAX_RECORDS:
            del self._records[next(iter(self._records))]

    def clear(self, goal: Goal) -> None:
        self._records.pop(goal, None)

    def keep_only(self, goals: Set[Goal]) -> None:
        self._records = {goal: record for goal, record in self._records.items() if goal in goals}
