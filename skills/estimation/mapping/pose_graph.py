"""Poses joined by measured steps, and the poses that agree best with them all."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.linalg import splu

from config.geometry import Pose
from config.kernels import Floats, Matrices

_ROUNDS, _SETTLED_M = 8, 0.002
_OUTLIER = 30.0  # the squared error, in standard deviations, at which a doubtful link counts half


class Link(NamedTuple):
    start: int
    end: int
    step: Pose  # the end, as measured from the start
    information: Floats  # in the end's frame
    is_sure: bool = False  # the others give way if the rest of the graph contradicts them


def steps_between(starts: Floats, ends: Floats) -> Floats:
    """`Pose.step_to`, for rows of poses."""
    (east, north, turn), cos, sin = (ends - starts).T, np.cos(starts.T[2]), np.sin(starts.T[2])
    return np.column_stack(
        [cos * east + sin * north, cos * north - sin * east, (turn + np.pi) % (2 * np.pi) - np.pi]
    )


class PoseGraph:
    def __init__(self) -> None:
        self._poses = np.empty((256, 3))
        self._links_before = [0]  # for each pose, how many links there were when it came
        self.links: list[Link] = []

    def __len__(self) -> int:
        return len(self._links_before) - 1

    def __getitem__(self, index: int) -> Pose:
        return Pose(*self.poses[index].tolist())

    @property
    def poses(self) -> Floats:
        return self._poses[: len(self)]

    def add(self, pose: Pose) -> None:
        if len(self) == len(self._poses):
            self._poses = np.vstack([self._poses, self._poses])
        self._poses[len(self)] = pose
        self._links_before.append(len(self.links))

    def relax(self, first: int = 1) -> None:
        """Moves the poses from `first` on, by Gauss-Newton steps. The earlier ones stay."""
        if first >= len(self):
            return
        links = self.links[self._links_before[first + 1] :]
        starts, ends, steps, information, is_sure = map(np.array, zip(*links, strict=True))
        unknowns = 3 * (np.repeat(np.column_stack([starts, ends]), 3, axis=1) - first) + [0, 1, 2] * 2
        rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
        is_free, size = (rows >= 0) & (columns >= 0), 3 * (len(self) - first)
        for attempt in range(_ROUNDS):
            errors, jacobians = _linearise(self.poses[starts], self.poses[ends], steps)
            strain = (errors[:, None, :] @ information @ errors[:, :, None]).ravel()
            # A new link is given one step in which to pull the graph round, before it is judged.
            weights = np.where(
                is_sure | (attempt == 0) & (ends == len(self) - 1), 1.0, 1 / (1 + strain / _OUTLIER)
            )
            weighted = jacobians.transpose(0, 2, 1) @ (information * weights[:, None, None])
            hessian = coo_array(
                ((weighted @ jacobians)[is_free], (rows[is_free], columns[is_free])), (size, size)
            )
            gradient = np.bincount(
                unknowns[unknowns >= 0], (weighted @ errors[:, :, None])[unknowns >= 0, 0], size
            )
            solver = splu(
                hessian.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
            )
            change = solver.solve(gradient).reshape(-1, 3)
            self.poses[first:] -= change
            if np.abs(change).max() < _SETTLED_M:
                break


def _linearise(starts: Floats, ends: Floats, steps: Floats) -> tuple[Floats, Matrices]:
    """Each link's error, and its derivatives by the start's pose and then the end's."""
    errors = steps_between(steps, steps_between(starts, ends))
    cos, sin = np.cos(starts[:, 2] + steps[:, 2]), np.sin(starts[:, 2] + steps[:, 2])
    east, north, _ = (ends - starts).T
    zero, one = np.zeros_like(cos), np.ones_like(cos)
    jacobians = [
        [-cos, -sin, cos * north - sin * east, cos, sin, zero],
        [sin, -cos, -sin * north - cos * east, -sin, cos, zero],
        [zero, zero, -one, zero, zero, one],
    ]
    return errors, np.ascontiguousarray(np.array(jacobians).transpose(2, 0, 1))
