"""Coloured point clouds. They are the one kind of geometry that both Foxglove and Rerun draw unaided."""

from collections.abc import Iterable, Sequence

import numpy as np
from foxglove_schemas_protobuf.PackedElementField_pb2 import PackedElementField
from foxglove_schemas_protobuf.PointCloud_pb2 import PointCloud
from numpy.typing import ArrayLike, NDArray

from config.floor_map import Segment
from config.occupancy import as_array

Colour = tuple[int, int, int]  # red, green, blue
SPACING_M = 0.05

_POINT = np.dtype([("floor", "<f4", 2), ("z", "<f4"), ("colour", "u1", 4)])
_FIELDS = [
    *(
        PackedElementField(name=name, offset=4 * place, type=PackedElementField.FLOAT32)
        for place, name in enumerate("xyz")
    ),
    *(
        PackedElementField(name=name, offset=12 + place, type=PackedElementField.UINT8)
        for place, name in enumerate(("red", "green", "blue", "alpha"))
    ),
]
_BLANK = PointCloud(frame_id="map", point_stride=_POINT.itemsize, fields=_FIELDS)
_BLANK.pose.orientation.w = 1


def cloud(layers: Iterable[tuple[ArrayLike, Colour]]) -> PointCloud:
    """Each layer is some points of the map's floor, and their colour."""
    packed = []
    for spots, colour in layers:
        floor = np.asarray(spots).reshape(-1, 2)
        points = np.zeros(len(floor), _POINT)
        points["floor"], points["colour"] = floor, (*colour, 255)
        packed.append(points.tobytes())
    message = PointCloud(data=b"".join(packed))
    message.MergeFrom(_BLANK)
    return message


def dotted(segments: Sequence[Segment]) -> NDArray[np.float64]:
    starts, ends = np.hsplit(as_array(segments, 4), 2)
    counts = np.ceil(np.hypot(*(ends - starts).T) / SPACING_M).astype(int) + 1
    owners = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) / np.maximum(counts - 1, 1)[owners]
    return np.asarray(starts[owners] + shares[:, None] * (ends - starts)[owners])


def thinned(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """One for each cell, since a scanned floor has half a million."""
    cells = np.rint(points / SPACING_M).view(complex)
    return points[np.unique(cells, return_index=True)[1]]
