"""The scans that a map is made of, and where each was taken."""

from collections.abc import Iterable

import numpy as np

from config.geometry import Pose
from drivers.base import Scan
from skills.estimation.mapping.local_map import LocalMap, View
from skills.estimation.mapping.pose_graph import PoseGraph
from skills.estimation.mapping.surface import Surface
from skills.estimation.mapping.surfels import placed


class Keyframes:
    def __init__(self) -> None:
        self.scans: list[Scan] = []  # each is fired from a pose in the robot's frame
        self.views: list[View] = []
        self.graph = PoseGraph()

    def __len__(self) -> int:
        return len(self.views)

    def add(self, scan: Scan, view: View, pose: Pose) -> None:
        self.scans.append(scan)
        self.views.append(view)
        self.graph.add(pose)

    def local_map(self, anchor: int, indices: Iterable[int]) -> LocalMap:
        """It is in the frame of the keyframe `anchor`. Indices of no keyframe are skipped."""
        return LocalMap(self._seen_from(anchor, indices))

    def surface(self, anchor: int, indices: Iterable[int]) -> Surface:
        """As `local_map`, for aligning alone."""
        return Surface(np.vstack([view.surfels for view in self._seen_from(anchor, indices)]))

    def _seen_from(self, anchor: int, indices: Iterable[int]) -> list[View]:
        frame, views = self.graph[anchor], []
        for index in indices:
            if 0 <= index < len(self):
                (surfels, sensor), pose = self.views[index], frame.step_to(self.graph[index])
                views.append(View(placed(surfels, pose), pose.to_world(*sensor)))
        return views
