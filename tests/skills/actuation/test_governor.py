"""The governor over a `World` alone. CI requires these tests to take every one of its branches."""

import math

import numpy as np
import pytest

from config.geometry import Pose
from drivers.base import Observation, RangeReading, Scan
from drivers.state import RobotState
from skills.actuation.governor import (
    COMPANY_S,
    CREEP_M_S,
    JOLT_HOLD_S,
    LOST_TURN_RAD_S,
    ROAMING_M_S,
    WARY_M_S,
    WARY_S,
    Command,
    Governor,
    Wish,
)
from skills.grids.cells import CELL_M, window_round
from skills.grids.field import discs, stamp
from skills.world.obstacles import NEVER_S
from skills.world.position import Position
from skills.world.world import World
from tests.drivers.sim.rooms import room

NOW_S = 100.0
STAIRS = ((5, 0.5), (7, 0.5), (7, 3.5), (5, 3.5))


class Scene:
    """A sound robot in the 8 by 4 m room, all of whose floor it has seen."""

    def __init__(self, at=(2, 2, 0), mission=None, heard=range(16), error_m=0.0, lost=False, **state):
        self.world = world = World(mission or room())
        mounts = tuple(Pose(x, y, math.radians(heading)) for x, y, heading in world.settings.sonar_ring)
        state = RobotState(**{"connected": True, "sonar_mounts": mounts, **state})
        world.observation = Observation(NOW_S, state, world.settings.motion)
        world.position = Position(Pose(*at), Pose(*at), error_m, lost)
        world.obstacles.inspected_s[:] = 0
        self.governor = Governor(world)
        self.cycle(0.0, heard)

    def cycle(self, seconds=0.1, heard=range(16), echoes=None, **state):
        observation = self.world.observation
        now_s, mounts = observation.time_s + seconds, observation.state.sonar_mounts
        vars(observation.state).update({"status_time_s": now_s, **state})
        ranges = tuple(RangeReading(each, mounts[each], (echoes or {}).get(each)) for each in heard)
        self.observe(time_s=now_s, ranges=ranges).governor.listen()
        return self

    def observe(self, **fields):
        self.world.observation = self.world.observation._replace(**fields)
        return self

    def unseen(self):
        self.world.obstacles.inspected_s[:] = NEVER_S
        return self

    def allows(self, speed_m_s=0.5, turn_rad_s=0.0, **wish):
        return self.governor.govern(Wish(speed_m_s, turn_rad_s, **wish))


def test_open_floor_allows_what_is_asked():
    assert Scene().allows(0.4, 0.3) == Command(0.4, 0.3)


def test_standing_still_needs_no_reason():
    assert Scene(connected=False).allows(0.0) == Command()


@pytest.mark.parametrize(
    ("wish", "allowed"), [((2.0, 1.0), (0.5, 0.25)), ((0.4, math.pi), (0.2, math.pi / 2))]
)
def test_too_fast_is_slowed_along_the_same_arc(wish, allowed):
    assert Scene().allows(*wish)[:2] == pytest.approx(allowed)


@pytest.mark.parametrize(
    ("conditions", "reason"),
    [
        ({"connected": False}, "link-silent"),
        ({"emergency_button": True}, "emergency-stop"),
        ({"stalled": True}, "stall"),
        ({"front_bumped": True}, "bump"),
        ({"heard": ()}, "sonar-silent"),
        ({"heard": range(8, 16)}, "sonar-unheard"),
        ({"lost": True}, "lost"),
    ],
)
def test_each_hazard_stops_the_robot(conditions, reason):
    assert Scene(**conditions).allows() == Command(held_by=reason)


def test_a_silence_stops_the_robot_within_half_a_second():
    assert Scene().cycle(0.4, heard=()).allows() == Command(held_by="sonar-silent")
    assert Scene().cycle(0.4, status_time_s=NOW_S).allows() == Command(held_by="link-silent")


@pytest.mark.parametrize("wish", [(math.nan, 0), (math.inf, 0), (0, math.nan)])
def test_a_speed_that_is_no_number_stops_the_robot(wish):
    assert Scene().allows(*wish) == Command(held_by="not-a-number")


@pytest.mark.parametrize(("bumper", "away_m_s"), [("front_bumped", -0.2), ("rear_bumped", 0.2)])
def test_after_a_bump_it_pauses_and_may_then_only_move_away(bumper, away_m_s):
    scene = Scene(**{bumper: True})
    assert scene.allows(away_m_s) == Command(held_by="stall")
    scene.cycle(JOLT_HOLD_S + 0.1)
    assert scene.allows(away_m_s) == Command(away_m_s)
    assert scene.allows(-away_m_s) == scene.allows(0.0, 0.5) == Command(held_by="bump")


def test_a_lost_robot_may_only_turn_slowly_on_the_spot():
    scene = Scene(lost=True)
    assert scene.allows(0.0, 1.5)[:2] == pytest.approx((0, LOST_TURN_RAD_S))
    assert scene.allows(-0.05) == scene.allows(0.05, 0.5) == Command(held_by="lost")


@pytest.mark.parametrize("blindness", ["camera-lost", "too-dark", "too-bright"])
def test_a_blind_robot_stands_still(blindness):
    scene = Scene()
    scene.world.camera.blindness = blindness
    assert scene.allows() == scene.allows(0.0, 1.0) == Command(held_by=blindness)


def test_a_late_picture_stops_at_once_only_a_robot_that_steers_by_it():
    scene = Scene()
    scene.world.camera.silent_s = 0.4
    assert scene.allows(is_steered_by_sight=True) == Command(held_by="camera-frozen")
    assert scene.allows() == Command(0.5)


def test_one_dead_sonar_ahead_limits_the_robot_to_a_creep():
    assert Scene(heard=set(range(16)) - {3}).allows().speed_m_s == pytest.approx(CREEP_M_S)


def test_without_rear_sonar_it_reverses_only_over_its_own_tracks():
    scene = Scene(heard=range(8))
    assert scene.allows(-0.3).speed_m_s == 0
    assert scene.cycle(heard=range(8), odometry=Pose(0.5, 0, 0)).allows(-0.3)[0] == pytest.approx(-CREEP_M_S)
    assert scene.cycle(heard=range(8), odometry=Pose(0, 0, 0)).allows(-0.3).speed_m_s == 0


def test_link_delay_lowers_the_speed_near_a_wall():
    near_wall = (7.35, 2, 0)
    assert Scene(near_wall, link_delay_s=0.2).allows().speed_m_s < Scene(near_wall).allows().speed_m_s


def test_the_tail_may_not_swing_into_a_wall_but_the_robot_may_drive_along_it():
    scene = Scene((4, 0.24, 0))
    assert scene.allows(0.0, 1.0) == Command(held_by="obstacle")
    assert scene.allows(0.3).speed_m_s == 0.3


def test_an_echo_stops_the_robot_where_the_map_shows_nothing_until_it_is_gone():
    scene = Scene().cycle(echoes={3: 0.18})
    assert scene.allows() == Command(held_by="obstacle")
    assert scene.allows(-0.2).speed_m_s == -0.2
    assert scene.cycle().allows() == Command(0.5)


def test_something_new_nearby_slows_the_robot_for_a_while():
    scene = Scene()
    scene.world.obstacles.surprised_s = NOW_S
    assert scene.allows()[:3] == (pytest.approx(WARY_M_S), 0, "something-near")
    assert scene.cycle(WARY_S + 0.1).allows() == Command(0.5)


def test_one_echo_ahead_slows_the_robot_until_that_sonar_has_fired_again():
    scene = Scene()
    scene.world.obstacles.startled_s = NOW_S
    assert scene.allows().held_by == "something-near"
    assert scene.cycle(0.4).allows() == Command(0.5)


def test_it_turns_slowly_beside_someone():
    scene = Scene()
    scene.world.obstacles.surprised_s, scene.world.obstacles.surprised_at = NOW_S, (2, 2.8)
    assert scene.allows(0.0, 1.5).turn_rad_s * scene.world.body.swing_m == pytest.approx(WARY_M_S)


def test_the_tail_is_not_swung_at_someone_who_has_just_come():
    scene = Scene()
    scene.world.obstacles.surprised_at = (1.7, 2.35)
    assert scene.allows(0.0, -0.3).turn_rad_s == -0.3
    scene.world.obstacles.surprised_s = NOW_S
    assert (scene.allows(0.0, -0.3).turn_rad_s, scene.allows(0.0, 0.3).turn_rad_s) == (0, 0.3)


@pytest.mark.parametrize(
    ("gap_m", "has_litter", "speed_m_s"), [(0.04, True, 0.05), (0.04, False, 0), (0.012, True, 0)]
)
def test_only_litter_at_the_tips_lets_them_crawl_up_to_a_wall(gap_m, has_litter, speed_m_s):
    scene = Scene((8 - room().robot.gripper.tip_m - gap_m, 2, 0))
    assert scene.allows(0.05, is_grasping=True, has_litter_at_tips=has_litter).speed_m_s == speed_m_s


@pytest.mark.parametrize("is_grasping", [False, True])
def test_only_a_grasp_may_come_within_five_centimetres_of_the_map(is_grasping):
    scene = Scene((8 - room().robot.gripper.tip_m - 0.083, 2, 0))
    assert bool(scene.allows(0.05, is_grasping=is_grasping).speed_m_s) == is_grasping


def test_the_less_sure_of_its_position_the_further_it_keeps_from_a_forbidden_area():
    mission = room(forbidden_areas=(STAIRS,))
    assert Scene((4.1, 2, 0), mission).allows(0.2) == Command(0.2)
    unsure = Scene((4.1, 2, 0), mission, error_m=0.2)
    assert unsure.allows(0.2) == Command(held_by="obstacle")
    assert unsure.allows(-0.2) == Command(-0.2)


def test_too_near_a_forbidden_area_it_may_not_drive_along_it():
    assert Scene((4.5, 2, math.pi / 2), room(forbidden_areas=(STAIRS,)), error_m=0.2).allows(0.3)[0] == 0


def test_a_route_may_creep_out_of_the_margin_but_no_deeper_into_it():
    mission = room(forbidden_areas=(STAIRS,))
    along = Scene((4.5, 2, math.pi / 2), mission, error_m=0.2)
    assert 0 < along.allows(0.3, follows_route=True).speed_m_s <= CREEP_M_S
    facing = Scene((4.38, 2, 0), mission, error_m=0.2)
    assert facing.allows(0.3, follows_route=True).speed_m_s == 0
    assert facing.allows(0.0, 0.5, follows_route=True).turn_rad_s > 0


def test_backing_up_without_a_route_it_keeps_further_from_what_is_mapped():
    assert Scene((0.46, 2, 0)).allows(-0.1) == Command(held_by="obstacle")
    assert Scene((0.46, 2, 0)).allows(-0.1, follows_route=True) == Command(-0.1)


def test_and_from_what_it_has_only_seen():
    scene = Scene()
    field = scene.world.obstacles.field
    stamp(field, discs(np.array([(1.5, 2.0)]), 0.04), window_round(field, CELL_M, 1.5, 2, 1))
    assert scene.allows(-0.1) == Command(held_by="obstacle")
    assert scene.allows(-0.1, follows_route=True) == Command(-0.1)


def test_it_waits_for_a_look_at_unseen_floor_in_its_way():
    scene = Scene().unseen()
    command = scene.allows(can_look=True)
    assert command[:3] == (0, 0, "unseen-floor")
    assert math.dist(command.look_at, (2, 2)) < 1


def test_it_creeps_over_unseen_floor_that_it_cannot_look_at():
    assert Scene().unseen().allows()[:3] == (pytest.approx(CREEP_M_S), 0, "unseen-floor")


def test_with_no_camera_fitted_it_drives_by_sonar():
    scene = Scene(mission=room().model_copy(update={"has_camera": False})).unseen()
    assert scene.allows(can_look=True) == Command(0.5)


def test_a_base_without_bounded_moves_goes_only_as_fast_as_is_safe_until_its_watchdog_fires():
    speeds_m_s = [Scene((6.5, 2, 0)).observe(watchdog_s=each).allows().speed_m_s for each in (0.5, 2, 5)]
    assert 0.5 == speeds_m_s[0] > speeds_m_s[1] > speeds_m_s[2] > 0
    assert 6.5 + room().robot.gripper.tip_m + 5 * speeds_m_s[2] < 8


def bounded(at=(2, 2, 0), watchdog_s=2.0):
    return Scene(at).observe(watchdog_s=watchdog_s, can_bound_moves=True)


def test_a_move_is_bounded_unless_running_on_would_be_safe():
    assert bounded().allows() == Command(0.5)
    near_wall = bounded((6.5, 2, 0)).allows()
    assert near_wall.speed_m_s == 0.5
    assert 6.5 + room().robot.gripper.tip_m + 0.5 * near_wall.bound_s < 8


def test_a_move_is_bounded_with_no_watchdog_in_a_grasp_and_towards_unseen_floor():
    assert bounded(watchdog_s=math.inf).allows(0.1).bound_s
    assert bounded().allows(is_grasping=True).bound_s
    scene = bounded()
    scene.world.obstacles.inspected_s[:, scene.world.obstacles.inspected_s.shape[1] * 2 // 5 :] = NEVER_S
    assert scene.allows().speed_m_s == 0.5
    assert scene.allows().bound_s


def test_a_move_is_bounded_while_someone_may_be_about():
    scene = bounded()
    scene.world.obstacles.surprised_s = NOW_S
    assert scene.cycle(COMPANY_S - 1).allows().bound_s
    assert scene.cycle(2).allows().bound_s is None


def scanned(scene, ahead_m=math.inf):
    """One cycle in which only a laser reports, with a return straight ahead if there is one."""
    ranges_m = np.where(np.arange(181) == 90, ahead_m, math.inf)
    scan = Scan(Pose(0, 0, 0), np.radians(np.arange(-90.0, 91)), ranges_m, 30.0)
    scene.world.has_laser, scene.world.position = True, scene.world.position._replace(scan=scan)
    scene.cycle(heard=())
    scene.world.position = scene.world.position._replace(scan=None)
    return scene


def test_a_laser_alone_guards_the_way_ahead_and_not_the_way_back():
    scene = scanned(Scene(sonar_mounts=(), heard=()))
    assert scene.allows() == Command(0.5)
    assert scene.allows(-0.3) == Command(held_by="sonar-unheard")
    assert scanned(scene, 0.34).allows() == Command(held_by="obstacle")


def test_a_silent_laser_stops_the_robot_although_its_sonar_answers():
    assert scanned(Scene()).cycle(0.5).allows() == Command(held_by="laser-silent")


def test_a_lost_robot_that_may_roam_goes_slowly_and_keeps_well_clear_of_echoes():
    scene = Scene(lost=True)
    scene.world.position = scene.world.position._replace(may_roam=True)
    assert scene.allows() == Command(ROAMING_M_S, held_by="lost")
    assert 0 < scene.cycle(echoes={3: 0.34}).allows().speed_m_s <= CREEP_M_S
    assert Scene().cycle(echoes={3: 0.34}).allows(ROAMING_M_S).speed_m_s == ROAMING_M_S
