"""Whatever slip a file has, it is read, or refused with a message that names it."""

import pytest

from config.errors import InputError
from config.floor_map import FloorMap, outline
from config.maps import read_map
from config.mission_file import load_mission
from config.reading.robot_file import read_robot
from tests.slips import with_slips

pytestmark = pytest.mark.filterwarnings("error")

MAP = """\
2D-Map
Resolution: 20
NumLines: 3
Cairn: RobotHome 800 1500 0 "" ICON "home"
Cairn: ForbiddenArea 0 0 30 "" ICON "" 2000 0 2500 400
LINES
0 0 4000 0
4000 0 4000 3000
0 3000 0 0
DATA
3000 3000
"""
MISSION = """\
map: sound.map
home: [0.8, 1.5, 0]
zones: {cans: {area: [0.2, 2, 1.4, 2.9], takes: paper}}
places: {desk: [3, 2]}
rooms: {lab: [2, 0, 4, 3]}
forbidden: [[3.5, 0, 4, 0.5]]
erase: [[3.9, 1, 4.1, 2]]
dock: [0.6, 0.6, 180]
simulation:
  kinds: {box: {shape: ball, size: 0.06, colours: [60, 160, 50]}}
  obstacles: [[3, 1, 3.2, 1.2]]
  patches: [{area: [2, 2, 3, 3], colour: [9, 9, 9]}]
  kidnaps: [{at: 40, to: [3, 2, 90]}]
  operator: [{at: 30, task: (wait)}]
"""
ROBOT = """\
laser: {at: [0.02, 0, 0]}
camera: {head: fixed, fixed_tilt_deg: -12}
gripper: none
body: {front_m: 0.2}
"""
PARAMETERS = """\
Subclass p3dx ; ARIA's
RobotLength 511
DistConvFactor 0.485
MaxVelocity 400
SonarNum 1
SonarUnit 0 69 136 90
LaserX 18
"""
ROS_MAP = (
    "image: sound.pgm\nresolution: 0.5\norigin: [-1, -2, 0.1]\nnegate: 0\nfree_thresh: 0.25\nmode: trinary\n"
)
PICTURE = "P2\n4 4\n255\n0 0 0 0\n0 254 205 0\n0 254 254 0\n0 0 0 0\n"
FLOOR_PLAN = FloorMap(
    lines=outline((0, 0, 4, 3)), forbidden_areas=[[(1, 1), (2, 1), (2, 2)]]
).model_dump_json()


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        pytest.param(name, text, read, id=name)
        for name, text, read in [
            ("mission.yaml", MISSION, load_mission),
            ("robot.yaml", ROBOT, read_robot),
            ("robot.p", PARAMETERS, read_robot),
            ("aria.map", MAP, read_map),
            ("ros.yaml", ROS_MAP, read_map),
            ("plain.pgm", PICTURE, lambda path: read_map(path, 0.5)),
            ("plan.json", FLOOR_PLAN, read_map),
        ]
    ],
)
def test_a_file_with_slips_is_read_or_refused_by_name(tmp_path, name, text, read):
    (tmp_path / "sound.map").write_text(MAP)
    (tmp_path / "sound.pgm").write_text(PICTURE)
    (path := tmp_path / name).write_text(text)
    read(path)
    for changed in with_slips(text, 40):
        path.write_text(changed, encoding="utf-8")
        try:
            read(path)
        except InputError as error:
            assert str(error).startswith(str(tmp_path)), changed


def test_an_override_with_slips_is_taken_or_refused_by_name(tmp_path):
    (tmp_path / "sound.map").write_text(MAP)
    (tmp_path / "mission.yaml").write_text("map: sound.map")
    for changed in with_slips("camera_error={tilt: 2, pan: 1}", 40):
        try:
            load_mission(tmp_path / "mission.yaml", [changed])
        except InputError as error:
            assert str(error).startswith("--set"), changed
