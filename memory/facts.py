"""What a fact is made of."""

import math
import re
from typing import Any, Final

from memory.limits import size_of

Value = Any  # a symbol (case-folded str), a number, or a tuple of values
Fact = tuple[Value, ...]  # the predicate, then its arguments

ANY: Final = None  # in a pattern, matches every value
MAX_NUMBER_LENGTH = 100
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)


class Text(str):
    """A quoted string. It keeps its spelling, yet equals the symbol with the same letters."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        # Folding at most triples a length, so a long string need not be folded to tell it from a short one.
        may_equal = isinstance(other, str) and len(self) <= 3 * len(other) <= 9 * len(self)
        return may_equal and self.casefold() == str(other).casefold()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.casefold())


def unquoted(value: Value) -> Value:
    """For where only a number will do: `"2.5"` is 2.5. Anything else stays as it is."""
    if (
        type(value) is Text
        and len(value) <= MAX_NUMBER_LENGTH
        and NUMBER.fullmatch(value)
        and math.isfinite(number := float(value))
    ):
        return int(number) if value.lstrip("+-").isdigit() else number
    return tuple(map(unquoted, value)) if type(value) is tuple else value


def to_value(raw: object) -> Value:
    """The form in which memory holds a Python value: it hashes, compares without case and is valid JSON.

    Raises LimitError.
    """
    size_of(raw)
    return normalised(raw)


def normalised(raw: object) -> Value:
    """`to_value`, for a value whose size is known to be within the limits."""
    if type(raw) is float or type(raw) is int or type(raw) is Text:
        return raw
    if isinstance(raw, str):
        return raw.casefold()
    if isinstance(raw, tuple | list):
        return tuple(map(normalised, raw))
    if raw is None or isinstance(raw, bool):
        return str(raw).lower()
    if hasattr(raw, "tolist"):  # numpy's scalars and arrays
        return normalised(raw.tolist())
    raise TypeError(f"a fact holds strings, numbers and tuples, not {type(raw).__name__}")


def matches(pattern: Fact, fact: Fact) -> bool:
    return len(pattern) == len(fact) and all(
        wanted is ANY or wanted == value for wanted, value in zip(pattern, fact, strict=True)
    )
