"""Corrects a cascade's odds, on scenes that it was not fitted to.

The networks learn from batches of examples and the hardest backgrounds. No image holds that mixture, so their
odds are out, by an amount that differs from one fit to the next.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from models.cascade.network import BACKGROUND, INSPECTED_PX, Network
from models.cascade.overlap import overlaps
from models.cascade.patches import Pyramids
from models.cascade.stages import Cascade, judge
from models.cascade.windows import Floats, centred, sizes, squared
from models.fitting.scenes import Scene

_SAME_THING_IOU = 0.3
_FEWEST_PLACES = 100
_MOST_SCENES = 200
_SHARE_OF_OWN_ODDS = 0.5  # new views of an object get about this share of the log odds of its examples


def with_honest_odds(cascade: Cascade, scenes: Sequence[Scene], types: Sequence[str]) -> Cascade:
    """Scales and shifts the last networks' log odds to fit what calibrated `scenes` hold (Platt scaling)."""
    small: list[tuple[Floats, int]] = []
    large = [] if cascade.inspector else small
    for scene in scenes:
        places, odds = cascade.find(Pyramids([scene.image]), scene.view)
        boxes = centred([*(example.box for example in scene.examples), *scene.ignored])
        for row, size_px, ious in zip(odds, sizes(places), overlaps(places, boxes).iou, strict=True):
            is_background = ious.max(initial=0) < _SAME_THING_IOU
            if is_background or ious.argmax() < len(scene.examples):
                truth = 0 if is_background else 1 + types.index(scene.examples[ious.argmax()].type)
                (small if size_px < INSPECTED_PX else large).append((row, truth))
    inspector = cascade.inspector and _rescaled(cascade.inspector, large)
    return replace(cascade, verifier=_rescaled(cascade.verifier, small), inspector=inspector)


def _rescaled(network: Network, found: Sequence[tuple[Floats, int]]) -> Network:
    """`found` pairs the network's log odds for a place with its true class."""
    if len(found) < _FEWEST_PLACES:
        return network
    table, truths = np.array([odds for odds, _ in found], float), [truth for _, truth in found]

    def surprise(line: Sequence[float]) -> float:
        odds = np.pad(line[0] * table + line[1], ((0, 0), (1, 0)))
        return float(np.mean(logsumexp(odds, axis=1) - odds[np.arange(len(odds)), truths]))

    scale, shift = minimize(surprise, (1.0, 0.0), bounds=((0.5, 2), (-3, 3))).x.round(2)
    *hidden, head = (layer.copy() for layer in network.weights)
    head[:, BACKGROUND:] *= scale
    head[-1, BACKGROUND] -= shift
    return Network(network.design, [*hidden, head]).as_stored()


def measure_caution(
    cascade: Cascade, fitted: Sequence[Scene], empty: Sequence[Scene], alarms_per_scene: float
) -> float:
    """Returns the log odds that false alarms exceed at that rate, in `empty` scenes that it has not seen.

    It never goes so far that a typical object would be missed.
    """
    alarms = [
        odds for scene in empty for odds in cascade.find(Pyramids([scene.image]), None).odds.max(axis=1)
    ]
    allowed = int(alarms_per_scene * len(empty))
    if len(alarms) <= allowed:
        return 0.0
    own = [
        judge(cascade.verifier, Pyramids([scene.image]), squared(centred(boxes))).odds.max(axis=1)
        for scene in fitted[:: 1 + len(fitted) // _MOST_SCENES]
        if (boxes := [example.box for example in scene.examples])
    ]
    most = _SHARE_OF_OWN_ODDS * np.median(np.concatenate(own)) if own else np.inf
    return round(max(0.0, float(min(sorted(alarms)[-1 - allowed], most))), 2)
