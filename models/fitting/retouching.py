"""Changes patches in place. Each is one row of blue, green and red values in turn, from 0 to 255."""

import numpy as np
from numpy.typing import NDArray

from config.kernels import float_inner, float_kernel
from models.cascade.windows import Floats, Indices


@float_kernel
def swap_channels(patches: Floats, rows: Indices, orders: Indices, are_inverted: NDArray[np.bool_]) -> None:
    for index in range(len(rows)):
        patch, (first, second, third) = patches[rows[index]], orders[index]
        base, sign = (
            (np.float32(255), np.float32(-1)) if are_inverted[index] else (np.float32(0), np.float32(1))
        )
        for at in range(0, len(patch), 3):
            blue, green, red = patch[at + first], patch[at + second], patch[at + third]
            patch[at], patch[at + 1], patch[at + 2] = (
                base + sign * blue,
                base + sign * green,
                base + sign * red,
            )


@float_kernel
def flatten_contrast(patches: Floats, shares: Floats) -> None:
    """Leaves each patch a share of its differences from its mean colour."""
    pixels = patches.shape[1] // 3
    for row in range(len(patches)):
        for channel in range(3):
            mean = np.float32(0)
            for pixel in range(pixels):
                mean += patches[row, 3 * pixel + channel]
            mean /= np.float32(pixels)
            for pixel in range(pixels):
                patches[row, 3 * pixel + channel] = mean + shares[row] * (
                    patches[row, 3 * pixel + channel] - mean
                )


@float_kernel
def blend(patches: Floats, behind: Floats, masks: Floats) -> None:
    """Shows what is behind each patch where its mask is dark."""
    for row in range(len(patches)):
        for at in range(patches.shape[1]):
            share = masks[row, at] * np.float32(1 / 255)
            patches[row, at] = behind[row, at] + share * (patches[row, at] - behind[row, at])


@float_kernel
def relight(patches: Floats, mixes: Floats, grain: Floats, grain_gains: Floats) -> None:
    """Mixes each patch's channels by its 3x3 matrix, and adds its own amount of the grain."""
    for row in range(len(patches)):
        to_blue = mixes[row, 0, 0], mixes[row, 1, 0], mixes[row, 2, 0]
        to_green = mixes[row, 0, 1], mixes[row, 1, 1], mixes[row, 2, 1]
        to_red = mixes[row, 0, 2], mixes[row, 1, 2], mixes[row, 2, 2]
        patch, gain = patches[row], grain_gains[row]
        for pixel in range(len(grain)):
            colour, noise = (
                (patch[3 * pixel], patch[3 * pixel + 1], patch[3 * pixel + 2]),
                gain * grain[pixel],
            )
            patch[3 * pixel] = _mixed(colour, to_blue, noise)
            patch[3 * pixel + 1] = _mixed(colour, to_green, noise)
            patch[3 * pixel + 2] = _mixed(colour, to_red, noise)


@float_inner
def _mixed(colour: tuple[float, float, float], shares: tuple[float, float, float], noise: float) -> float:
    level = colour[0] * shares[0] + colour[1] * shares[1] + colour[2] * shares[2] + noise
    return min(max(level, np.float32(0)), np.float32(255))  # type: ignore[return-value]
