"""The problems found in RAP text."""

from collections.abc import Iterable
from difflib import get_close_matches
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from raps.errors import RapError
from raps.forms import File, Node

MAX_PROBLEMS = 200
_COMPARED_NAMES = 50


class Problem(NamedTuple):
    file: File
    offset: int
    end: int
    message: str


class Problems:
    """Gathers every fault, so that the author sees them all at once."""

    def __init__(self, limit: int = MAX_PROBLEMS) -> None:
        self._limit = limit
        self._hints: dict[tuple[str, ...], str] = {}
        self._found: dict[Problem, None] = {}

    def __len__(self) -> int:
        return len(self._found)

    @property
    def found(self) -> list[Problem]:
        """In the order in which they were found."""
        return list(self._found)[: self._limit]

    @property
    def is_full(self) -> bool:
        return len(self._found) > self._limit

    def since(self, count: int) -> list[Problem]:
        """Those that came after the first `count`."""
        return list(self._found)[count:] if len(self._found) > count else []

    def restore(self, found: Iterable[Problem]) -> None:
        for problem in found:
            self._found[problem] = None

    def add(self, node: Node, message: str) -> None:
        if not self.is_full:
            self._found[Problem(node.file, node.offset, node.end, message)] = None

    def unknown(self, node: Node, what: str, valid: Iterable[str], prefix: str = "") -> None:
        """Report a name that is not among the `valid` ones, with the nearest that is."""
        if self.is_full:
            return
        question = str(node.value if node.kind != "list" else node)[:60], prefix, *valid
        if question not in self._hints:
            self._hints[question] = _hint(*question)
        self.add(node, f"{what} {node}{self._hints[question]}")

    def raise_any(self) -> None:
        if not self._found:
            return
        found = sorted(self.found, key=lambda each: (each.file.name, each.offset))
        reports = [file.report(offset, message) for file, offset, _, message in found]
        if self.is_full:
            reports.append(f"stopped after {self._limit} errors")
        raise RapError("\n".join(reports))


def _hint(word: str, prefix: str, *valid: str) -> str:
    names = sorted(valid)
    if len(names) > _COMPARED_NAMES:
        # Comparing thousands in full would take seconds: keep those that share most pairs of letters.
        pairs = set(pairwise(f" {word} "))
        names = nlargest(
            _COMPARED_NAMES, names, key=lambda name: len(pairs.intersection(pairwise(f" {name} ")))
        )
    if nearest := get_close_matches(word, names, n=1, cutoff=0.6 if len(names) <= 12 else 0):
        return f"; did you mean {prefix}{nearest[0]}?"
    return f"; valid here: {', '.join(prefix + name for name in names)}" if names else ""
