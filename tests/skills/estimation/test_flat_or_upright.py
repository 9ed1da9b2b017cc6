"""Flat marks are told from things by their shape, and by how they move between frames."""

import numpy as np
import pytest

from config.geometry import Pose
from drivers.sim.optics import meshes
from drivers.sim.optics.decor import Decor
from drivers.sim.optics.scene import Part
from drivers.sim.things import make_thing
from tests.skills.estimation.approach import Approach

PURPLE = (0.6, 0.15, 0.7)
RUG = ((1.3, -0.8, 2.8, 0.8), PURPLE)
AT = (1.6, 0.0)


def floor_colour(seed):
    return Decor(np.random.default_rng(seed)).floor().mesh[0, meshes.COLOUR : meshes.COLOUR + 3]


def block(colour, height_m):
    return Part(meshes.box((0.1, 0.16, height_m), colour), (*AT, height_m / 2))


@pytest.mark.parametrize(("tilt_error_deg", "wobble"), [(0, 0), (1.5, 0.01), (-1.5, 0.01)])
def test_a_rug_stays_floor_as_the_robot_nears_it_with_a_crooked_camera(tilt_error_deg, wobble):
    approach = Approach(2, [RUG], tilt_error_deg=tilt_error_deg).drive(-0.6, 0.75, wobble)
    assert approach.room_m(1.3, 0) > 0.25
    assert approach.view.shows(2.0, 0, inset_px=8)


def test_a_rug_is_floor_at_first_sight():
    assert Approach(2, [RUG]).look(Pose(0.3, 0, 0), frames=12).room_m(1.3, 0) > 0.5


def test_a_small_mark_is_a_thing_until_the_robot_has_moved_towards_it():
    mark = ((1.52, 0.02, 1.68, 0.18), PURPLE)
    assert Approach(2, [mark]).look(Pose(0.6, 0, 0), frames=5).room_m(1.55, 0.1) < 0.06
    assert Approach(2, [mark]).drive(-0.2, 0.9).look(Pose(0.9, 0, 0), frames=3).room_m(1.55, 0.1) > 0.25


def test_a_lying_bottle_has_no_upright_side_and_is_an_obstacle():
    bottle = make_thing("bottle", np.random.default_rng(1)).resting(AT, 1.9, lying=True)
    assert Approach(3, things=[bottle]).drive(-0.4, 0.95).room_m(*AT) < 0.08


def test_a_plank_whose_ends_do_not_show_is_an_obstacle():
    plank = Part(meshes.box((0.2, 5.0, 0.06), PURPLE), (1.7, 0, 0.03))
    assert Approach(2, things=[plank]).drive(-0.4, 0.95).room_m(*AT) < 0.15


@pytest.mark.parametrize("seed", [2, 7])
def test_a_thin_leg_of_nearly_the_floors_colour_is_an_obstacle(seed):
    blue, green, red = floor_colour(seed)
    leg = Part(meshes.box((0.025, 0.025, 0.4), (1.15 * red, green, 0.85 * blue)), (*AT, 0.2))
    assert Approach(seed, things=[leg]).drive(-0.4, 0.95).room_m(*AT) < 0.08


def test_a_cabinet_is_mapped_at_the_foot_of_its_dark_plinth():
    parts = [
        Part(meshes.box((0.4, 3.0, 0.08), (0.05, 0.05, 0.05)), (1.8, 0, 0.04)),
        Part(meshes.box((0.4, 3.0, 0.6), (0.8, 0.6, 0.4)), (1.8, 0, 0.38)),
    ]
    assert Approach(2, things=parts).look(Pose(0.5, 0, 0), frames=3).room_m(*AT) < 0.05


@pytest.mark.parametrize("kind", ["stapler", "tape", "pepsican"])
def test_a_low_thing_on_a_rug_is_an_obstacle_and_the_rug_is_none(kind):
    thing = make_thing(kind, np.random.default_rng(1)).resting(AT, 1.0, lying=True)
    approach = Approach(2, [((1.1, -0.8, 2.8, 0.8), PURPLE)], [thing]).drive(-0.6, 0.9)
    assert approach.room_m(*AT) < 0.06 < approach.room_m(1.1, 0) - 0.15


@pytest.mark.parametrize("seed", range(4))
def test_a_book_is_never_taken_for_a_mark(seed):
    approach = Approach(seed, things=[block(PURPLE, 0.03)], tilt_error_deg=seed - 1.5).drive(-0.6, 0.95, 0.01)
    assert approach.room_m(*AT) < 0.15


def test_a_thing_beside_a_mark_of_its_own_colour_is_an_obstacle():
    colour = (0.75, 0.65, 0.4)
    approach = Approach(30, [((1.2, -1, 1.4, 1), colour)], [block(colour, 0.04)]).drive(-0.6, 0.8)
    assert approach.room_m(*AT) < 0.06 < approach.room_m(1.2, 0) - 0.15


def test_a_low_thing_of_the_floors_colour_is_an_obstacle():
    blue, green, red = floor_colour(7)
    assert Approach(7, things=[block((red, green, blue), 0.06)]).drive(-0.6, 0.95).room_m(*AT) < 0.1


def test_a_robot_that_found_no_way_may_near_a_low_thing_for_a_closer_look_but_not_reach_it():
    approach = Approach(2, things=[block(PURPLE, 0.06)]).look(Pose(0.3, 0, 0), frames=3)
    approach.mapper.suspend()
    assert approach.look(Pose(0.3, 0, 0), frames=3).room_m(*AT) > 0.5
    assert approach.look(Pose(0.95, 0, 0)).room_m(*AT) < 0.06


@pytest.mark.parametrize("light", [0.6, 1.5])
def test_the_corner_of_a_shadow_or_a_sunlit_patch_is_floor_at_first_sight(light):
    patch = (1.5, 0, 2.5, 1), tuple(light * floor_colour(7)[::-1])
    assert Approach(7, [patch]).look(Pose(0.95, -0.55, 0.785), frames=5).room_m(1.52, 0.02) > 0.25
