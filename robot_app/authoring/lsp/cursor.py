"""Works out what kind of word belongs at a place in RAP text, which need not be complete."""

import re
from typing import Literal, NamedTuple

from raps.forms import File, Node
from raps.language.conditions import CLOCKS
from raps.language.definitions import QUERY_CLAUSES
from raps.language.nets import GROUPINGS
from raps.language.problems import Problems
from raps.language.reader import DEFINING_FORMS, read

# What a list is, and so what its first word can be.
Role = Literal[
    "top-level", "header", "rap-clause", "extension", "method-clause", "step", "call", "step-clause",
    "query", "fact", "event", "test-clause", "effect", "value",
]  # fmt: skip

_WORD_CHARACTERS = re.compile(r'[^\s()";]*')
_MARKER = "x"  # stands for the word, which may be empty or one that the reader refuses
_ROLES_WITHIN: dict[tuple[Role, str], Role] = {
    **{("top-level", head): "rap-clause" for head in DEFINING_FORMS},
    **{("rap-clause", head): "query" for head in QUERY_CLAUSES},
    **{("query", head): "query" for head in ("and", "or", "not")},
    **{("step", head): "step" for head in (*GROUPINGS, "on-exit")},
    **{("call", head): "fact" for head in ("remember", "forget")},
    **{("effect", head): "fact" for head in ("assert", "erase", "report")},
    ("top-level", "extend-rap"): "extension",
    ("top-level", "define-note"): "fact",
    ("top-level", "define-test"): "test-clause",
    ("rap-clause", "method"): "method-clause",
    ("extension", "method"): "method-clause",
    ("method-clause", "context"): "query",
    ("method-clause", "task-net"): "step",
    ("method-clause", "on-exit"): "step",
    ("call", "perform"): "call",
    ("step-clause", "for"): "query",
    ("step-clause", "wait-for"): "event",
    ("effect", "signal"): "event",
    ("test-clause", "given"): "fact",
    ("test-clause", "expect-facts"): "query",
    ("test-clause", "at-time"): "effect",
    **{("test-clause", head): "call" for head in ("run", "expect-calls", "expect-no-calls")},
}


class Cursor(NamedTuple):
    word: str  # all of the word at the cursor, in lower case
    start: int  # its offset
    end: int
    role: Role  # of the list that it is in
    before: list[Node]  # the items before it in that list; none, if it is the list's first word
    form: Node  # the top-level form, as far as the word

    @property
    def head(self) -> str:
        return str(self.before[0].value) if self.before and self.before[0].kind == "symbol" else ""


def find_cursor(file: File, offset: int) -> Cursor | None:
    """None in a comment, in a string and outside all forms."""
    text = file.text
    backwards = _WORD_CHARACTERS.match(text[text.rfind("\n", 0, offset) + 1 : offset][::-1])
    forwards = _WORD_CHARACTERS.match(text, offset)
    assert backwards and forwards
    start, end = offset - backwards.end(), forwards.end()
    forms = read(File(file.name, text[:start] + _MARKER), Problems()).forms
    path = forms[-1:]
    while path and path[-1].items:
        path.append(path[-1].items[-1])
    if len(path) < 2 or path[-1].offset != start or path[-1].kind != "symbol":
        return None
    role: Role = "top-level"
    for parent in path[:-2]:
        role = _role_of_last_item(parent, role)
    return Cursor(text[start:end].casefold(), start, end, role, path[-2].items[:-1], path[0])


def _role_of_last_item(parent: Node, role: Role) -> Role:
    head, position = parent.head, len(parent.items) - 1
    if role == "top-level" and head in DEFINING_FORMS and position == 1:
        return "header"
    if role in ("step", "call") and head == "for-each":
        has_list = parent.items[1].kind == "variable"
        return "step" if position > 1 + has_list else "value" if has_list else "query"
    if role == "step" and ("step", head) not in _ROLES_WITHIN and ("call", head) not in _ROLES_WITHIN:
        is_labelled = parent.items[min(1, position)].kind == "list"
        return "value" if not is_labelled else "call" if position == 1 else "step-clause"
    if role == "test-clause" and head == "on":
        return "call" if position == 1 else "effect"
    if role in ("query", "event") and head in ("best", "count", *CLOCKS) and position == 2:
        return "query"
    general: Role = "call" if role == "step" else "query" if role == "event" else role
    return _ROLES_WITHIN.get((role, head)) or _ROLES_WITHIN.get((general, head), "value")
