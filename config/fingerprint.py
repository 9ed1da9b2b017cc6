"""A digest of all that a kernel is compiled from. Numba's own cache watches only the kernel's file."""

import hashlib
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

_PACKAGES = ("config", "drivers", "models", "robot_app", "skills")


@cache
def fingerprint(function: FunctionType) -> str:
    """It changes with the function's code, the constants that it reads, and the functions that it calls."""
    parts = _parts_of(function.__code__, function.__globals__)
    return hashlib.blake2b(b"\0".join(parts), digest_size=5).hexdigest()


def _parts_of(code: CodeType, names: dict[str, Any]) -> Iterator[bytes]:
    yield code.co_code
    for value in (*code.co_consts, *(names.get(name) for name in code.co_names)):
        value = getattr(value, "py_func", value)
        if isinstance(value, CodeType):
            yield from _parts_of(value, names)
        elif isinstance(value, FunctionType) and value.__module__.startswith(_PACKAGES):
            yield fingerprint(value).encode()
        elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
            yield value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
