"""The numba decorators that every package uses. What they compile cannot allocate.

Importing this loads numba, so nothing that `--help` or `rap check` needs may do so.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

from config.fingerprint import fingerprint

Series = Annotated[NDArray[np.float64], numba.float64[::1]]
Singles = Annotated[NDArray[np.float32], numba.float32[::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
Grid = Annotated[NDArray[np.float32], numba.float32[:, ::1]]
Flags = Annotated[NDArray[np.bool_], numba.boolean[:, ::1]]
Ints = Annotated[NDArray[np.int64], numba.int64[::1]]
Layers = Annotated[NDArray[np.int8], numba.int8[:, :, ::1]]
Matrices = Annotated[NDArray[np.float64], numba.float64[:, :, ::1]]
Planes = Annotated[NDArray[np.float32], numba.float32[:, :, ::1]]
Mask = Annotated[NDArray[np.uint8], numba.uint8[:, ::1]]
Pixels = Annotated[NDArray[np.uint8], numba.uint8[:, :, ::1]]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Without reference counts, kernels compile and run faster.
_LEAN = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own first imports all that its compiler can translate, which loading does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: _Function, *signatures: tuple[Any, ...], **options: bool) -> _Function:
    """For what Python calls. Without signatures it compiles on the first call."""
    # Numba names its cache after this, and would else keep a kernel whose helpers or constants have changed.
    function.__qualname__ += f"_{fingerprint(function)}"
    compiled = numba.njit(**_LEAN, **options)(function)
    with suppress(RuntimeError):  # no folder can be written to, so every run compiles
        compiled._cache = _QuickCache(function)
    for signature in signatures:
        compiled.compile(signature)
    compiled.disable_compile(bool(signatures))
    return cast(_Function, compiled)


def inner(function: _Function, **options: bool) -> _Function:
    """For what only kernels call. Without a Python wrapper it compiles in half the time."""
    return cast(_Function, register_jitable(**_LEAN, **options)(function))


def float_kernel(function: _Function) -> _Function:
    """A kernel whose sums may be reordered for vector units."""
    return kernel(function, fastmath=True)


def float_inner(function: _Function) -> _Function:
    return inner(function, fastmath=True)


def typed_kernel(function: _Function) -> _Function:
    """A kernel that compiles on import, from its annotations, and so never while the robot moves."""
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    return kernel(function, signature, forceinline=True)


def inlined(function: _Function) -> _Function:
    return inner(function, forceinline=True)


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if get_origin(annotation) is tuple:
        return numba.types.Tuple([_numba_type(part) for part in get_args(annotation)])
    return {float: numba.float64, int: numba.int64, bool: numba.boolean}[annotation]
