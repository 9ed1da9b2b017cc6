import numpy as np
import pytest

from models.cascade.network import Design, Layer
from models.fitting.descent import Descent, weight_gradients


def test_back_propagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    network = Descent.afresh(Design(10, 1, (Layer(4, 2, 5), Layer(3, 1, 4), Layer(2, 1, 6))), 2, rng).network
    patches, trace = rng.standard_normal((3, 10, 10, 3), np.float32), []
    pull = rng.standard_normal(network.judge(patches, trace).shape, np.float32)
    for weights, gradient in zip(network.weights, weight_gradients(network, trace, pull), strict=True):
        nudge = 1e-4 * rng.standard_normal(weights.shape, np.float32)
        before = (network.judge(patches) * pull).sum()
        weights += nudge
        assert (network.judge(patches) * pull).sum() - before == pytest.approx(
            (gradient * nudge).sum(), rel=0.05
        )
        weights -= nudge
