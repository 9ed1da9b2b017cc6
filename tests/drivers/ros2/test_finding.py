import math

import numpy as np
import pytest

from config.errors import InputError
from config.robot import RobotSettings
from drivers.ros2 import messages
from drivers.ros2.transforms import TransformTree
from robot_app.control.bases import choose_base
from tests.drivers.base_contract import Wiring
from tests.drivers.ros2.bus import Bus, overhear, setting
from tests.drivers.sim.rooms import room

RAW, COMPRESSED, INFO = "/camera/image_raw", "/camera/image_raw/compressed", "/camera/camera_info"
STRANGER = RobotSettings(
    gripper="none",
    laser={"at": (-0.04, 0.02, 90)},
    camera={"head": "fixed", "fixed_tilt_deg": -5, "lens_height_m": 0.3, "lens_behind_tips_m": 0.05},
)


def room_with(robot):
    return room().model_copy(update={"robot": robot})


@pytest.mark.parametrize("hidden", [(), [messages.COMPRESSED_IMAGE]])
def test_the_settings_are_those_that_the_robot_publishes(hidden):
    source, mission = Bus(room_with(STRANGER), namespace="/lab/tb", hidden=hidden).connect(
        room(), "ros2:lab/tb"
    )
    robot, camera = mission.robot, mission.robot.camera
    assert (mission.base, robot.laser.at, robot.sonar_ring) == ("ros2", (-0.04, 0.02, 90), ())
    assert mission.missing_parts == ["gripper"]
    assert (camera.is_fixed, camera.fixed_tilt_deg, camera.lens_height_m) == (True, -5, 0.3)
    assert (camera.lens_forward_m, camera.horizontal_fov_deg) == pytest.approx((0.16, 48.8), abs=0.3)
    assert source.camera.images.topic == "/lab/tb" + (RAW if hidden else COMPRESSED)


def test_heights_are_from_the_floor_through_any_chain_and_a_circle_ends():
    [scan, *_] = transforms = overhear(Bus(room()), "/tf_static", messages.TRANSFORMS).transforms
    tree = TransformTree()
    tree.add(transforms)
    assert tree.mounting("base_scan", "base_footprint")[:3, 3] == pytest.approx([0.02, 0, 0.3])
    scan.header.frame_id, scan.child_frame_id = "/base_footprint", "base_link"
    tree.add([scan])
    assert tree.mounting("base_scan", "base_link")[:3, 3] == pytest.approx([0.02, 0, 0.6])
    scan.header.frame_id, scan.child_frame_id = "base_scan", "base_footprint"
    tree.add([scan])
    assert tree.mounting("elsewhere", "base_link") is None


def test_a_laser_that_hangs_upside_down_is_seen_from_above():
    def flip_mounting(message):
        message.transforms[0].transform.rotation = messages.make("geometry_msgs/msg/Quaternion", 1, 0, 0, 0)
        return message

    def flip_scan(message):
        message.ranges = np.roll(message.ranges[::-1], 1)
        return message

    mission = room(lines=[(0, 3, 8, 3)])
    bus = Bus(mission, edits={"/tf_static": flip_mounting, "/scan": flip_scan})
    source, mission = bus.connect()
    scan = Wiring(choose_base(mission), source, bus.world).run(0.2)[-1].scan
    sides_m = np.interp([math.pi / 2, -math.pi / 2], scan.bearings_rad, scan.ranges_m)
    assert sides_m == pytest.approx([1, 2], abs=0.03)


@pytest.mark.parametrize(
    ("robot", "words"),
    [
        ({"hidden": ["/scan", "/cmd_vel"]}, ["nothing publishes /scan", "nothing subscribes to /cmd_vel"]),
        ({"namespace": "/tb"}, ["but there is /tb/odom", "ros2:NAME"]),
        ({"hidden": ["/tf_static"]}, ["laser: no static transform", "camera: no static transform"]),
        ({"edits": {"/odom": lambda _: None}}, ["/odom has a publisher, but no message"]),
        ({"edits": {"/scan": setting(ranges=np.zeros(9, np.float32))}}, ["no usable range"]),
        ({"edits": {INFO: setting(k=np.zeros(9))}}, ["not been calibrated", "head: fixed"]),
        ({"edits": {RAW: setting(encoding="16UC1")}, "hidden": [COMPRESSED]}, ["'16UC1', is none of"]),
    ],
)
def test_all_that_is_missing_is_named_at_once_and_nothing_is_published(robot, words):
    bus = Bus(room(), **robot)
    commands = bus.robot_node.subscribe("/cmd_vel", messages.TWIST)
    with pytest.raises(InputError) as refusal:
        bus.connect()
    assert [each for each in words if each not in str(refusal.value)] == []
    assert commands.take() == []


def test_the_robot_file_stands_in_for_transforms_and_calibration(capsys):
    _, mission = Bus(room_with(STRANGER), hidden=["/tf_static", INFO]).connect()
    assert (mission.robot.laser, mission.robot.camera) == (STRANGER.laser, STRANGER.camera)
    assert "the robot file's values are used" in capsys.readouterr().err


def test_two_robots_under_one_name_are_refused():
    bus = Bus(room())
    bus.robot_node.advertise("/odom", messages.ODOMETRY)
    with pytest.raises(InputError, match="2 publishers"):
        bus.connect()


def test_the_camera_is_the_one_colour_camera_of_this_robot_or_must_be_named():
    bus = Bus(room())
    for topic in ("/camera/depth/image_raw", "/other/camera/image_raw", "/plot/image"):
        bus.robot_node.advertise(topic, messages.IMAGE)
    bus.robot_node.subscribe("/other/cmd_vel", messages.TWIST)
    bus.robot_node.advertise("/other/camera/camera_info", messages.CAMERA_INFO)
    assert bus.connect()[0].camera.images.topic == COMPRESSED
    bus.robot_node.advertise("/plot/camera_info", messages.CAMERA_INFO)
    with pytest.raises(InputError, match="several"):
        bus.connect()
    assert bus.connect(camera=f"ros2:{RAW}")[0].camera.images.topic == RAW


def test_a_robot_without_a_camera_is_said_to_have_none_unless_its_file_describes_one(capsys):
    assert not Bus(room(), hidden=[RAW, COMPRESSED]).connect()[1].has_camera
    assert "can only drive" in capsys.readouterr().err
    with pytest.raises(InputError, match="no colour image"):
        Bus(room_with(STRANGER), hidden=[RAW, COMPRESSED]).connect()
