"""Slides each view of a library over an image, and ranks the placements."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from config.geometry import CameraView
from models.detection import Detection
from models.edges import edge_bitmap, floor_line
from models.ehd.inputs import Bits
from models.ehd.maps import dice_map, ehd_map, window_sums
from models.images import Image
from models.library import Model
from models.paper.colour import colour_map, colour_score, histograms
from models.paper.constraints import FLOOR_LINE_FROM_M, near_floor_line, top_rows, views_for
from models.paper.settings import PaperSettings

COLOUR_CHECKS = 5  # how many of each type's EHD matches `ehd-colour` checks
_OVERLAP = 0.3  # intersection over union, above which two matches are of one object
_DEFAULTS = PaperSettings()


class _Placement(NamedTuple):
    score: float
    model: Model
    x: int
    y: int


class PaperDetector:
    def __init__(self, models: Sequence[Model]) -> None:
        self._models = tuple(models)
        self._histograms = {model: histograms(model.image) for model in self._models}

    def detect(
        self,
        image: Image,
        view: CameraView | None,
        settings: PaperSettings = _DEFAULTS,
        *,
        types: Collection[str] | None = None,
        top: int = 5,
    ) -> list[Detection]:
        """The best `top` matches, best first, in an image at the scale at which the models were cut.

        Without `view`, and for views from photographs, the whole image is searched and no distance is given.
        """
        return self.best_of_each_type(image, view, settings, types=types, top=top)[:top]

    def best_of_each_type(
        self,
        image: Image,
        view: CameraView | None,
        settings: PaperSettings,
        *,
        types: Collection[str] | None = None,
        top: int = 5,
    ) -> list[Detection]:
        """As `detect`, with up to `top` matches for each type."""
        edges = edge_bitmap(image)
        line = floor_line(edges) if view is not None and settings.use_floor_line else None
        wanted = COLOUR_CHECKS if settings.metric == "ehd-colour" else top
        by_type: dict[str, list[_Placement]] = {}
        for model in views_for(
            [model for model in self._models if types is None or model.type in types], view
        ):
            first, last = top_rows(model, view if settings.use_base_rows else None, len(image))
            height, width = model.edges.shape
            if first > last or width > image.shape[1]:
                continue
            steps = min(settings.row_step, len(image)), min(settings.column_step, image.shape[1])
            rows = slice(first, last + height)
            if settings.metric == "colour":
                scores = colour_map(image[rows], self._histograms[model], (height, width), *steps)
            else:
                scores = _edge_scores(edges[rows], model.edges, settings, *steps)
            if line is not None and (model.distance_m or 0) >= FLOOR_LINE_FROM_M:
                base_rows = np.arange(first, last + 1, steps[0]) + height - 1
                scores[~near_floor_line(line, base_rows, width)[:, :: steps[1]]] = -math.inf
            by_type.setdefault(model.type, []).extend(
                _Placement(score, model, x * steps[1], first + y * steps[0])
                for score, y, x in _best_cells(scores, settings, wanted)
            )
        found = [
            match for matches in by_type.values() for match in _ranked(matches, settings.distinct)[:wanted]
        ]
        if settings.metric == "ehd-colour":
            found = [match for match in found if self._colour_score(image, match) >= settings.threshold]
        return [
            Detection(model.type, score, _box(model, x, y), model.name, model.distance_m if view else None)
            for score, model, x, y in _ranked(found, distinct=False)
        ]

    def rematch(
        self, image: Image, detections: Sequence[Detection], settings: PaperSettings
    ) -> list[Detection]:
        """Places and scores another recogniser's detections by an edge metric, best first.

        The view of the nearest size is stretched to each box, and tried within half a box of it, at whole
        multiples of the steps.
        """
        edges, matches = edge_bitmap(image), []
        steps = min(settings.row_step, len(image)), min(settings.column_step, image.shape[1])
        for detection in detections:
            x, y, width, height = map(round, detection.box)
            width, height = max(width, 1), max(height, 1)
            left, top = max(x - width // 2, 0), max(y - height // 2, 0)
            left, top = left + -left % steps[1], top + -top % steps[0]
            region = edges[top : y + height + height // 2, left : x + width + width // 2]
            views = [model for model in self._models if model.type == detection.type]
            if not views or len(region) < height or region.shape[1] < width:
                continue
            model = min(views, key=lambda each: math.dist(each.edges.shape, (height, width)))
            stretched = cv2.resize(model.edges, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
            scores = _edge_scores(region, np.asarray(stretched, np.uint8), settings, *steps)
            for score, row, column in _best_cells(scores, settings, 1)[:1]:
                box = left + column * steps[1], top + row * steps[0], width, height
                matches.append(detection._replace(score=score, box=box, model=model.name))
        return sorted(matches, key=lambda match: -match.score)

    def _colour_score(self, image: Image, match: _Placement) -> float:
        x, y, width, height = _box(match.model, match.x, match.y)
        return colour_score(image[y : y + height, x : x + width], self._histograms[match.model])


def _edge_scores(
    edges: Bits, model: Bits, settings: PaperSettings, row_step: int, column_step: int
) -> NDArray[np.float64]:
    is_exact = settings.metric in ("chd", "correlation")
    costs = (1, 1, math.inf) if is_exact else (settings.insert, settings.delete, settings.shift)
    by_columns = settings.metric == "ehd-columns"
    if settings.score == "dice" and settings.metric != "correlation":
        return dice_map(
            edges, model, *costs, row_step=row_step, column_step=column_step, by_columns=by_columns
        )
    distances = ehd_map(
        edges, model, *costs, row_step=row_step, column_step=column_step, by_columns=by_columns
    )
    if settings.metric != "correlation":
        return np.maximum(1 - distances / model.size, 0)
    model_bits, window_bits = int(model.sum()), window_sums(edges, model.shape, row_step, column_step)
    overlaps: NDArray[np.float64] = (model_bits + window_bits - distances) / 2
    return overlaps / np.sqrt(np.maximum(model_bits * window_bits, 1))


def _best_cells(
    scores: NDArray[np.float64], settings: PaperSettings, count: int
) -> list[tuple[float, int, int]]:
    """(score, row, column), best first, and in reading order among equals."""
    passes = scores >= settings.threshold
    if settings.distinct:
        passes &= scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8))
    cells = np.flatnonzero(passes)
    values = scores.ravel()[cells]
    # Some of the distinct peaks will still overlap, so more of them are kept.
    best = np.argsort(-values, kind="stable")[: count * 4 if settings.distinct else count]
    rows, columns = np.divmod(cells[best], scores.shape[1])
    return list(zip(values[best].tolist(), rows.tolist(), columns.tolist(), strict=True))


def _ranked(matches: list[_Placement], distinct: bool) -> list[_Placement]:
    matches = sorted(matches, key=lambda match: -match.score)
    if not distinct:
        return matches
    boxes = [_box(match.model, match.x, match.y) for match in matches]
    ranks = list(range(len(matches), 0, -1))
    return [matches[index] for index in cv2.dnn.NMSBoxes(boxes, ranks, 0, _OVERLAP)]


def _box(model: Model, x: int, y: int) -> tuple[int, int, int, int]:
    return x, y, model.edges.shape[1], model.edges.shape[0]
