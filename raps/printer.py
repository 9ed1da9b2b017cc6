"""Prints values in the notation that the reader reads."""

import re

from memory import ANY, Text, Value
from memory.facts import NUMBER

ESCAPES = {"\\": "\\", '"': '"', "n": "\n", "t": "\t"}

_SYMBOL = re.compile(r'[^\s()";]+')
_ESCAPED = str.maketrans({character: "\\" + letter for letter, character in ESCAPES.items()})


def show(value: Value) -> str:
    """`("at", "door", 1.5)` is `(at door 1.5)`. Numbers are rounded to the millimetre."""
    if type(value) is int:
        return str(value)
    if isinstance(value, str):
        is_symbol = type(value) is not Text and (value.isalpha() or _is_symbol(value))
        return value if is_symbol else f'"{value.translate(_ESCAPED)}"'
    if isinstance(value, tuple | list):
        return f"({' '.join(map(show, value))})"
    if isinstance(value, float):
        return repr(round(value, 3) or value)
    return "?" if value is ANY else str(value).lower()


def _is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(text)) and not NUMBER.fullmatch(text)
