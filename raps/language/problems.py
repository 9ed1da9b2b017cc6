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
    message: str


class Problems:
    """Gathers every fault, so that the author sees them all at once."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}

    @property
    def found(self) -> list[Problem]:
        """In the order in which they were found."""
        return list(self._found)[:MAX_PROBLEMS]

    @property
    def is_full(self) -> bool:
        return len(self._found) > MAX_PROBLEMS

    def add(self, node: Node, message: str) -> None:
        if not self.is_full:
            self._found[Problem(node.file, node.offset, message)] = None

    def unknown(self, node: Node, what: str, valid: Iterable[str], prefix: str = "") -> None:
        """Report a name that is not among the `valid` ones, with the nearest that is."""
        if self.is_full:
            return
        names = sorted(valid)
        word = str(node.value if node.kind != "list" else node)[:60]
        if len(names) > _COMPARED_NAMES:
            # Comparing thousands in full would take seconds: keep those that share most pairs of letters.
            pairs = set(pairwise(f" {word} "))
            names = nlargest(
                _COMPARED_NAMES, names, key=lambda name: len(pairs.intersection(pairwise(f" {name} ")))
            )
        if nearest := get_close_matches(word, names, n=1, cutoff=0.6 if len(names) <= 12 else 0):
            hint = f"; did you mean {prefix}{nearest[0]}?"
        else:
            hint = f"; valid here: {', '.join(prefix + name for name in names)}" if names else ""
        self.add(node, f"{what} {node}{hint}")

    def raise_any(self) -> None:
        if not self._found:
            return
        found = sorted(self.found, key=lambda each: (each.file.name, each.offset))
        reports = [file.report(offset, message) for file, offset, message in found]
        if self.is_full:
            reports.append(f"stopped after {MAX_PROBLEMS} errors")
        raise RapError("\n".join(reports))
