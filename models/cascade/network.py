"""A small convolutional network that judges a patch by its colours and their layout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.cascade.kernels import float_kernel
from models.cascade.windows import Floats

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
        """Of each layer's weights; the last row is the bias."""
        layers = self.layers(type_count)
        inputs = (3, *(layer.channels for layer in self.hidden))
        return [(layer.kernel**2 * n + 1, layer.channels) for layer, n in zip(layers, inputs, strict=True)]


SCREEN = Design(16, 1.8, (Layer(4, 2, 16), Layer(3, 2, 32), Layer(3, 1, 64)))
VERIFIER = Design(24, 1.6, (Layer(4, 2, 24), Layer(3, 2, 48), Layer(3, 1, 48), Layer(3, 1, 96)))


class Step(NamedTuple):
    """What one layer read, as fitting needs it."""

    inputs: Floats
    unfolded: Floats


class Network(NamedTuple):
    design: Design
    weights: Sequence[Floats]

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.design.layers(self.weights[-1].shape[1] - BACKGROUND - 1)

    def judge(self, patches: Floats, trace: list[Step] | None = None) -> Floats:
        """One row of outputs per standardised patch."""
        values, count, floor = patches, len(patches), np.float32(-1e9)
        for layer, weights in zip(self.layers, self.weights, strict=True):
            side = (values.shape[1] - layer.kernel) // layer.stride + 1
            unfolded = np.empty((count * side * side, len(weights)), np.float32)
            kernel, stride, _ = layer
            _, width, _, channels = values.shape
            _unfold(values.reshape(-1), count, width, channels, kernel, stride, floor, unfolded.reshape(-1))
            if trace is not None:
                trace.append(Step(values, unfolded))
            values, floor = (unfolded @ weights).reshape(count, side, side, layer.channels), np.float32(0)
        return values.reshape(count, values.shape[3])


def located(outputs: Floats, windows: Floats) -> Floats:
    """Rows of (centre x, centre y, width, height, foot x, foot y) in the image's pixels."""
    found = np.maximum(np.minimum(outputs[:, :BACKGROUND], 1), -2)
    np.exp(found[:, LOG_SIDES], out=found[:, LOG_SIDES])
    found *= windows[:, 2:3]
    found[:, CENTRE] += windows[:, :2]
    found[:, FOOT] += windows[:, :2]
    return found


def log_odds(outputs: Floats) -> Floats:
    """Of each type against background."""
    return outputs[:, BACKGROUND + 1 :] - outputs[:, BACKGROUND : BACKGROUND + 1]


@float_kernel
def _unfold(
    values: Floats,
    count: int,
    side: int,
    channels: int,
    kernel: int,
    stride: int,
    floor: np.float32,
    out: Floats,
) -> None:
    """One row per kernel position, rectified at `floor` and ended by a 1, so that a layer is one product."""
    unsigned = np.uint64
    run, at = unsigned(kernel * channels), unsigned(0)
    positions = (side - kernel) // stride + 1
    for patch in range(count):
        for row in range(positions):
            for column in range(positions):
                for line in range(kernel):
                    source = unsigned(
                        ((patch * side + row * stride + line) * side + column * stride) * channels
                    )
                    for index in range(run):
                        out[at + index] = max(values[source + index], floor)
                    at += run
                out[at] = 1
                at += unsigned(1)
