"""Where a robot's sensors are mounted, from its static transforms."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from drivers.ros2.messages import Message

Matrix = NDArray[np.float64]  # 4x4, from a frame's coordinates to those of another
_FLOOR_FRAME = "base_footprint"


class TransformTree:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Matrix]] = {}

    def add(self, transforms: Iterable[Message]) -> None:
        """Like tf2, it ignores a transform that is not made of numbers."""
        for each in transforms:
            shift, turn = each.transform.translation, each.transform.rotation
            values = np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w])
            if (np.abs(values) < 1e6).all() and np.linalg.norm(values[3:]) > 0.5:
                matrix = np.eye(4)
                matrix[:3, 3], matrix[:3, :3] = values[:3], Rotation.from_quat(values[3:]).as_matrix()
                self._parents[each.child_frame_id.lstrip("/")] = each.header.frame_id.lstrip("/"), matrix

    def find(self, frame: str, seen_from: str) -> Matrix | None:
        """Return None unless transforms join the two."""
        (root, to_frame), (other_root, to_viewer) = self._from_root(frame), self._from_root(seen_from)
        return np.linalg.inv(to_viewer) @ to_frame if root == other_root else None

    def mounting(self, frame: str, base_frame: str) -> Matrix | None:
        """As `find`, with heights from the floor: `base_link` is often at the axle, or above it."""
        matrix = self.find(frame, base_frame)
        folder, slash, name = base_frame.rpartition("/")
        if matrix is None and name == _FLOOR_FRAME:  # by convention, the one is straight above the other
            return self.find(frame, f"{folder}{slash}base_link")
        floor = self.find(folder + slash + _FLOOR_FRAME, base_frame)
        if matrix is not None and floor is not None:
            matrix[2, 3] -= floor[2, 3]
        return matrix

    def _from_root(self, frame: str) -> tuple[str, Matrix]:
        frame, matrix = frame.lstrip("/"), np.eye(4)
        for _ in self._parents:  # no chain is longer, unless it is a circle
            if frame not in self._parents:
                break
            frame, step = self._parents[frame]
            matrix = step @ matrix
        return frame, matrix
