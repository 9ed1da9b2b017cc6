"""Reads text into forms. It evaluates nothing, and carries on after a fault to find the others."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

from memory import Text
from memory.facts import MAX_NUMBER_LENGTH, NUMBER
from raps.forms import File, Kind, Node
from raps.language.problems import Problems
from raps.printer import ESCAPES
from raps.sources import MAX_FILE_BYTES

MAX_NESTING = 100
DEFINING_FORMS = ("define-rap", "define-task")
TOP_LEVEL_FORMS = (*DEFINING_FORMS, "extend-rap", "define-note", "define-test")

_TOKEN = re.compile(r'[()]|[^\s()";]+|;.*|"(?:[^"\\\n]|\\.)*+"?')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_TOP_LEVEL = re.compile(rf"\(({'|'.join(TOP_LEVEL_FORMS)})\s", re.IGNORECASE)
_FOREIGN = re.compile("[,'`#\\[\\]{}\u2018\u2019\u201c\u201d\u2212]")


class Reading(NamedTuple):
    forms: list[Node]
    unclosed: list[Node]  # top-level forms, also in `forms`, of which only the start can be trusted


def read(file: File, problems: Problems) -> Reading:
    reading = Reading([], [])
    text = file.text
    if len(text) > MAX_FILE_BYTES:
        problems.add(Node("list", [], file, 0), f"the text is longer than {MAX_FILE_BYTES:,} characters")
        return reading
    open_lists: list[Node] = []
    siblings = reading.forms
    atoms: dict[str, tuple[Kind, object]] = {}
    for match in _TOKEN.finditer(text):
        token, offset = match.group(), match.start()
        if token == "(":
            if open_lists and text[offset - 1] == "\n" and _TOP_LEVEL.match(text, offset):
                _report_unclosed(open_lists, reading, problems)
                open_lists, siblings = [], reading.forms
            node = Node("list", [], file, offset)
            if len(open_lists) == MAX_NESTING:
                problems.add(node, f"forms are nested more than {MAX_NESTING} deep")
                return Reading([], [])
            siblings.append(node)
            open_lists.append(node)
            siblings = node.value
        elif token == ")":
            if not open_lists:
                _report_surplus(Node("list", [], file, offset), reading, problems)
                if problems.is_full:
                    break
                continue
            open_lists.pop().end = offset + 1
            siblings = open_lists[-1].value if open_lists else reading.forms
        elif token[0] != ";":
            try:
                kind, value = atoms.get(token) or atoms.setdefault(token, _atom(token))
            except ValueError as error:
                problems.add(Node("symbol", token, file, offset, match.end()), str(error))
                kind, value = "number", 0
            if kind == "symbol" and open_lists and not siblings:
                open_lists[-1].head = str(value)
            siblings.append(Node(kind, value, file, offset, match.end()))
    if open_lists:
        _report_unclosed(open_lists, reading, problems)
    return reading


def _atom(token: str) -> tuple[Kind, object]:
    if token[0] == '"':
        if not _STRING.fullmatch(token):
            raise ValueError("this string is not closed on its line")
        return "string", Text(re.sub(r"\\(.)", _unescape, token[1:-1]))
    if NUMBER.fullmatch(token):
        if len(token) > MAX_NUMBER_LENGTH or not math.isfinite(float(token)):
            raise ValueError("this number is too large or too long")
        return "number", int(token) if token.lstrip("+-").isdigit() else float(token)
    if re.fullmatch(r"[+-]?\d+,\d+", token):
        raise ValueError(
            f"write a decimal point, as in {token.replace(',', '.')}, or a space between numbers"
        )
    if foreign := _FOREIGN.search(token):
        raise ValueError(f'{foreign.group()} has no meaning here: lists are (a b c) and strings are "quoted"')
    if not token.isprintable():
        code = next(ord(each) for each in token if not each.isprintable())
        raise ValueError(f"there is an invisible character here (U+{code:04X})")
    if token == ":":
        raise ValueError("a keyword has no space after its colon")
    if token[0] == ":":
        return "keyword", token[1:].casefold()
    return "variable" if token[0] == "?" else "symbol", token.casefold()


def _unescape(match: re.Match[str]) -> str:
    if match[1] not in ESCAPES:
        raise ValueError("unknown escape in a string; there are " + " ".join("\\" + each for each in ESCAPES))
    return ESCAPES[match[1]]


def _report_unclosed(open_lists: list[Node], reading: Reading, problems: Problems) -> None:
    node = open_lists[-1]
    suspect = _misindented(open_lists[0])
    hint = f"; by the indentation, a ) is missing from {_opening(suspect)}" if suspect else ""
    problems.add(node, f"this ({node.head} is never closed{hint}")
    reading.unclosed.append(open_lists[0])


def _report_surplus(closer: Node, reading: Reading, problems: Problems) -> None:
    closed = next((form for form in reversed(reading.forms[-50:]) if form.head in TOP_LEVEL_FORMS), None)
    problems.add(
        closer, "this ) closes nothing" + (f": {_opening(closed)} has already ended" if closed else "")
    )


def _opening(node: Node) -> str:
    line, column = node.file.place(node.offset)
    return f"the ({node.head} at {line}:{column}"


def _misindented(form: Node) -> Node | None:
    """The first list that swallowed a line which is not indented under it."""
    swallowed = [
        (item.offset, index, node)
        for index, node in enumerate(form.walk())
        for before, item in pairwise(node.items)
        if form.file.place(item.offset)[0] > form.file.place(before.offset)[0]
        and form.file.place(item.offset)[1] <= form.file.place(node.offset)[1]
    ]
    return min(swallowed)[2] if swallowed and min(swallowed)[2] is not form else None
