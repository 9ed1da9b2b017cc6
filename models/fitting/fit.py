"""Fits the cascade's stages in turn, each on the mistakes of the one before."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from models.cascade.network import FINE_VERIFIER, INSPECTED_PX, INSPECTOR, SCREEN, VERIFIER, Design, Network
from models.cascade.patches import upright
from models.cascade.proposals import Bits, salient_edges
from models.cascade.ranging import sighting
from models.cascade.sheets import OBJECT_PX, OUTLINE_PX
from models.cascade.stages import Cascade, Search, judge
from models.cascade.windows import Floats, centred, sizes, squared
from models.fitting.augmentation import FEW_PICTURES, MANY_PICTURES, Augmenter, Tolerance
from models.fitting.clutter import invented_scenes
from models.fitting.descent import Descent
from models.fitting.odds import measure_caution, with_honest_odds
from models.fitting.scenes import Scene

Progress = Callable[[str, float], None]  # a stage's name, and the share of it that is done
_MANY_EXAMPLES = 200  # of every type: so many calibrated frames are varied enough in themselves
_OUTLINE_DENSITY = 0.5
_MOST_EMPTY_SCENES = 600
_FINEST_SHARE = 1 / 80  # smaller objects would make the search too slow


class Schedule(NamedTuple):
    screen_steps: int
    verifier_steps: int
    invented_scenes: int
    alarms_per_scene: float  # in other invented scenes, which sets the cascade's caution
    inspector_steps: int = 0  # with none, there is no inspector

    @classmethod
    def for_few_pictures(cls, type_count: int, effort: float) -> "Schedule":
        share = effort * min(type_count, 6) ** 0.35
        return cls(round(1500 * share), round(1900 * share), round(96 * min(effort, 2)), 0.05)


class _Course(NamedTuple):
    """Says what one network is shown at each step."""

    stage: str
    tolerance: Tolerance
    examples: int
    backgrounds: int
    least_px: float = 0.0
    persistence: float = 0.0  # how many times more often an example comes up while it is misjudged


_SCREEN = _Course("screen", Tolerance(0.42, 0.55, 0.2), 48, 80)
_VERIFIER = _Course("verifier", Tolerance(0.25, 0.35, 0.33, centred_share=0.35), 36, 60)
_INSPECTOR = _Course(
    "inspector", Tolerance(0.16, 0.22, 0.33, centred_share=0.35), 36, 28, 0.9 * INSPECTED_PX, 6.0
)


class _Backgrounds(NamedTuple):
    windows: Floats  # rows of (image, centre x, centre y, size)
    priorities: Floats  # how likely each is to be mistaken for an object
    are_new: NDArray[np.bool_]  # whether each shows part of an example of a type that is being added


def fit_cascade(
    scenes: Sequence[Scene],
    types: Sequence[str],
    schedule: Schedule,
    progress: Progress,
    seed: int = 0,
    held_out: Sequence[Scene] = (),
    base: Cascade | None = None,
) -> Cascade:
    """Fits a cascade, calibrated if the examples have floor positions. Every type needs an example.

    `held_out` are more calibrated scenes, which only correct the odds. Given a `base`, which knows the first
    of the types, the fitting starts from it and adds the others.
    """
    rng = np.random.default_rng(seed)
    # Freeing one large block teaches glibc to keep smaller ones; without it, page faults double the time.
    np.empty(30_000_000, np.uint8)
    names = [example.type for scene in scenes if scene.view for example in scene.examples]
    variety = MANY_PICTURES if base or min(map(names.count, types)) >= _MANY_EXAMPLES else FEW_PICTURES
    known_types = 0 if base is None else base.screen.type_count
    invented = invented_scenes(scenes, schedule.invented_scenes, rng)
    augmenter = Augmenter([*scenes, *invented], types, variety, rng, known_types)
    search = Search(_outline(augmenter), _smallest_share(augmenter), _sizes_m(augmenter))
    if base:
        assert base.search.sizes_m is not None and search.sizes_m is not None
        sizes_m = np.concatenate((base.search.sizes_m, search.sizes_m[len(base.search.sizes_m) :]))
        search = replace(base.search, sizes_m=sizes_m)

    def fitted(course: _Course, design: Design, backgrounds: _Backgrounds, steps: int) -> Network:
        start = getattr(base, course.stage, None)
        descent = Descent.onward(start, len(types)) if start else Descent.afresh(design, len(types), rng)
        return _descend(augmenter, descent, course, backgrounds, steps, progress)

    windows = _candidates(augmenter, search, progress)
    backgrounds = _backgrounds(
        augmenter, [(each, np.full(len(each), 0.1)) for each in windows], _SCREEN.tolerance
    )
    screen = fitted(_SCREEN, SCREEN, backgrounds, schedule.screen_steps)
    if variety is MANY_PICTURES:  # so far, the invented scenes have had a small share of their windows tried
        for index in range(len(scenes), len(windows)):
            windows[index] = _passed_anywhere(augmenter, search, screen, index)
    backgrounds = _backgrounds(
        augmenter, _screened(augmenter, screen, windows, progress), _VERIFIER.tolerance
    )
    is_large = backgrounds.windows[:, 3] >= _INSPECTOR.least_px
    large = _Backgrounds._make(each[is_large] for each in backgrounds)
    design = VERIFIER if variety is FEW_PICTURES else FINE_VERIFIER
    cascade = Cascade(search, screen, fitted(_VERIFIER, design, backgrounds, schedule.verifier_steps))
    if schedule.inspector_steps:
        large.priorities[:] = (large.priorities + backgrounds.priorities[is_large]) / 2
        cascade = replace(cascade, inspector=fitted(_INSPECTOR, INSPECTOR, large, schedule.inspector_steps))
    cascade = with_honest_odds(cascade, held_out, types)
    empty = invented_scenes(scenes, min(len(invented), _MOST_EMPTY_SCENES), np.random.default_rng((seed, 1)))
    return replace(cascade, caution=measure_caution(cascade, scenes, empty, schedule.alarms_per_scene))


def _outline(augmenter: Augmenter) -> Bits:
    """Returns the typical edges of an example, as the proposing stage would see them."""
    surround = 3  # salient edges depend on their surroundings
    placements = upright(squared(augmenter.boxes), surround * OUTLINE_PX / OBJECT_PX)
    placements[:, 0] = augmenter.images
    patches = augmenter.pyramids.cut(placements[:2000], surround * OUTLINE_PX).astype(np.uint8)
    middle = slice(OUTLINE_PX, 2 * OUTLINE_PX)
    typical = np.mean([salient_edges(patch)[middle, middle] for patch in patches], axis=0)
    typical[0] = typical[:, 0] = 0  # an edge is marked on its lower right, so these belong to the background
    if augmenter.variety.tumbled_share:
        inner = typical[1:, 1:] + typical[1:, 1:].T
        typical[1:, 1:] = cv2.GaussianBlur(
            inner + inner[::-1] + inner[:, ::-1] + inner[::-1, ::-1], (0, 0), 0.7
        )
    return np.asarray(typical >= np.quantile(typical, 1 - _OUTLINE_DENSITY), np.uint8)


def _smallest_share(augmenter: Augmenter) -> float:
    sides = np.array([max(augmenter.scenes[image].image.shape) for image in augmenter.images])
    least = float((sizes(augmenter.boxes) / sides).min())
    # Where every example is large, there is time to look for much smaller ones.
    return max(_FINEST_SHARE, min(0.7 * least, max(1 / 24, least / 4)))


def _sizes_m(augmenter: Augmenter) -> Floats | None:
    found: list[list[float]] = [[] for _ in augmenter.types]
    for image, kind, size_px, foot in zip(
        augmenter.images, augmenter.classes, sizes(augmenter.boxes), augmenter.feet, strict=True
    ):
        view = augmenter.scenes[image].view
        if view is not None and np.isfinite(foot).all() and (seen := sighting(view, tuple(foot), size_px)):
            found[kind - 1].append(seen.size_m)
    if not all(found):
        return None
    return np.array([np.quantile(sizes_m, (0.02, 0.99)) for sizes_m in found], np.float32)


def _candidates(augmenter: Augmenter, search: Search, progress: Progress) -> list[Floats]:
    """Returns each scene's proposed windows, others that just miss its examples, and its decoys."""
    images, misses = augmenter.near_misses(max(4, 2000 // len(augmenter.boxes)))
    budget = max(300, 200_000 // len(augmenter.scenes))
    windows = []
    for index, scene in enumerate(augmenter.scenes):
        # Some calibrated frames are searched all over, as they will be when their tilt is unknown.
        view = scene.view if index % 5 else None
        limit = min(2 * search.effort(view).proposed, budget)
        proposed = search.windows(augmenter.pyramids, index, view, limit)
        own = slice(*np.searchsorted(images, (index, index + 1)))
        windows.append(np.concatenate((proposed, misses[own], squared(centred(scene.decoys * 3)))))
        progress("Proposing windows", (index + 1) / len(augmenter.scenes))
    return windows


def _passed_anywhere(augmenter: Augmenter, search: Search, screen: Network, image: int) -> Floats:
    """Returns the windows that the screen passes on when the whole of an image is searched."""
    effort = search.effort(None)
    proposed = search.windows(augmenter.pyramids, image, None, effort.proposed)
    found = judge(screen, augmenter.pyramids, proposed, image)
    return squared(found.best(effort.least_odds, effort.screened).places)


def _screened(
    augmenter: Augmenter, screen: Network, windows: list[Floats], progress: Progress
) -> list[tuple[Floats, Floats]]:
    """Returns each scene's windows as the screen would pass them on, and how sure it is of each."""
    passed = []
    for index, proposed in enumerate(windows):
        places, odds = judge(screen, augmenter.pyramids, proposed, index)
        passed.append((squared(places), 0.3 / (1 + np.exp(np.minimum(-odds.max(axis=1) / 2, 20)))))
        progress("Finding hard backgrounds", (index + 1) / len(windows))
    return passed


def _backgrounds(
    augmenter: Augmenter, found: list[tuple[Floats, Floats]], tolerance: Tolerance
) -> _Backgrounds:
    rows = []
    for image, (windows, priorities) in enumerate(found):
        empty = augmenter.is_background(image, windows, tolerance)
        are_new = augmenter.touch_new_types(image, windows[empty])
        rows.append(
            np.column_stack((np.full(len(empty), image), windows[empty, :3], priorities[empty], are_new))
        )
    table = np.concatenate(rows, dtype=np.float32)
    return _Backgrounds(table[:, :4], table[:, 4].copy(), table[:, 5] > 0)


def _descend(
    augmenter: Augmenter,
    descent: Descent,
    course: _Course,
    backgrounds: _Backgrounds,
    steps: int,
    progress: Progress,
) -> Network:
    """Fits one network. What was misjudged last time comes up again sooner."""
    design, rng = descent.network.design, augmenter.rng
    examples, priorities = course.examples, backgrounds.priorities
    shares = (sizes(augmenter.boxes) >= course.least_px) / np.bincount(augmenter.classes)[augmenter.classes]
    example_mistakes = np.zeros(len(augmenter.classes), np.float32)
    renewal = max(16, len(priorities) // 10_000)
    for step in range(steps):
        if step % renewal == 0:
            cumulative = np.cumsum(priorities + 0.003, dtype=np.float64)
            example_cumulative = np.cumsum(shares * (1 + course.persistence * example_mistakes))
            progress(f"Fitting the {course.stage}", step / steps)
        chosen = np.searchsorted(cumulative, rng.uniform(0, cumulative[-1], course.backgrounds))
        shown = np.searchsorted(example_cumulative, rng.uniform(0, example_cumulative[-1], examples))
        batch = augmenter.batch(design, course.tolerance, shown, backgrounds.windows[chosen])
        rate = descent.top_rate * min(1.0, (step + 1) / 20, 1.4 * (1 - step / steps))
        is_new = batch.classes > augmenter.known_types
        is_new[examples:] = backgrounds.are_new[chosen]
        mistakes = descent.step(batch, rate, is_new)
        example_mistakes[shown] = 0.5 * example_mistakes[shown] + 0.5 * mistakes[:examples]
        priorities[chosen] = 0.3 * priorities[chosen] + 0.7 * mistakes[examples:]
    return descent.network.as_stored()
