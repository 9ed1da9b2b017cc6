"""Numba kernels that compile on import, from their annotations, and so never while the robot moves."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numpy.typing import NDArray

Series = Annotated[NDArray[np.float64], numba.float64[::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Grid = Annotated[NDArray[np.float32], numba.float32[:, ::1]]
Ints = Annotated[NDArray[np.int64], numba.int64[::1]]
Layers = Annotated[NDArray[np.int8], numba.int8[:, :, ::1]]
Pixels = Annotated[NDArray[np.uint8], numba.uint8[:, :, ::1]]

# Kernels allocate nothing, so they can do without reference counts, which would cost more than their sums.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "forceinline": True}

Function = TypeVar("Function", bound=Callable[..., Any])


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([_numba_type(part) for part in get_args(annotation)])
    return {float: numba.float64, int: numba.int64, bool: numba.boolean}[annotation]


def kernel(function: Function) -> Function:
    """For what Python calls."""
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    return cast(Function, numba.njit([signature], cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """For what only kernels call. Without a Python wrapper it compiles in half the time."""
    return cast(Function, numba.extending.register_jitable(**_OPTIONS)(function))
