"""Refusing input, and showing the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Input that cannot be used. The message names the file, the place and the cause."""


def nearest(name: str, valid: Iterable[str], likeness: float = 0.5) -> str | None:
    """The valid name most like `name`, whatever their case, if any is at least that alike (0 to 1)."""
    spellings = {each.casefold(): each for each in valid}
    found = get_close_matches(name.casefold(), spellings, 1, likeness)
    return spellings[found[0]] if found else None


def suggest(name: str, valid: Iterable[str]) -> str:
    names = list(valid)
    meant = nearest(name, names)
    return f"did you mean {meant!r}?" if meant else f"use one of {', '.join(names)}"
