"""Turns scenes into an endless supply of varied, labelled patches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.cascade.network import BACKGROUND, CENTRE, FOOT, LOG_SIDES, Design
from models.cascade.overlap import overlaps
from models.cascade.patches import Pyramids, standardise, upright
from models.cascade.windows import Floats, Indices, centred, sizes, squared
from models.fitting.descent import Batch
from models.fitting.retouching import blend, flatten_contrast, relight, swap_channels
from models.fitting.scenes import Scene
from models.fitting.silhouettes import ELLIPSE, paint, silhouette


class Variety(NamedTuple):
    """Says how far patches stray from the pictures. Spreads are of logarithms, except those of angles."""

    lean_rad: float = 0.0
    tumbled_share: float = 0.0  # turned through about one, two or three right angles
    stretch: float = 0.0
    blurred_share: float = 0.0
    pasted_share: float = 0.0  # on another background
    brightness: float = 0.0
    cast: float = 0.0
    saturation: float = 0.0
    recoloured_share: float = 0.0  # of backgrounds, given other colours altogether
    grey_share: float = 0.0
    noise: float = 0.0


FEW_PICTURES = Variety(
    lean_rad=0.1,
    tumbled_share=0.45,
    stretch=0.1,
    blurred_share=0.5,
    pasted_share=0.5,
    brightness=0.35,
    cast=0.06,
    saturation=0.35,
    recoloured_share=0.25,
    grey_share=0.04,
    noise=4.0,
)
MANY_PICTURES = Variety(stretch=0.02, brightness=0.15, cast=0.025, saturation=0.08, noise=1.0)


class Tolerance(NamedTuple):
    """Says how far from an object a window may be and still hold it, and from where it is background."""

    shift: float  # in object sizes
    log_scale: float
    background_overlap: float
    centred_share: float = 0.0  # of windows that are much nearer, as on a second look


class Augmenter:
    def __init__(
        self,
        scenes: Sequence[Scene],
        types: Sequence[str],
        variety: Variety,
        rng: np.random.Generator,
        known_types: int = 0,
    ) -> None:
        self.known_types = known_types  # so many of the first types have been learnt before
        self.scenes, self.types, self.variety, self.rng = scenes, types, variety, rng
        self.pyramids = Pyramids([scene.image for scene in scenes])
        examples = [(index, example) for index, scene in enumerate(scenes) for example in scene.examples]
        self.images = np.array([index for index, _ in examples])
        self.classes = np.array([1 + types.index(example.type) for _, example in examples])
        self.boxes = centred([example.box for _, example in examples])
        self.feet = np.full((len(examples), 2), np.nan, np.float32)
        for row, (index, example) in enumerate(examples):
            if (view := scenes[index].view) and example.floor_position:
                self.feet[row] = view.pixel(*example.floor_position)
        rims = np.tile(ELLIPSE, (len(examples), 1, 1))
        if variety.pasted_share:
            masks = [np.zeros_like(scene.image) for scene in scenes[: self.images[-1] + 1]]
            for row, (index, box) in enumerate(zip(self.images, self.boxes, strict=True)):
                rims[row] = silhouette(scenes[index].image, box)
                paint(masks[index], box, rims[row])
            self._masks = Pyramids(masks)
            self._any_hue_shares = self._hue_disagreement()
        # Stretched to fill their boxes, so that a turned example's box is as loose as its label.
        rims -= (rims.min(axis=1, keepdims=True) + rims.max(axis=1, keepdims=True)) / 2
        self._rims = rims / np.ptp(rims, axis=1, keepdims=True) * self.boxes[:, None, 2:]

    def _hue_disagreement(self) -> Floats:
        """Returns how often to recolour each example: up to 0.6, as those of its type differ in hue."""
        middles = upright(self.boxes, 1)
        middles[:, 0] = self.images
        middles[:, 3], middles[:, 6] = self.boxes[:, 2] / 2, self.boxes[:, 3] / 2
        colours = self.pyramids.cut(middles, 8).mean(axis=(1, 2))
        tints = colours / (colours.mean(axis=1, keepdims=True) + 20)
        tints -= tints.mean(axis=1, keepdims=True)
        shares = np.zeros(len(tints), np.float32)
        for kind in np.unique(self.classes):
            own = tints[self.classes == kind]
            unshared = np.linalg.norm(own, axis=1).mean() - np.linalg.norm(own.mean(axis=0))
            shares[self.classes == kind] = np.clip(3 * (unshared - 0.08), 0, 0.6)
        return shares

    def is_background(self, image: int, windows: Floats, tolerance: Tolerance) -> Indices:
        """Returns the indices of the windows that hold no example."""
        scene = self.scenes[image]
        objects = centred([*(example.box for example in scene.examples), *scene.ignored, *scene.crowds])
        near = overlaps(windows, squared(objects)).iou > tolerance.background_overlap
        inside = overlaps(windows, centred(scene.crowds)).covered > 0.5
        return np.flatnonzero(~near.any(axis=1) & ~inside.any(axis=1))

    def touch_new_types(self, image: int, windows: Floats) -> NDArray[np.bool_]:
        """Tells for each window whether it overlaps an example of a type that has not been learnt before."""
        boxes = [
            each.box for each in self.scenes[image].examples if each.type in self.types[self.known_types :]
        ]
        return np.asarray((overlaps(windows, centred(boxes)).iou > 0).any(axis=1))

    def batch(self, design: Design, tolerance: Tolerance, chosen: Indices, backgrounds: Floats) -> Batch:
        """Cuts the `chosen` examples, then the `backgrounds`, which are rows of (image, x, y, size)."""
        rng, variety, count = self.rng, self.variety, len(chosen)
        to_image = self._distortions(count + len(backgrounds))
        placements = np.empty((len(to_image), 8), np.float32)
        positions = np.full((len(to_image), BACKGROUND), np.nan, np.float32)
        placements[:count, :3], example_sizes, positions[:count] = self._frame(
            chosen, to_image[:count], tolerance
        )
        placements[count:, :3] = backgrounds[:, :3]
        placements[count:, 1:3] += rng.normal(0, 0.04, (len(backgrounds), 2)) * backgrounds[:, 3:]
        spans = design.context * np.concatenate((example_sizes, backgrounds[:, 3]))
        placements[:, 3:7] = to_image.transpose(0, 2, 1).reshape(-1, 4) * spans[:, None]
        blurred = rng.random(len(spans)) < variety.blurred_share
        placements[:, 7] = np.where(blurred, rng.uniform(1, design.side / 7, len(spans)), 1)

        patches = self.pyramids.cut(placements, design.side)
        if variety.pasted_share:
            self._swap_colours(patches[:count], self._any_hue_shares[chosen], inverted_share=0)
            self._paste(patches, placements[:count])
        classes = np.zeros(len(patches), np.intp)
        classes[:count] = self.classes[chosen]
        return Batch(standardise(self._relit(patches)), classes, positions)

    def _distortions(self, count: int) -> Floats:
        """Draws 2x2 matrices from patch to image directions, which mirror, stretch and turn."""
        rng, variety = self.rng, self.variety
        tumbled = rng.random(count) < variety.tumbled_share
        # Slanting examples all have squarish boxes, so too many of them would teach that shape for any pose.
        slants = rng.uniform(-np.pi, np.pi, count)
        if variety.tumbled_share:
            slants = np.pi / 2 * rng.integers(1, 4, count) + slants / 4 * rng.choice((0.2, 1), count)
        angles = np.where(tumbled, slants, rng.normal(0, variety.lean_rad, count))
        stretches = np.exp(rng.normal(0, variety.stretch, count))
        cos, sin, mirror = np.cos(angles), np.sin(angles), rng.integers(2, size=count) * 2 - 1
        entries = (cos * mirror * stretches, -sin * stretches, sin * mirror / stretches, cos / stretches)
        return np.stack(entries, axis=1, dtype=np.float32).reshape(-1, 2, 2)

    def _frame(
        self, chosen: Indices, to_image: Floats, tolerance: Tolerance
    ) -> tuple[Floats, Floats, Floats]:
        """Draws a window near each example. Returns (image, x, y), size and the example's place in it."""
        rng, count = self.rng, len(chosen)
        to_patch = np.linalg.inv(to_image).transpose(0, 2, 1)
        rims = self._rims[chosen] @ to_patch
        low, high = rims.min(axis=1), rims.max(axis=1)
        middles, sides = (low + high) / 2, high - low
        strays = rng.triangular(-1, 0, 1, (count, 3))
        strays[rng.random(count) < tolerance.centred_share] *= 0.3
        window_sizes = sides.max(axis=1) * np.exp(strays[:, 2] * tolerance.log_scale)
        positions = np.empty((count, BACKGROUND), np.float32)
        positions[:, CENTRE] = strays[:, :2] * tolerance.shift
        positions[:, LOG_SIDES] = np.log(sides / window_sizes[:, None])
        centres = middles - positions[:, CENTRE] * window_sizes[:, None]
        feet = ((self.feet[chosen] - self.boxes[chosen, :2])[:, None] @ to_patch)[:, 0]
        positions[:, FOOT] = (feet - centres) / window_sizes[:, None]
        positions[to_image[:, 1, 1] < 0.8, FOOT] = np.nan  # tumbled: it no longer stands on that point
        places = self.boxes[chosen, :2] + (to_image @ centres[..., None])[..., 0]
        return np.column_stack((self.images[chosen], places)), window_sizes, positions

    def _swap_colours(self, patches: Floats, shares: float | Floats, inverted_share: float) -> None:
        rows = np.flatnonzero(self.rng.random(len(patches)) < shares)
        orders = self.rng.random((len(rows), 3)).argsort(axis=1)
        swap_channels(_flat(patches), rows, orders, self.rng.random(len(rows)) < inverted_share)

    def _paste(self, patches: Floats, placements: Floats) -> None:
        """Puts some examples on other backgrounds; and decoys too, so that pasting itself is no clue."""
        rng, count, side = self.rng, len(placements), patches.shape[1]
        backgrounds = patches[count:]
        self._swap_colours(backgrounds, self.variety.recoloured_share, inverted_share=0.4)
        pasted = round(count * self.variety.pasted_share)
        masks = _flat(self._masks.cut(placements[:pasted], side))
        behind = _flat(backgrounds[rng.integers(len(backgrounds), size=pasted)])
        # Most floors are plainer than the backgrounds that were chosen for being hard.
        flatten_contrast(behind, rng.random(pasted, np.float32))
        blend(_flat(patches[:pasted]), behind, masks)
        blend(_flat(backgrounds)[: pasted // 3], behind, masks)

    def _relit(self, patches: Floats) -> Floats:
        rng, variety, count = self.rng, self.variety, len(patches)
        gains = np.exp(
            rng.normal(0, variety.brightness, (count, 1, 1)) + rng.normal(0, variety.cast, (count, 1, 3))
        )
        saturations = np.exp(rng.normal(0, variety.saturation, (count, 1, 1)))
        is_grey = rng.random(count) < variety.grey_share
        saturations[is_grey], gains[is_grey] = 0, gains[is_grey, :, :1]
        mixes = ((saturations * np.eye(3) + (1 - saturations) / 3) * gains).astype(np.float32)
        grain = rng.standard_normal(patches.shape[1] ** 2, np.float32)
        relight(
            _flat(patches), mixes, grain, rng.uniform(-variety.noise, variety.noise, count).astype(np.float32)
        )
        return patches

    def near_misses(self, count: int) -> tuple[Indices, Floats]:
        """Scatters `count` windows of all sizes round each example, and returns their images too."""
        boxes = np.repeat(self.boxes, count, axis=0)
        windows = squared(boxes)
        windows[:, 2:] *= np.exp(self.rng.uniform(-1.4, 1.2, (len(boxes), 1)))
        windows[:, :2] += (
            self.rng.normal(0, 0.3, (len(boxes), 2)) * np.maximum(sizes(boxes), windows[:, 2])[:, None]
        )
        return np.repeat(self.images, count), windows


def _flat(patches: Floats) -> Floats:
    return patches.reshape(len(patches), patches.shape[1] * patches.shape[2] * 3)
