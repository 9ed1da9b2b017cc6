"""From spots on the floor to cells, and back. All grids share the field's origin, each at its own pitch."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from config.geometry import Point
from config.kernels import Floats, Grid, typed_kernel

CELL_M = 0.05  # the pitch of a distance field

# Values[row, column], origin x, origin y. Numba takes a plain tuple far faster than a named one.
Field = tuple[Grid, float, float]
Window = tuple[int, int, int, int]  # first row, end row, first column, end column
Indices = NDArray[np.intp]


@typed_kernel
def _steps(field: Field, pitch_m: float, x: float, y: float) -> tuple[int, int]:
    return math.floor((y - field[2]) / pitch_m + 0.5), math.floor((x - field[1]) / pitch_m + 0.5)


@typed_kernel
def cell_at(field: Field, pitch_m: float, x: float, y: float) -> tuple[int, int]:
    """The row and column of the cell nearest to a spot."""
    (row, column), (rows, columns) = _steps(field, pitch_m, x, y), field[0].shape
    return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)


@typed_kernel
def centre_of(field: Field, pitch_m: float, row: int, column: int) -> Point:
    return field[1] + column * pitch_m, field[2] + row * pitch_m


@typed_kernel
def window_round(field: Field, pitch_m: float, x: float, y: float, radius_m: float) -> Window:
    """The cells of the grid in a square round a spot."""
    (row, column), (rows, columns) = _steps(field, pitch_m, x, y), field[0].shape
    reach = math.ceil(radius_m / pitch_m - 1e-6)
    return (
        min(max(row - reach, 0), rows),
        min(max(row + reach + 1, 0), rows),
        min(max(column - reach, 0), columns),
        min(max(column + reach + 1, 0), columns),
    )


def slices(window: Window) -> tuple[slice, slice]:
    return slice(window[0], window[1]), slice(window[2], window[3])


def cells_at(field: Field, pitch_m: float, spots: Floats) -> tuple[Indices, Indices]:
    """The rows and columns of the cells nearest to an array of x, y."""
    steps, (rows, columns) = ((spots - field[1:]) / pitch_m + 0.5).astype(np.intp), field[0].shape
    return np.clip(steps[..., 1], 0, rows - 1), np.clip(steps[..., 0], 0, columns - 1)


def centres_of(field: Field, pitch_m: float, rows: ArrayLike, columns: ArrayLike) -> Floats:
    return np.asarray(np.column_stack([columns, rows]) * pitch_m + field[1:], float)
