"""Numba decorators with the options that keep compile time down. What they compile cannot allocate."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., object])
_OPTIONS = {"fastmath": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """For functions that Python calls."""
    return cast(_Function, njit(cache=True, **_OPTIONS)(function))


def helper(function: _Function) -> _Function:
    """For functions that only kernels call."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))
