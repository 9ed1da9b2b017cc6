"""What the robot does when its map, its margins or its own marks leave it no way."""

import pytest

from config.floor_map import outline
from config.geometry import Pose
from skills.estimation.margin import EASED_S
from skills.grids.cells import CELL_M, cell_at
from skills.grids.field import distance_at
from skills.world.litter import CONFIRMING_HITS, Item
from skills.world.obstacles import MOST, SEEN, TALL
from skills.world.position import Position
from tests.drivers.sim.rooms import room
from tests.skills.bench import Bench

DESK = outline((4, 3, 5.5, 3.8))
STAIRS = ((5.7, 2.6), (7, 2.6), (7, 4), (5.7, 4))


def test_an_opening_takes_away_furniture_alone_and_closes_behind_the_robot():
    bench = Bench(room(DESK, forbidden_areas=(STAIRS,)))
    plan, obstacles, opening = bench.world.plan, bench.world.obstacles, bench.estimation.opening
    mapped = plan.solid[0].copy(), plan.off_limits[0].copy()
    opening.hold((5.45, 3.7), 0.0)
    assert distance_at(plan.solid, 5.3, 3.8) > 0.15 < obstacles.room_m(5.3, 3.8)
    assert max(obstacles.room_m(*spot) for spot in ((5.45, 4), (5.7, 3.7), (4.5, 3))) < 0.03
    opening.close_behind((5.45, 3.0), 10.0)
    assert obstacles.room_m(5.3, 3.8) > 0.15
    opening.close_behind((5.45, 2.0), 10.0)
    assert obstacles.room_m(5.3, 3.8) < 0.03
    assert (plan.solid[0] == mapped[0]).all()
    assert (plan.off_limits[0] == mapped[1]).all()


def test_a_robot_under_a_mapped_desk_is_let_out():
    bench = Bench(room(outline((3, 1.2, 4.6, 2.8))))
    bench.stand_at(3.8, 2, 0)
    bench.run("forget-obstacles")
    assert bench.world.obstacles.room_m(4.6, 2) > 0.5


def test_the_forbidden_margin_follows_the_error_but_never_grows_over_the_robot():
    bench = Bench(room(forbidden_areas=(STAIRS,)))

    def widening_m(x, error_m, now_s=0.0):
        bench.estimation.margin.follow(Position(Pose(x, 3, 0), Pose(x, 3, 0), error_m, lost=False), now_s)
        return bench.estimation.margin.widening_m

    assert widening_m(5.2, 0.2) + bench.world.body.swing_m < 0.5
    assert widening_m(2, 0.2) > 0.4
    assert widening_m(5.2, 0.2) > 0.4
    bench.estimation.margin.ease(0.0)
    assert widening_m(2, 0.2) < 0.3 < widening_m(2, 0.2, EASED_S)
    assert widening_m(2, 0.01) == 0


@pytest.mark.parametrize(
    ("y", "is_tall", "retrace", "stays"),
    [(2, False, True, False), (2, True, True, True), (2.4, False, True, True), (2, False, False, True)],
)
def test_only_what_lies_low_on_driven_floor_is_retraced(y, is_tall, retrace, stays):
    bench = Bench()
    world = bench.world
    for x in (1.0, 1.3, 1.6):
        bench.estimation.mapper.stand_on(world.body.outline, Pose(x, 2, 0))
    cell = cell_at(world.obstacles.field, CELL_M, 1.6, y)
    world.obstacles.layers[[SEEN, TALL], *cell] = MOST, is_tall
    world.litter.items["item-1"] = Item("item-1", (1.3, 2.1), 0.0, {"paper": 3.0}, CONFIRMING_HITS)
    bench.run("forget-obstacles", retrace=retrace)
    assert (world.obstacles.layers[SEEN, *cell] > 0) == stays
    assert bool(world.litter.items) != retrace
