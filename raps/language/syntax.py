"""Forms that know where they were written, and the problems found in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from typing import Any, Literal

from memory import Value
from raps.errors import RapError
from raps.printer import show

MAX_PROBLEMS = 200
_EXCERPT_COLUMNS = 160
_COMPARED_NAMES = 50

Kind = Literal["list", "symbol", "keyword", "variable", "number", "string"]


class File:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def report(self, offset: int, message: str) -> str:
        """`file:line:column: message`, then the source line and a caret."""
        line, column = self.place(offset)
        start = max(0, column - _EXCERPT_COLUMNS + 40)
        excerpt = self.line(line)[start : start + _EXCERPT_COLUMNS]
        excerpt = "".join(each if each.isprintable() or each == "\t" else " " for each in excerpt)
        indent = re.sub(r"[^\t]", " ", excerpt[: column - 1 - start])
        return f"{self.name}:{line}:{column}: {message}\n  {excerpt.rstrip()}\n  {indent}^"


class Node:
    """A list's value is its nodes. A keyword's value has no colon; a variable's keeps its question mark."""

    __slots__ = ("file", "head", "items", "kind", "offset", "value")

    def __init__(self, kind: Kind, value: Any, file: File, offset: int) -> None:
        self.kind = kind
        self.value = value
        self.file = file
        self.offset = offset
        self.items: list[Node] = value if kind == "list" else _NO_ITEMS
        self.head = ""  # the symbol that a list starts with; the reader fills it in

    @property
    def rest(self) -> list[Node]:
        return self.items[1:]

    @property
    def is_name(self) -> bool:
        return self.kind in ("symbol", "keyword")

    @property
    def source(self) -> str:
        return f"{self.file.name}:{self.file.place(self.offset)[0]}"

    def form(self) -> Value:
        """Plain data that `show` prints as this node was written."""
        if self.kind == "list":
            return tuple([each.form() for each in self.value])
        return ":" + self.value if self.kind == "keyword" else self.value

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.kind == "list":
                pending += reversed(node.value)

    def lists(self) -> list[Node]:
        """This list and all those within it, outermost first."""
        found = [self]
        for node in found:
            found += [each for each in node.items if each.kind == "list"]
        return found

    def comment_above(self) -> str:
        """The comment lines that end just above this form."""
        lines: list[str] = []
        for number in range(self.file.place(self.offset)[0] - 1, 0, -1):
            line = self.file.line(number).strip()
            if not line.startswith(";"):
                break
            lines.append(line.lstrip("; \t"))
        return " ".join(reversed(lines))

    def __str__(self) -> str:
        text = show(self.form())
        return text if len(text) <= 60 else text[:57] + "..."


_NO_ITEMS: list[Node] = []


class Problems:
    """Gathers every fault, so that the author sees them all at once."""

    def __init__(self) -> None:
        self._found: dict[tuple[File, int, str], None] = {}

    @property
    def is_full(self) -> bool:
        return len(self._found) > MAX_PROBLEMS

    def add(self, node: Node, message: str) -> None:
        if not self.is_full:
            self._found[node.file, node.offset, message] = None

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
        found = sorted(list(self._found)[:MAX_PROBLEMS], key=lambda each: (each[0].name, each[1]))
        reports = [file.report(offset, message) for file, offset, message in found]
        if self.is_full:
            reports.append(f"stopped after {MAX_PROBLEMS} errors")
        raise RapError("\n".join(reports))
