import math
from functools import reduce
from itertools import pairwise, permutations
from operator import or_
from random import Random

import numpy as np
import pytest

from robot_app.planner.places import Places
from robot_app.planner.roadmap import build_roadmap
from robot_app.planner.scope import Scope
from robot_app.planner.sightlines import Sightlines
from robot_app.planner.tour import LOOK, PICK_UP, PUT_DOWN, Errand, Tour
from skills.estimation.floor_search import FloorSearch
from skills.world.world import World
from tests.drivers.sim.rooms import partition, room
from tests.skills.slices import finish


@pytest.fixture
def office():
    """Two rooms, joined by a door at (5, 2)."""
    robot = World(room(partition(0.9)))
    roadmap = finish(build_roadmap(robot.plan.from_home))
    places, sightlines = Places(roadmap, roadmap.spots), Sightlines(robot.coverage, roadmap.spots, Scope())
    finish(places.measure())
    finish(sightlines.trace())
    places.start_from(robot.pose)
    return robot, places, sightlines


def test_distances_go_through_the_door_and_not_the_wall(office):
    _, places, _ = office
    west, east = places.near((4.4, 0.6)), places.near((5.7, 0.6))
    by_door_m = math.dist(places.point(west), (5, 2)) + math.dist((5, 2), places.point(east))
    assert by_door_m * 0.9 < places.legs_m[west, east] < by_door_m * 1.3


def test_all_reachable_floor_shows_from_some_viewpoint(office):
    robot, _, sightlines = office
    assert sightlines.unseen().bit_count() == np.count_nonzero(robot.coverage.owed)


def test_floor_that_failed_to_show_from_afar_is_then_looked_at_from_close_by(office):
    robot, places, sightlines = office
    FloorSearch(robot.plan.solid, robot.coverage).write_off((1.0, 2.0), looked=True)
    far_cells = np.flatnonzero(np.isfinite(robot.coverage.within_m))
    sightlines.heed_close_looks()
    assert len(far_cells)
    assert (robot.coverage.owed.take(far_cells) == 1).all()
    for cell, centre in zip(far_cells, robot.coverage.centres(far_cells), strict=True):
        viewpoints = sightlines.viewpoints_of(sightlines._bit_of_cell[cell])
        assert max(math.dist(places.point(each), centre) for each in viewpoints) < 1.51


@pytest.mark.parametrize("seed", range(4))
def test_whatever_changes_a_tour_shows_all_floor_and_carries_one_item_at_a_time(office, seed):
    _, places, sightlines = office
    random, count = Random(seed), len(sightlines.shows) - 1
    tour, errands, unseen = Tour(places.legs_m, sightlines, 1), {}, sightlines.unseen()
    for number in range(25):
        errands = {item: errand for item, errand in errands.items() if errand.start and random.random() < 0.8}
        errands[f"item-{number}"] = Errand(random.randint(1, count), random.randint(1, count))
        if random.random() < 0.4:
            load = random.choice(list(errands))
            errands[load] = errands[load]._replace(start=None)
        unseen &= ~random.getrandbits(40 * number)
        tour.update(errands, unseen)
        for _ in range(8):
            tour.improve()
        shown = reduce(or_, [sightlines.shows[stop.place] for stop in tour.stops if stop.job != PICK_UP])
        assert not unseen & ~shown
        jobs = [stop for stop in tour.stops if stop.job != LOOK]
        order = list(dict.fromkeys(stop.item for stop in jobs))
        assert sorted(order) == sorted(errands)
        assert all(errands[item].start for item in order[1:])
        assert jobs == [
            (place, job, item)
            for item in order
            for place, job in zip(errands[item], (PICK_UP, PUT_DOWN), strict=True)
            if place
        ]


def test_with_the_floor_searched_it_finds_the_shortest_order_of_errands(office):
    _, places, sightlines = office
    random, count = Random(1), len(sightlines.shows) - 1
    errands = {name: Errand(random.randint(1, count), random.randint(1, count)) for name in "abcde"}

    def length_m(stops):
        return sum(places.legs_m[leg] for leg in pairwise([0, *stops, 1]))

    tour = Tour(places.legs_m, sightlines, 1)
    tour.update(errands, 0)
    for _ in range(200):
        tour.improve()
    lengths_m = [length_m([*sum(order, ())]) for order in permutations(errands.values())]
    assert length_m(stop.place for stop in tour.stops) == pytest.approx(min(lengths_m), abs=0.02)
