"""Forms that know where they were written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from memory import Value
from raps.printer import show

_EXCERPT_COLUMNS = 160

Kind = Literal["list", "symbol", "keyword", "variable", "number", "string"]


def printable(line: str) -> str:
    """With a space for each character that a terminal would act on."""
    return "".join(each if each.isprintable() or each == "\t" else " " for each in line)


class File:
    """A file's text, or a part of it that starts at a line."""

    def __init__(self, name: str, text: str, first_line: int = 1) -> None:
        self.name = name
        self.first_line = first_line
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line - 1 + self.first_line, offset - self._line_starts[line - 1] + 1

    def offset_of(self, line: int) -> int:
        return self._line_starts[line - self.first_line]

    def line(self, number: int) -> str:
        start = self.offset_of(number)
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def report(self, offset: int, message: str) -> str:
        """`file:line:column: message`, then the source line and a caret."""
        line, column = self.place(offset)
        start = max(0, column - _EXCERPT_COLUMNS + 40)
        excerpt = printable(self.line(line)[start : start + _EXCERPT_COLUMNS])
        indent = re.sub(r"[^\t]", " ", excerpt[: column - 1 - start])
        return f"{self.name}:{line}:{column}: {message}\n  {excerpt.rstrip()}\n  {indent}^"


class Node:
    """A list's value is its nodes. A keyword's value has no colon; a variable's keeps its question mark."""

    __slots__ = ("end", "file", "head", "items", "kind", "offset", "value")

    def __init__(self, kind: Kind, value: Any, file: File, offset: int, end: int = 0) -> None:
        self.kind = kind
        self.value = value
        self.file = file
        self.offset = offset
        self.end = end or offset + 1  # the reader moves a list's end when it meets its closing bracket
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

    @property
    def text(self) -> str:
        """As it was written."""
        return self.file.text[self.offset : self.end]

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
        for number in range(self.file.place(self.offset)[0] - 1, self.file.first_line - 1, -1):
            line = self.file.line(number).strip()
            if not line.startswith(";"):
                break
            lines.append(line.lstrip("; \t"))
        return " ".join(reversed(lines))

    def __str__(self) -> str:
        text = show(self.form())
        return text if len(text) <= 60 else text[:57] + "..."


_NO_ITEMS: list[Node] = []
