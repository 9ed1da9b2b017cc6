"""Keeps the results of one check for the next, so that an editor rechecks only what an edit can affect."""

import re
from collections.abc import Callable, Set
from typing import Generic, TypeVar

from raps.forms import Node
from raps.language.problems import Problem, Problems

Result = TypeVar("Result")


class Findings(Generic[Result]):
    """What came of checking groups of forms, and the problems that were met on the way."""

    def __init__(self) -> None:
        self._last: dict[tuple[Node, ...], tuple[Result, list[Problem]]] = {}
        self._current: dict[tuple[Node, ...], tuple[Result, list[Problem]]] = {}

    def begin(self, changed_names: Set[str] = frozenset()) -> None:
        """Starts a check. Forms that call or query one of the names will be checked afresh."""
        self._last, self._current = self._current, {}
        if changed_names and self._last:
            use = re.compile(rf'\(\s*({"|".join(map(re.escape, changed_names))})(?![^\s()";])')
            self._last = {
                forms: found
                for forms, found in self._last.items()
                if not any(use.search(form.text.casefold()) for form in forms)
            }

    def __contains__(self, forms: tuple[Node, ...]) -> bool:
        return forms in self._last

    def of(self, forms: tuple[Node, ...], problems: Problems, check: Callable[[], Result]) -> Result:
        """Calls `check`, which reports to `problems`, unless the last check met these very forms."""
        if found := self._last.get(forms):
            problems.restore(found[1])
        else:
            count = len(problems)
            found = check(), problems.since(count)
        if not problems.is_full:
            self._current[forms] = found
        return found[0]
