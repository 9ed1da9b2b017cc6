from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])


def float_kernel(function: _Function) -> _Function:
    """Compiles a function that allocates nothing, and whose sums may be reordered for vector units."""
    options = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    return cast(_Function, njit(cache=True, fastmath=True, **options)(function))
