"""Travel costs over the floor, by Dijkstra's algorithm in slices of bounded work."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from config.geometry import Point
from config.kernels import Floats, Grid, Ints, inlined, typed_kernel
from skills.grids.cells import CELL_M, Field, cell_at, cells_at, centre_of, slices, window_round
from skills.grids.heap import new_heap, pop, push

STRIDE = 2  # nodes of the distance field to one of these
NODE_M = STRIDE * CELL_M
CROWDED_M = 0.35  # with less to spare than this, the robot must slow down
NODES_PER_SLICE = 16_000


@inlined
def crowding(spare_m: float) -> float:
    """What a metre costs, in metres, with this much more room than the robot needs."""
    return 1 + 30 * max(0.0, CROWDED_M - spare_m) ** 2


@typed_kernel
def _spread(
    free: Grid, costs: Grid, towards: Ints, heap: Floats, robot: int, passable_m: float, slack_m: float
) -> bool:
    """Settle one slice. True when done: everywhere, or `slack_m` beyond the robot's node."""
    rows, columns = costs.shape
    robot_row, robot_column = divmod(robot, columns)
    for _ in range(NODES_PER_SLICE):
        if heap[0, 0] == 0:
            return True
        cost, node = pop(heap)
        row, column = divmod(node, columns)
        if cost > costs[row, column]:
            continue
        if cost > costs[robot_row, robot_column] + slack_m:
            return True
        for next_row in range(max(row - 1, 0), min(row + 2, rows)):
            for next_column in range(max(column - 1, 0), min(column + 2, columns)):
                if costs[next_row, next_column] <= cost:
                    continue
                spare_m = free[next_row * STRIDE, next_column * STRIDE] - passable_m
                # Wherever the robot stands, it must be able to leave.
                beside_robot = abs(next_row - robot_row) <= 2 and abs(next_column - robot_column) <= 2
                if spare_m < 0 and not beside_robot:
                    continue
                step_m = NODE_M if next_row == row or next_column == column else NODE_M * math.sqrt(2)
                total = np.float32(cost + step_m * crowding(spare_m))
                if total < costs[next_row, next_column]:
                    costs[next_row, next_column] = total
                    towards[next_row * columns + next_column] = node
                    push(heap, float(total), next_row * columns + next_column)
    return False


class CostField:
    """For each node, the metres to the cheapest seed (infinite if none), and the next node on the way."""

    def __init__(self, field: Field, seeds: ArrayLike, robot: Point, passable_m: float) -> None:
        """Seeds are x, y and a cost to start from. Ways keep `passable_m` from every obstacle."""
        self.field, self.passable_m = field, passable_m
        rows = np.reshape(seeds, (-1, 3)).tolist()
        self.costs: Grid = np.full(field[0][::STRIDE, ::STRIDE].shape, np.inf, np.float32)
        self._nodes: Field = (self.costs, field[1], field[2])
        self.towards = np.full(self.costs.size, -1, np.int64)
        self._heap = new_heap(2 * self.costs.size + len(rows))
        self._robot = self._node(*robot)
        for x, y, cost_m in rows:
            node = self._node(x, y)
            self.costs.flat[node] = min(cost_m, self.costs.flat[node])
            push(self._heap, float(self.costs.flat[node]), node)

    @classmethod
    def outward(cls, field: Field, spot: Point, passable_m: float) -> "CostField":
        """The costs from where the robot stands, which are yet to be spread."""
        return cls(field, [(*spot, 0.0)], spot, passable_m)

    def spread(self, slack_m: float = math.inf) -> Iterator[None]:
        """Does the work, pausing after each slice but the last."""
        while not _spread(
            self.field[0], self.costs, self.towards, self._heap, self._robot, self.passable_m, slack_m
        ):
            yield

    def at(self, x: float, y: float) -> float:
        return float(self.costs.flat[self._node(x, y)])

    def at_each(self, spots: Floats) -> Grid:
        return self.costs[cells_at(self._nodes, NODE_M, spots)]

    def near(self, x: float, y: float, radius_m: float = 0.6) -> float:
        """The least cost of getting beside a spot on which the robot may not fit."""
        return float(
            self.costs[slices(window_round(self._nodes, NODE_M, x, y, radius_m))].min(initial=np.inf)
        )

    def way_from(self, x: float, y: float) -> list[Point]:
        """The cheapest way from a spot to a seed."""
        node, way = self._node(x, y), []
        while node >= 0:
            way.append(centre_of(self._nodes, NODE_M, *divmod(node, self.costs.shape[1])))
            node = int(self.towards[node])
        return way

    def _node(self, x: float, y: float) -> int:
        row, column = cell_at(self._nodes, NODE_M, x, y)
        return int(row * self.costs.shape[1] + column)


def costs_from(field: Field, spot: Point, passable_m: float) -> CostField:
    """This does all the work at once, so use it only before the robot moves."""
    costs = CostField.outward(field, spot, passable_m)
    for _ in costs.spread():
        pass
    return costs
