"""A small convolutional network that judges a patch by its colours and their layout."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from config.kernels import float_kernel
from models.cascade.windows import Floats

Starts = NDArray[np.uint64]  # unsigned indices spare numba's check for negative ones

# The outputs: a box and a floor-contact point relative to the window, then background, then each type.
CENTRE, LOG_SIDES, FOOT = slice(0, 2), slice(2, 4), slice(4, 6)
BACKGROUND = 6


class Layer(NamedTuple):
    kernel: int
    stride: int
    channels: int


class Design(NamedTuple):
    side: int  # of the patch, in pixels
    context: float  # the patch's width over the window's
    hidden: tuple[Layer, ...]

    def layers(self, type_count: int) -> tuple[Layer, ...]:
        return (*self.hidden, Layer(1, 1, BACKGROUND + 1 + type_count))

    def shapes(self, type_count: int) -> list[tuple[int, int]]:
        """Returns the shape of each layer's weights, whose last row is the bias."""
        layers = self.layers(type_count)
        inputs = (3, *(layer.channels for layer in self.hidden))
        return [(layer.kernel**2 * n + 1, layer.channels) for layer, n in zip(layers, inputs, strict=True)]


SCREEN = Design(16, 1.8, (Layer(4, 2, 16), Layer(3, 2, 32), Layer(3, 1, 64)))
VERIFIER = Design(24, 1.6, (Layer(4, 2, 24), Layer(3, 2, 48), Layer(3, 1, 48), Layer(3, 1, 96)))
# It sees the taper of a cup and the neck of a can, but takes thousands of examples to fit.
FINE_VERIFIER = Design(32, 1.5, (Layer(4, 2, 24), Layer(3, 2, 48), Layer(3, 2, 96), Layer(3, 1, 96)))


class Step(NamedTuple):
    """Records what one layer read, as fitting needs it."""

    inputs: Floats
    unfolded: Floats


class Network(NamedTuple):
    design: Design
    weights: Sequence[Floats]

    @property
    def type_count(self) -> int:
        return int(self.weights[-1].shape[1]) - BACKGROUND - 1

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.design.layers(self.type_count)

    def as_stored(self) -> "Network":
        """Rounds to half precision, so that a library behaves the same before and after it is saved."""
        return Network(self.design, [layer.astype(np.float16).astype(np.float32) for layer in self.weights])

    def judge(self, patches: Floats, trace: list[Step] | None = None) -> Floats:
        """Returns one row of outputs per standardised patch."""
        values, floor = patches, np.float32(-1e9)
        for layer, weights in zip(self.layers, self.weights, strict=True):
            count, width, _, channels = values.shape
            side = (width - layer.kernel) // layer.stride + 1
            unfolded = np.empty((count * side * side, len(weights)), np.float32)
            runs = kernel_runs(layer, width, channels)
            _unfold(values.reshape(count, width * width * channels), *runs, floor, unfolded.reshape(-1))
            if trace is not None:
                trace.append(Step(values, unfolded))
            values, floor = (unfolded @ weights).reshape(count, side, side, layer.channels), np.float32(0)
        return values.reshape(len(values), values.shape[3])


@cache
def kernel_runs(layer: Layer, side: int, channels: int) -> tuple[Starts, int]:
    """Returns where in a flat patch each kernel line starts, as [position, line], and a line's length."""
    steps = np.arange(0, side - layer.kernel + 1, layer.stride)
    corners = (side * steps[:, None] + steps).reshape(-1, 1)
    return ((corners + side * np.arange(layer.kernel)) * channels).astype(np.uint64), layer.kernel * channels


def located(outputs: Floats, windows: Floats) -> Floats:
    """Returns rows of (centre x, centre y, width, height, foot x, foot y) in the image's pixels."""
    found = np.maximum(np.minimum(outputs[:, :BACKGROUND], 1), -2)
    np.exp(found[:, LOG_SIDES], out=found[:, LOG_SIDES])
    found *= windows[:, 2:3]
    found[:, CENTRE] += windows[:, :2]
    found[:, FOOT] += windows[:, :2]
    return found


def log_odds(outputs: Floats) -> Floats:
    """Returns the log odds of each type against background."""
    return outputs[:, BACKGROUND + 1 :] - outputs[:, BACKGROUND : BACKGROUND + 1]


@float_kernel
def _unfold(patches: Floats, starts: Starts, length: int, floor: np.float32, out: Floats) -> None:
    """Writes a row per kernel position, rectified at `floor` and ended by a 1: a layer is one product."""
    run, at = np.uint64(length), np.uint64(0)
    for patch in range(len(patches)):
        for position in range(len(starts)):
            for line in range(starts.shape[1]):
                start = starts[position, line]
                for index in range(run):
                    out[at + index] = max(patches[patch, start + index], floor)
                at += run
            out[at] = 1
            at += np.uint64(1)
