"""Fits a network by gradient descent with orthogonalised momentum (Muon), which needs few steps."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from config.kernels import float_kernel
from models.cascade.network import BACKGROUND, Design, Network, kernel_places
from models.cascade.products import Starts, gathered_product
from models.cascade.windows import Floats, Indices

_RATE, _ONWARD_RATE = 0.03, 0.004
_NEW_TYPE_HANDICAP = 3.0  # in log odds
_MOMENTUM = 0.9
_WEAK_PULL = 0.3  # of the mean over a batch
_DECAY = 0.03
_POSITION_WEIGHT = 1.0
_POSITION_TOLERANCE = 0.025  # in windows: larger errors all pull equally hard


class Batch(NamedTuple):
    patches: Floats
    classes: Indices  # 0 for background, or 1 + the type's index
    positions: Floats  # the outputs before BACKGROUND; NaN where unknown


class Descent:
    def __init__(self, network: Network, top_rate: float, teacher: Network | None = None) -> None:
        self.network, self.top_rate, self._teacher = network, top_rate, teacher
        weights = network.weights
        self._momenta = [np.zeros_like(layer) for layer in weights]
        self._head_power = np.zeros_like(weights[-1])
        self._steps = 0

    @classmethod
    def afresh(cls, design: Design, type_count: int, rng: np.random.Generator) -> Self:
        weights = [
            rng.standard_normal(shape, np.float32) * np.float32((2 / shape[0]) ** 0.5)
            for shape in design.shapes(type_count)
        ]
        weights[-1] *= 0.1
        return cls(Network(design, weights), _RATE)

    @classmethod
    def onward(cls, fitted: Network, type_count: int) -> Self:
        """Adds types to a network, each at first a less likely copy of the background."""
        *hidden, head = (layer.copy() for layer in fitted.weights)
        added = np.repeat(head[:, [BACKGROUND]], type_count - fitted.type_count, axis=1)
        added[-1] -= _NEW_TYPE_HANDICAP
        return cls(Network(fitted.design, [*hidden, np.hstack((head, added))]), _ONWARD_RATE, fitted)

    def step(self, batch: Batch, rate: float, is_new: NDArray[np.bool_]) -> Floats:
        """Learns from one batch. Returns how wrong each patch's class was, from 0 to 1.

        On patches that show nothing new, it imitates the network that it started as, if any (distillation).
        """
        trace: list[Floats] = []
        outputs = self.network.judge(batch.patches, trace)
        chances = np.eye(1 + self.network.type_count, dtype=np.float32)[batch.classes]
        positions = batch.positions.copy()
        if self._teacher:
            taught = self._teacher.judge(batch.patches[~is_new])
            chances[~is_new] = np.pad(_softmax(taught), ((0, 0), (0, outputs.shape[1] - taught.shape[1])))
            positions[~is_new] = np.where(np.isnan(positions[~is_new]), np.nan, taught[:, :BACKGROUND])
        gradient = loss_gradient(outputs, chances, positions)
        mistakes = np.abs(gradient[np.arange(len(outputs)), BACKGROUND + batch.classes]) * len(outputs)
        self._steps += 1
        gradients = weight_gradients(self.network, trace, gradient)
        for weights, momentum, gradient in zip(self.network.weights, self._momenta, gradients, strict=True):
            momentum *= _MOMENTUM
            momentum += gradient
            if weights is self.network.weights[-1]:
                # The outputs have unlike units, so each weight is scaled alone, as in Adam.
                self._head_power += max(0.02, 1 / self._steps) * (gradient * gradient - self._head_power)
                change = 0.1 * (1 - _MOMENTUM) * momentum / (np.sqrt(self._head_power) + 1e-8)
            else:
                change = _orthogonalised(gradient + _MOMENTUM * momentum)
            weights *= 1 - rate * _DECAY
            weights -= rate * change
        return mistakes


def loss_gradient(outputs: Floats, chances: Floats, positions: Floats) -> Floats:
    """Returns the gradient of cross-entropy on the chances plus Huber loss on the positions."""
    gradient = np.empty_like(outputs)
    gradient[:, BACKGROUND:] = _softmax(outputs) - chances
    errors = np.nan_to_num(outputs[:, :BACKGROUND] - positions)
    gradient[:, :BACKGROUND] = _POSITION_WEIGHT * np.clip(errors / _POSITION_TOLERANCE, -1, 1)
    return gradient / np.float32(len(outputs))


def _softmax(outputs: Floats) -> Floats:
    chances = np.exp(outputs[:, BACKGROUND:] - outputs[:, BACKGROUND:].max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def weight_gradients(network: Network, trace: list[Floats], gradient: Floats) -> list[Floats]:
    """Back-propagates the outputs' `gradient` to each layer's weights."""
    kept, gradient = _thinned(gradient)
    features = trace[-1][kept]
    gradients = [np.vstack((features.T @ gradient, gradient.sum(axis=0)))]
    gradient = gradient @ network.weights[-1][:-1].T * (features > 0)
    for index, layer in reversed(list(enumerate(network.design.hidden))):
        inputs, weights = trace[index], network.weights[index][:-1]
        corners, terms, _ = kernel_places(layer, inputs.shape)
        corners = corners.reshape(len(inputs), -1)
        of_weights = gathered_product(inputs, terms, corners[kept].ravel(), gradient)
        gradients.append(np.vstack((of_weights, np.ones(len(gradient), np.float32) @ gradient)))
        if index:
            rows, columns = np.arange(0, gradient.size, layer.channels), np.arange(layer.channels)
            spread = gathered_product(gradient, rows, columns, weights.T.copy())
            patches = inputs.reshape(len(inputs), -1).take(kept, axis=0)
            gradient = np.zeros(patches.shape, np.float32)
            run = len(terms) // layer.kernel
            _fold(spread.ravel(), patches, (corners[0][:, None] + terms[::run]).ravel(), run, gradient)
            gradient = gradient.reshape(-1, inputs.shape[3])
    return gradients[::-1]


def _thinned(gradient: Floats) -> tuple[Indices, Floats]:
    """Most backgrounds soon teach little, so only some of those rows are kept, each standing for several."""
    pulls = np.abs(gradient).sum(axis=1)
    chances = np.minimum(pulls / (_WEAK_PULL * pulls.mean() + np.float32(1e-12)), 1)
    (kept,) = np.diff((0.5 + chances.cumsum(dtype=float)).astype(int), prepend=0).nonzero()
    return kept, gradient[kept] / chances[kept, None]


def _orthogonalised(matrix: NDArray[Any]) -> NDArray[Any]:
    """Brings the singular values of the tall `matrix` near 1, by Newton-Schulz iteration.

    Each iteration multiplies it by a polynomial of its Gram matrix, so all are done on that, which is small.
    """
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    gram, identity = matrix.T @ matrix, np.eye(matrix.shape[1], dtype=np.float32)
    product = factor = 3.4445 * identity + (2.0315 * gram - 4.775 * identity) @ gram
    for _ in range(3):
        gram = factor @ gram @ factor
        factor = 3.4445 * identity + (2.0315 * gram - 4.775 * identity) @ gram
        product = product @ factor
    return np.asarray(matrix @ product)


@float_kernel
def _fold(spread: Floats, patches: Floats, starts: Starts, length: int, out: Floats) -> None:
    """Sums gradients back onto the inputs that were positive. Each start begins a run of `length`."""
    run, at = np.uint64(length), np.uint64(0)
    for patch in range(len(patches)):
        for start in starts:
            for index in range(run):
                out[patch, np.uint64(start) + index] += spread[at + index]
            at += run
        for index in range(np.uint64(out.shape[1])):
            out[patch, index] = out[patch, index] if patches[patch, index] > 0 else np.float32(0)
