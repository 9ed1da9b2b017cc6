"""A RAP file's text, read one top-level form at a time so that an edit rereads only its own."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from raps.forms import File
from raps.language.problems import Problem, Problems
from raps.language.reader import TOP_LEVEL_FORMS, Reading, read
from raps.sources import MAX_FILE_BYTES

# The reader starts afresh at such a line, whatever came before, so the parts read as the whole would.
_FORM_START = re.compile(rf"\n(?=\((?:{'|'.join(TOP_LEVEL_FORMS)})\s)", re.IGNORECASE)


class Part(NamedTuple):
    file: File
    reading: Reading
    problems: list[Problem]


class Document:
    def __init__(self, name: str) -> None:
        self.name = name
        self.parts: list[Part] = []
        self._text: str | None = None

    def update(self, text: str) -> None:
        if text == self._text:
            return
        self._text, known = text, {part.file.text: part for part in self.parts}
        self.parts, line = [], 1
        for piece in _split(File(self.name, text).text):
            part = known.pop(piece, None)
            if part is None or (part.problems and part.file.first_line != line):  # messages name lines
                file, problems = File(self.name, piece, line), Problems()
                part = Part(file, read(file, problems), problems.found)
            part.file.first_line = line
            self.parts.append(part)
            line += piece.count("\n")

    def part_at(self, line: int) -> Part:
        """The part that holds a line, which counts from 1."""
        return self.parts[bisect_right(self.parts, line, key=lambda part: part.file.first_line) - 1]


def _split(text: str) -> list[str]:
    """Each piece starts with the comment lines above its form."""
    if len(text) > MAX_FILE_BYTES:
        return [text]  # for the reader to refuse
    starts = [0]
    for match in _FORM_START.finditer(text):
        start = match.end()
        while start and text[(above := text.rfind("\n", 0, start - 1) + 1) : start].lstrip(" \t")[:1] == ";":
            start = above
        starts += [start] if start else []
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]
