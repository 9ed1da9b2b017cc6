"""A small convolutional network that judges a patch by its colours and their layout."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from models.cascade.products import Starts, gathered_product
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

    def shapes(self, type_count: int) -> list[tuple[int, int]]:
        """Returns the shape of each layer's weights, whose last row is the bias."""
        layers = (*self.hidden, Layer(1, 1, BACKGROUND + 1 + type_count))
        inputs = (3, *(layer.channels for layer in self.hidden))
        return [(layer.kernel**2 * n + 1, layer.channels) for layer, n in zip(layers, inputs, strict=True)]


SCREEN = Design(16, 1.8, (Layer(4, 2, 16), Layer(3, 2, 32), Layer(3, 1, 64)))
VERIFIER = Design(24, 1.6, (Layer(4, 2, 24), Layer(3, 2, 48), Layer(3, 1, 48), Layer(3, 1, 96)))
# It sees the taper of a cup and the neck of a can, but takes thousands of examples to fit.
FINE_VERIFIER = Design(32, 1.5, (Layer(4, 2, 24), Layer(3, 2, 48), Layer(3, 2, 96), Layer(3, 1, 96)))
# It tells a crushed can from a cup by its label. It is slow, but few windows are large enough to need it.
INSPECTOR = Design(
    36, 1.35, (Layer(4, 2, 32), Layer(3, 2, 64), Layer(3, 1, 64), Layer(3, 1, 96), Layer(4, 1, 128))
)
INSPECTED_PX = 12.0


class Network(NamedTuple):
    design: Design
    weights: Sequence[Floats]

    @property
    def type_count(self) -> int:
        return int(self.weights[-1].shape[1]) - BACKGROUND - 1

    def as_stored(self) -> "Network":
        """Rounds to half precision, so that a library behaves the same before and after it is saved."""
        return Network(self.design, [layer.astype(np.float16).astype(np.float32) for layer in self.weights])

    def judge(self, patches: Floats, trace: list[Floats] | None = None) -> Floats:
        """Returns one row of outputs per standardised patch. `trace` gains each layer's inputs."""
        values, head = patches, self.weights[-1]
        for layer, weights in zip(self.design.hidden, self.weights, strict=False):
            if trace is not None:
                trace.append(values)
            corners, terms, shape = kernel_places(layer, values.shape)
            values = gathered_product(values, corners, terms, weights, is_layer=True).reshape(shape)
        features = values.reshape(len(patches), len(head) - 1)
        if trace is not None:
            trace.append(features)
        return np.asarray(features @ head[:-1] + head[-1])


@lru_cache(maxsize=512)
def kernel_places(layer: Layer, shape: tuple[int, ...]) -> tuple[Starts, Starts, tuple[int, ...]]:
    """Returns where each placing of the kernel starts in the flat inputs, how far on from there each of its
    terms is, and the shape of the outputs."""
    count, side, _, channels = shape
    steps = np.arange(0, side - layer.kernel + 1, layer.stride)
    corners = ((side * np.arange(count)[:, None, None] + steps[:, None]) * side + steps) * channels
    terms = side * channels * np.arange(layer.kernel)[:, None] + np.arange(layer.kernel * channels)
    return corners.ravel(), terms.ravel(), (*corners.shape, layer.channels)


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
