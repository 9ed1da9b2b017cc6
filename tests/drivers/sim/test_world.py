import math

import numpy as np
import pytest

from config.geometry import Pose
from config.mission_file import load_mission
from config.simulation import Simulation
from drivers.base import Commands
from drivers.pioneer import PioneerBase
from drivers.sim.simulator import Simulator
from tests.drivers.sim.rooms import drive, partition, room, world


def grasping(type_name="paper", lying=False, rotation=0, **settings):
    """A world in which the robot has driven up to one thing, closed its paddles and lifted."""
    body = world(
        placed=[{"type": type_name, "at": (1.6, 2.03), "lying": lying, "rotation": rotation}], **settings
    )
    drive(body, 3.2, 0.1, 0.1)
    drive(body, 3, paddles=1)
    drive(body, 2, lift=1)
    return body


def is_loaded(body):
    switches = body.gripper_switches()
    return switches.left_pressed and switches.right_pressed and switches.outer_beam_blocked


def put_down(body):
    drive(body, 2.2, lift=-1)
    drive(body, 2.5, paddles=-1)


def test_a_seed_fixes_every_byte_and_another_seed_does_not():
    def frames(seed):
        simulator = Simulator(*load_mission(None), seed)
        return [simulator.exchange(b"") for _ in range(4)], simulator.world.score()

    assert frames(3) == frames(3) != frames(4)


def test_frames_come_at_five_hertz():
    simulator = Simulator(*load_mission(None), 1)
    senses = [simulator.exchange(b"") for _ in range(41)]
    assert senses[-1].time_s == 4.1
    times_s = [sense.frame.time_s for sense in senses if sense.frame]
    np.testing.assert_allclose(np.diff(times_s), 0.2)


@pytest.mark.parametrize("factor", [0, 1, 2])
def test_odometry_errs_by_about_one_percent_and_one_degree_a_metre(factor):
    body = world(odometry_drift=factor)
    drive(body, 10, 0.5, 0.5)
    left_m, right_m = body.wheel_travel_m()
    travelled_m = body.true_pose.x - 1
    drift_deg = math.degrees((right_m - left_m) / body.encoder_track_m()) / travelled_m
    assert abs(drift_deg) == pytest.approx(factor, rel=0.5, abs=1e-6)
    assert abs((left_m + right_m) / 2 / travelled_m - 1) == pytest.approx(0.01 * factor, rel=0.31, abs=1e-6)


def test_a_wall_stops_and_stalls_the_robot_and_each_episode_counts_once():
    body = world(room([(2, 0, 2, 4)]))
    drive(body, 5, 0.3, 0.3)
    assert body.true_pose.x == pytest.approx(2 - 0.32, abs=0.02)
    assert body.wheels_stalled() == (True, True)
    assert [(hit["with"], hit["caused_by_robot"]) for hit in body.score()["collision_details"]] == [
        ("wall", True)
    ]
    drive(body, 2, -0.1, -0.1)
    assert body.wheels_stalled() == (False, False)
    drive(body, 2, 0.3, 0.3)
    assert body.score()["collisions"] == 2


@pytest.mark.parametrize(("gap_m", "collisions"), [(0.35, 1), (0.39, 0)])
def test_the_tail_swings_37_cm(gap_m, collisions):
    body = world(obstacles=[(0.5, 2 + gap_m, 1.5, 3)])
    drive(body, 4, 0.1, -0.1)
    assert body.score()["collisions"] == collisions


def test_sonar_is_noisy_hears_obstacles_and_not_litter():
    body = world(obstacles=[(3, 1.5, 3.5, 2.5)], placed=[{"type": "pepsican", "at": (2, 2)}])
    ranges_m = [range_m for _ in range(300) if (range_m := body.ping(0, 0, 0))]
    assert np.mean(ranges_m) == pytest.approx(2, abs=0.01)
    assert 0.005 < np.std(ranges_m) < 0.04


def test_sonar_has_a_cone_a_range_and_loses_glancing_echoes():
    def heard_share(body, heading_deg):
        return np.mean([body.ping(0, 0, math.radians(heading_deg)) is not None for _ in range(200)])

    assert heard_share(world(), 0) == 0
    assert heard_share(world(obstacles=[(3, 2.3, 3.02, 2.32)]), 0) > 0.9
    beside_wall = world(room([(0, 2.4, 8, 2.4)]))
    assert (
        heard_share(beside_wall, 90) > 0.9 > heard_share(beside_wall, 35) > heard_share(beside_wall, 15) == 0
    )


@pytest.mark.parametrize(
    ("type_name", "lying", "rotation"),
    [
        ("paper", False, 0),
        ("coffeecup", False, 0),
        ("pepsican", False, 0),
        ("pepsican", True, 0),
        ("pepsican", True, 90),
    ],
)
def test_a_grasped_thing_stays_in_the_gripper_through_a_long_carry(type_name, lying, rotation):
    body = grasping(type_name, lying, rotation)
    before = body.true_pose.to_local(*body.things()[0][1:])
    drive(body, 30, 0.2, 0.4)
    assert is_loaded(body)
    assert body.true_pose.to_local(*body.things()[0][1:]) == pytest.approx(before, abs=0.005)


@pytest.mark.parametrize(
    ("type_name", "carry_s", "result"),
    [("paper", 4, "delivered"), ("pepsican", 4, "misplaced"), ("paper", 1, "missed")],
)
def test_an_item_is_scored_by_where_it_is_released(type_name, carry_s, result):
    body = grasping(type_name)
    drive(body, carry_s, 0.5, 0.5)
    assert body.score()["missed"] == 1, "still held"
    put_down(body)
    score = body.score()
    assert (score[result], score["items"][0]["result"]) == (1, result)
    assert score["items"][0]["end"] == pytest.approx([1.6 + 0.5 * carry_s, 2], abs=0.04)


def test_litter_left_in_a_wrong_zone_is_missed_and_an_overfull_zone_is_counted():
    score = world(placed=[{"type": "paper", "at": (7, 3.3)}]).score()
    assert (score["missed"], score["misplaced"], score["over_capacity"]) == (1, 0, 1)


def test_paddles_closed_on_nothing_are_pressed_with_clear_beams():
    body = world()
    assert body.gripper_switches().fully_open
    drive(body, 3, paddles=1)
    assert body.gripper_switches() == (False, True, False, False, True, True)


def test_the_lift_takes_five_seconds_between_its_switches():
    body = world()
    drive(body, 4.6, lift=1)
    assert not body.gripper_switches().lift_at_end
    drive(body, 0.8, lift=1)
    assert body.gripper_switches().lift_at_end


def test_litter_rammed_against_a_wall_stays_in_the_room():
    body = world(room([(2, 0, 2, 4)]), placed=[{"type": "pepsican", "at": (1.9, 2.12)}])
    drive(body, 4, 0.5, 0.5)
    assert body.things()[0][1] < 2


@pytest.mark.parametrize("type_name", ["paper", "pepsican"])
def test_a_failed_grasp_squeezes_the_thing_out(type_name):
    body = grasping(type_name, grasp_failure=1)
    assert not is_loaded(body)
    assert body.true_pose.to_local(*body.things()[0][1:])[0] > 0.32
    assert body.score()["items"][0]["events"] == {"slipped": 1}


def test_a_drop_shows_in_the_switches():
    body = grasping(drops=1)
    assert is_loaded(body)
    drive(body, 22)
    assert not any(body.gripper_switches())


def test_a_distractor_that_is_hit_moves_and_is_no_collision():
    body = world(placed=[{"type": "carton", "at": (2, 2.17)}, {"type": "ball", "at": (2, 3)}])
    drive(body, 4, 0.3, 0.3)
    score = body.score()
    assert (score["distractors_moved"], score["collisions"], score["items"]) == (1, 0, [])


def test_the_camera_sees_what_the_paddles_hold():
    def blue_share(body):
        body.aim_head(0.0, math.radians(-25))
        image = body.photograph().astype(int)
        return (image[..., 0] > 3 * image[..., 2]).mean()

    assert blue_share(grasping("pepsican")) > 0.05
    assert blue_share(world()) < 0.001


def test_a_blocked_doorway_echoes_for_a_while():
    body = world(room(partition(0.9)), blocked_doorways=1)
    (blockage,) = body.stage.blockages
    drive(body, blockage.start + 1)
    assert body.obstacles() == [pytest.approx((4.85, 1.55, 5.15, 2.45), abs=0.03)]
    assert body.ping(2, 0, 0) == pytest.approx(1.85, abs=0.08)
    drive(body, blockage.duration)
    assert body.obstacles() == []


def test_a_blockage_is_solid_and_waits_for_the_robot_to_leave():
    body = world(blockages=[{"area": (0.8, 1.8, 1.2, 2.2), "duration": 100}])
    drive(body, 1)
    assert body.obstacles() == []
    drive(body, 4, 0.5, 0.5)
    drive(body, 6, -0.5, -0.5)
    assert [hit["with"] for hit in body.score()["collision_details"]] == ["obstacle"]


def test_people_use_doors_and_never_walk_into_a_robot_that_stands_still():
    body = world(room(partition(0.9)), people=2)
    track = []
    for _ in range(1200):
        drive(body, 0.1)
        track += [(x, y) for _, x, y in body.things()]
    xs, ys = np.transpose(track)
    assert xs.min() < 3 < 6 < xs.max()
    assert (np.abs(ys[np.abs(xs - 5) < 0.1] - 2) < 0.3).all()
    assert body.score()["collisions"] == 0


def test_a_person_is_heard_and_seen_and_running_into_one_is_the_robots_fault():
    aisle = room([(0, 1.65, 4, 1.65), (0, 2.35, 4, 2.35), (4, 0, 4, 4)])
    body = world(aisle, people=1)
    assert np.abs(body.photograph().astype(int) - world(aisle).photograph()).max() > 40
    assert body.ping(0, 0, 0) is not None
    drive(body, 8, 0.5, 0.5)
    assert body.score()["person_collisions_caused"] >= 1


def test_litter_is_moved_only_after_the_camera_has_seen_it():
    body = next(
        body
        for seed in range(99)
        if 1.6
        < math.dist((body := world(seed=seed, litter={"paper": 1}, moved=1)).things()[0][1:], (1, 2))
        < 2.4
        and math.dist(body.stage.props[0].moves_to, (1, 2)) > 1.1
    )
    start = body.things()[0][1:]
    bearing_rad = math.atan2(start[1] - 2, start[0] - 1.12)
    for pan_rad, moved in ((bearing_rad + 1.5, False), (bearing_rad, True)):
        body.aim_head(pan_rad, 0.0)
        for _ in range(5):
            body.photograph()
            drive(body, 1)
        assert (math.dist(start, body.things()[0][1:]) > 0.35) == moved


def test_the_start_pose_can_be_wrong():
    pose = world(start_error=(0.3, 10)).true_pose
    assert (math.dist(pose[:2], (1, 2)), abs(math.degrees(pose.heading_rad))) == pytest.approx((0.3, 10))


def test_a_flat_battery_stops_the_wheels():
    body = world(battery_volts=10.5, battery_drain=720)
    drive(body, 5, 0.5, 0.5)
    assert body.true_pose.x == pytest.approx(2, abs=0.05)
    assert body.wheels_stalled() == (True, True)


def test_position_estimates_are_scored():
    body = world()
    for x in (1.0, 1.1, 1.19, 1.5):
        body.note_estimate(Pose(x, 2, 0))
    score = body.score()
    assert (score["localised_share"], score["worst_position_error_m"], score["ended_at_home"]) == (
        0.75,
        0.5,
        True,
    )


@pytest.mark.parametrize(("line_x", "entries"), [(1.51, 1), (1.53, 0)])
def test_the_paddle_tips_over_a_forbidden_line_are_an_entry(line_x, entries):
    body = world(room(forbidden_lines=[(line_x, 0, line_x, 4)]))
    drive(body, 2, 0.1, 0.1)
    assert body.score()["forbidden_entries"] == entries


def test_each_stay_in_a_forbidden_area_counts_once_however_deep():
    body = world(room(forbidden_areas=[[(2, 0.5), (5, 0.5), (5, 3.5), (2, 3.5)]]))
    drive(body, 10, 0.5, 0.5)
    drive(body, 4, -0.5, -0.5)
    first, second = body.score()["forbidden_entry_details"]
    assert (first["with"], first["at"]) == ("area", pytest.approx([2 - 0.32, 2], abs=0.02))
    assert second["at"] == pytest.approx([5 + 0.3, 2], abs=0.02)


def touched(body):
    return [(touch["with"], touch["by"]) for touch in body.score()["touch_details"]]


@pytest.mark.parametrize("fault", [{}, {"grasp_failure": 1}, {"drops": 1}])
def test_taking_carrying_and_releasing_an_item_is_no_touch(fault):
    body = world(placed=[{"type": "pepsican", "at": (1.6, 2.03)}], **fault)
    drive(body, 4, 0.1, 0.1)
    assert body.score()["touches"] == 1, "so far it has only pushed the can"
    drive(body, 3, paddles=1)
    drive(body, 22, lift=1)
    drive(body, 3, lift=-1)
    put_down(body)
    drive(body, 2, -0.1, -0.1)
    assert touched(body) == []


def test_running_into_a_released_item_later_is_a_touch():
    body = grasping("pepsican")
    put_down(body)
    drive(body, 3, -0.1, -0.1)
    drive(body, 5, 0.1, 0.1)
    assert touched(body) == [("pepsican", "robot")]


def test_gripping_a_distractor_is_a_touch():
    assert touched(grasping("ball")) == [("ball", "robot")]


def test_the_load_can_touch_a_thing():
    body = world(placed=[{"type": "pepsican", "at": (1.32, 2)}, {"type": "carton", "at": (2, 2)}])
    drive(body, 3, paddles=1)
    drive(body, 7, 0.1, 0.1)
    assert touched(body) == [("carton", "load")]


def test_a_kidnap_moves_the_robot_and_its_load_and_not_its_odometry():
    body = grasping("pepsican", kidnaps=[{"at": 9, "to": (5, 3, 90)}])
    travel_m, held_at = body.wheel_travel_m(), body.true_pose.to_local(*body.things()[0][1:])
    drive(body, 2)
    assert body.true_pose == pytest.approx((5, 3, math.pi / 2), abs=0.002)
    assert body.wheel_travel_m() == pytest.approx(travel_m, abs=0.002)
    assert body.true_pose.to_local(*body.things()[0][1:]) == pytest.approx(held_at, abs=0.005)
    assert is_loaded(body)


def test_a_kidnap_waits_for_a_blockage_to_go():
    body = world(kidnaps=[{"at": 1, "to": (5, 2, 0)}], blockages=[{"area": (4, 1, 6, 3), "duration": 2}])
    drive(body, 1.5)
    assert body.true_pose.x == pytest.approx(1)
    drive(body, 1)
    assert (body.true_pose.x, body.score()["collisions"]) == (pytest.approx(5), 0)


def test_the_lights_can_go_out_and_come_back():
    body = world(lighting=0.5)
    before = body.photograph().mean()
    body.set_lighting(0)
    assert body.photograph().mean() < 3
    body.set_lighting(0.5)
    assert body.photograph().mean() == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize(
    ("dock", "charges"), [((1.1, 2, 0.2), True), ((1.1, 2, 1), False), ((2, 2, 0), False)]
)
def test_the_battery_charges_only_on_the_dock_and_the_client_is_told(dock, charges):
    mission = room().model_copy(update={"dock": Pose(*dock)})
    simulator = Simulator(mission, Simulation(battery_volts=11, charge_rate=3600), 1)
    base, data = PioneerBase(mission.robot), b""
    for _ in range(25):
        state = base.observe(simulator.exchange(data)).state
        data = base.command(Commands())
    assert (state.charging, state.battery_v) == (charges, 12.8 if charges else 11)
