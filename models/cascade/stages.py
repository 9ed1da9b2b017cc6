"""The cascade from pixels to judged boxes: propose, screen, verify, and inspect what is near."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from config.geometry import CameraView
from models.cascade.network import BACKGROUND, CENTRE, INSPECTED_PX, LOG_SIDES, Network, located, log_odds
from models.cascade.overlap import distinct
from models.cascade.patches import Pyramids, standardise, upright
from models.cascade.proposals import Bits, propose
from models.cascade.ranging import floor_sheets
from models.cascade.sheets import whole_sheets
from models.cascade.windows import Floats, sizes, squared

_PATCHES_AT_ONCE = 64  # more would fall out of the processor's cache


class Effort(NamedTuple):
    """Limits the windows that each stage passes on, by their number and by EHD score or log odds."""

    proposed: int
    screened: int
    verified: int
    least_score: float
    least_odds: float
    is_thorough: bool  # with one more look by the verifier, the screen's second opinion, and caution


ON_THE_FLOOR = Effort(44, 10, 8, 0.57, -2.5, is_thorough=False)
ANYWHERE = Effort(1200, 80, 20, 0.35, -6.0, is_thorough=True)
_USUAL_SHARE = 0.03
_INSPECTED_FROM_ODDS = -4.5  # it may overrule a verifier that is fairly sure of background
_SCREEN_SAY_IN_BOX = np.float32(0.15)  # it is too coarse to have the equal say that it has in the odds
_LEGIBLE_PX = 8.0
_SIGNS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)], np.float32)


class Judged(NamedTuple):
    places: Floats  # rows of (centre x, centre y, width, height, foot x, foot y)
    odds: Floats  # [place, type]: log odds against background

    def best(self, least_odds: float, limit: int, *, nested: bool = False) -> "Judged":
        """Returns the likeliest places, best first, without repeats. `nested` boxes count as repeats."""
        rows = distinct(self.places, self.odds.max(axis=1), least_odds, limit, nested)
        return Judged(self.places.take(rows, axis=0), self.odds.take(rows, axis=0))


@dataclass(frozen=True, eq=False)
class Search:
    """Says where to look, and for what outline."""

    outline: Bits
    smallest_share: float  # the smallest object's size over the image's longer side
    sizes_m: Floats | None  # [type, (least, most)] for a box's longer side; None without calibration

    @cached_property
    def _size_range_m(self) -> tuple[float, float]:
        assert self.sizes_m is not None
        return float(self.sizes_m.min()), float(self.sizes_m.max())

    def effort(self, view: CameraView | None) -> Effort:
        if view is not None and self.sizes_m is not None:
            return ON_THE_FLOOR
        # A search for smaller objects has more places to look.
        return ANYWHERE._replace(
            proposed=round(ANYWHERE.proposed * max(1, _USUAL_SHARE / self.smallest_share))
        )

    def windows(self, pyramids: Pyramids, image: int, view: CameraView | None, limit: int) -> Floats:
        if view is not None and self.sizes_m is not None:
            sheets = floor_sheets(view, *self._size_range_m)
        else:
            height, width = pyramids.level(image, 0).shape[:2]
            sheets = whole_sheets(width, height, self.smallest_share * max(width, height))
        return propose(pyramids, image, sheets, self.outline, limit, self.effort(view).least_score)


@dataclass(frozen=True, eq=False)
class Cascade:
    search: Search
    screen: Network
    verifier: Network
    caution: float = 0.0  # taken off the log odds when a whole image is searched
    inspector: Network | None = None  # it has the last word on large windows of calibrated frames

    def find(self, pyramids: Pyramids, view: CameraView | None) -> Judged:
        """Returns the distinct objects in the first image."""
        effort = self.search.effort(view)
        windows = self.search.windows(pyramids, 0, view, effort.proposed)
        found = judge(self.screen, pyramids, windows).best(effort.least_odds, effort.screened)
        if not len(found.places):
            return found
        found = judge(self.verifier, pyramids, squared(found.places))
        if effort.is_thorough:
            found = self._look_thoroughly(pyramids, found.best(effort.least_odds, effort.verified))
            return self._marked_down(found.best(effort.least_odds, effort.verified, nested=True))
        return self._look_again(pyramids, found, effort).best(effort.least_odds, effort.verified, nested=True)

    def _marked_down(self, found: Judged) -> Judged:
        """Specks are marked down further: at half the size, an image has four times as many of them."""
        specks = 2 * np.log(np.maximum(_LEGIBLE_PX / sizes(found.places), 1))
        return Judged(found.places, found.odds - (self.caution + specks)[:, None])

    def _look_again(self, pyramids: Pyramids, found: Judged, effort: Effort) -> Judged:
        found = found.best(_INSPECTED_FROM_ODDS if self.inspector else effort.least_odds, effort.verified)
        if not len(found.places):
            return found
        windows = squared(found.places)
        is_large = (windows[:, 2] >= INSPECTED_PX) & bool(self.inspector)
        is_small = ~is_large & (found.odds.max(axis=1) >= effort.least_odds)
        for network, rows in ((self.inspector, is_large), (self.verifier, is_small)):
            if network and rows.any():
                found.places[rows], found.odds[rows] = _judge_both_ways(network, pyramids, windows[rows])
        return found

    def _look_thoroughly(self, pyramids: Pyramids, found: Judged) -> Judged:
        """Networks fitted to few pictures err in different ways, so two are better than the better one."""
        if not len(found.places):
            return found
        windows = squared(_judge_both_ways(self.verifier, pyramids, squared(found.places)).places)
        verdict, opinion = (
            self._judge_every_way(each, pyramids, windows) for each in (self.verifier, self.screen)
        )
        places = verdict.places + _SCREEN_SAY_IN_BOX * (opinion.places - verdict.places)
        return Judged(places, (verdict.odds + opinion.odds) / 2)

    def _judge_every_way(self, network: Network, pyramids: Pyramids, windows: Floats) -> Judged:
        """A library from photographs has learnt its examples at every angle, so it looks sideways too."""
        verdict = _judge_both_ways(network, pyramids, windows)
        if self.search.sizes_m is not None:
            return verdict
        sideways = _judge_sideways(network, pyramids, windows)
        return Judged((verdict.places + sideways.places) / 2, (verdict.odds + sideways.odds) / 2)


def judge(network: Network, pyramids: Pyramids, windows: Floats, image: int = 0) -> Judged:
    outputs = _outputs(network, pyramids, upright(windows, network.design.context, image))
    return Judged(located(outputs, windows), log_odds(outputs))


def _judge_both_ways(network: Network, pyramids: Pyramids, windows: Floats) -> Judged:
    """Averages the verdicts on each window and its mirror image, which cancels any sideways bias."""
    count = len(windows)
    placements = upright(np.concatenate((windows, windows)), network.design.context)
    placements[count:, 3] *= -1
    outputs = _outputs(network, pyramids, placements)
    outputs[count:, 0:BACKGROUND:4] *= -1  # the centre's x and the foot's
    outputs = (outputs[:count] + outputs[count:]) / 2
    return Judged(located(outputs, windows), log_odds(outputs))


def _judge_sideways(network: Network, pyramids: Pyramids, windows: Floats) -> Judged:
    """Averages the verdicts on each window's quarter turns and their mirror images. It finds no feet."""
    signs = np.repeat(_SIGNS, len(windows), axis=0)
    placements = upright(np.tile(windows, (len(_SIGNS), 1)), network.design.context)
    placements[:, 4:6] = placements[:, 3:4] * signs
    placements[:, 3] = placements[:, 6] = 0
    outputs = _outputs(network, pyramids, placements)
    outputs[:, CENTRE] = (outputs[:, CENTRE] * signs)[:, ::-1]
    outputs[:, LOG_SIDES] = outputs[:, LOG_SIDES][:, ::-1]
    outputs = outputs.reshape(len(_SIGNS), len(windows), -1).mean(axis=0)
    return Judged(located(outputs, windows), log_odds(outputs))


def _outputs(network: Network, pyramids: Pyramids, placements: Floats) -> Floats:
    parts = [
        network.judge(
            standardise(pyramids.cut(placements[start : start + _PATCHES_AT_ONCE], network.design.side))
        )
        for start in range(0, max(len(placements), 1), _PATCHES_AT_ONCE)
    ]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
