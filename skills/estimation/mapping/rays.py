"""Which cells of a grid a sensor's rays pass through."""

import math

from config.kernels import Floats, typed_kernel
from skills.grids.cells import Field


@typed_kernel
def add_along(grid: Field, pitch_m: float, rays: Floats, short_m: float, amount: float) -> None:
    """Each ray is x1, y1, x2, y2. Adds to the cells along it, up to `short_m` before its end."""
    cells, west, south = grid
    rows, columns = cells.shape
    for ray in range(len(rays)):
        column, row = (rays[ray, 0] - west) / pitch_m + 0.5, (rays[ray, 1] - south) / pitch_m + 0.5
        run_m, rise_m = rays[ray, 2] - rays[ray, 0], rays[ray, 3] - rays[ray, 1]
        longer_m = max(abs(run_m), abs(rise_m), 1e-9)
        length_m = math.hypot(run_m, rise_m)
        for _ in range(int(longer_m / pitch_m * (1 - short_m / max(length_m, 1e-9))) + (length_m >= short_m)):
            if 0 <= row < rows and 0 <= column < columns:
                cells[int(row), int(column)] += amount
            column, row = column + run_m / longer_m, row + rise_m / longer_m
