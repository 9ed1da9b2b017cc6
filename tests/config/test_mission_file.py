import math
import re
import shutil

import pytest

from config.errors import InputError
from config.mission import Mission
from config.mission_file import SHIPPED, load_mission

CLEAN = """\
map: office.map
home: [1.0, 1.0, 90]
zones:
  cans: {area: [0.3, 8.2, 1.5, 9.4], takes: [pepsican], capacity: 10}
time_limit: 600
simulation:
  litter: {pepsican: 2}
  lighting: 0.5
"""
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{','.join([f'*a{level - 1}'] * 9)} , x]\n" for level in range(1, 12)
)


@pytest.fixture
def load(tmp_path):
    shutil.copy(SHIPPED / "office.map", tmp_path)

    def load_text(text, overrides=()):
        (tmp_path / "m.yaml").write_bytes(text.encode())
        return load_mission(tmp_path / "m.yaml", overrides)

    return load_text


def test_the_shipped_mission_is_the_documented_office():
    mission, simulation = load_mission(None)
    assert mission.floor_map.bounds() == (0, 0, 15, 10)
    assert (sum(simulation.litter.values()), simulation.distractors, len(simulation.obstacles)) == (8, 4, 2)
    assert "door" in mission.floor_map.places


def test_a_mission_survives_its_json_form():
    mission, _ = load_mission(None)
    assert Mission.model_validate_json(mission.model_dump_json()) == mission


def test_values_are_read_in_metres_and_degrees(load):
    mission, simulation = load(CLEAN)
    assert mission.home == pytest.approx((1, 1, math.pi / 2))
    assert (mission.time_limit_s, mission.zones["cans"].capacity) == (600, 10)
    assert (simulation.lighting, simulation.odometry_drift, simulation.distractors) == (0.5, 1, 0)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace("600", '"600"').replace("0.5", "'0.5'"),
        CLEAN.replace("600", "6e2").replace("capacity: 10", "capacity: 010"),
        CLEAN.replace("cans:", "Cans:").replace("[pepsican]", "PepsiCan"),
        CLEAN.replace("[1.0, 1.0, 90]", "[1,1,90]"),
        CLEAN.replace("capacity: 10", "<<: {capacity: 10, takes: [paper]}"),
        CLEAN + "  placed:\n  floor: null\nrobot: pioneer2dx.yaml\n",
    ],
)
def test_files_as_people_save_them_give_the_clean_result(load, text):
    mission, simulation = load(text)
    assert (mission.model_copy(update={"spellings": {}}), simulation) == load(CLEAN)


def test_rooms_and_forbidden_areas_may_reach_past_the_map(load):
    assert load(CLEAN + "rooms: {east: [10, -5, 30, 20]}\nforbidden: [[14, -1, 16, 1]]\n")[0].rooms


def test_names_keep_the_spelling_that_was_typed(load):
    assert load(CLEAN.replace("cans:", "Stra\xdfe:"))[0].spellings == {"strasse": "Stra\xdfe"}


@pytest.mark.parametrize("name", ["no", "on", "1:30", "café"])
def test_names_stay_text(load, name):
    assert list(load(CLEAN.replace("cans:", f"{name}:"))[0].zones) == [name]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time_limit", "time_limt", r"m.yaml:5: time_limt: unknown key; did you mean 'time_limit'"),
        ("takes", "take", r":4: zones.cans.take: unknown key; did you mean 'takes'"),
        ("{pepsican: 2}", "{pepsi: 2}", r":7: .*no litter 'pepsi'; did you mean 'pepsican'"),
        ("{pepsican: 2}", "{paper: 2}", r":7: .*no zone takes paper"),
        ("{pepsican: 2}", "{pepsican: -1}", r":7: .*greater than or equal to 0"),
        ("time_limit: 600", "home: [2, 2, 0]", r":5: home: duplicate key; it is also on line 2"),
        ("0.5", "0,5", r":8: simulation.lighting: 0,5 looks like a decimal comma; write 0.5"),
        ("[1.0, 1.0, 90]", "[1,5, 2]", r":2: home: 1,5 looks like a decimal comma"),
        ("[1.0, 1.0, 90]", "[1000, 1000, 90]", r":2: home: .*outside the map.*millimetres"),
        ("time_limit: 600", "places: {desk: [3.3, 1.2, 90]}", r"desk: must be 2 numbers, not 3: \[x, y\]$"),
        ("time_limit: 600", "rooms: {lab: {area: [1, 1, 2, 2]}}", r"lab: must be a list of 4 numbers"),
        ("time_limit: 600", "time_limit: 1,000", "write 1.000, or 1000"),
        ("lighting: 0.5", "operator: [{at: 3, forget: (a ?)}]", ":8: .*put quotes round"),
        ("lighting: 0.5", "patches: [{area: [2000, 2000, 5000, 2050], colour: [9, 9, 9]}]", "millimetres"),
        ("[1.0, 1.0, 90]", "[1.0, 1.0]", r":2: home: must be 3 numbers, not 2"),
        ("[1.0, 1.0, 90]", "[10.05, 1.0, 90]", r":2: home: .*in a wall"),
        ("[1.0, 1.0, 90]", "[3.2, 5.7, 90]", r":2: home: \[3.2, 5.7\] is shut in"),
        ("[1.0, 1.0, 90]", "[1,5,1,5,90]", r":2: home: .*decimals with a point"),
        (
            "0.3, 8.2, 1.5, 9.4",
            "0,3,8,2,1,5,9,4",
            r":4: zones.cans.area: .*decimals with a point",
        ),
        (" 600", "", r":5: time_limit: has no value; give one, or remove the key to get the default of 3600"),
        ("600", "null", r":5: time_limit: has no value"),
        (" [1.0, 1.0, 90]", "", r":2: home: has no value"),
        ("office.map", '""', r":1: map: has no value$"),
        ("time_limit: 600", "robot:", r":5: robot: has no value"),
        ("time_limit: 600", "task:  # later", r":5: task: has no value"),
        ("capacity: 10", "capacity: ", r":4: zones.cans.capacity: has no value"),
        ("pepsican: 2", "pepsican: ", r":7: simulation.litter.pepsican: has no value"),
        ("  lighting", "lighting", r":8: lighting: unknown key; it belongs under `simulation:`"),
        ("lighting: 0.5", "start_error: [300, 10]", r":8: .*millimetres, write 0.3"),
        (
            "pepsican: 2}\n  lighting: 0.5",
            "paper: 2}\ntask: ( Collect-Trash :types any )",
            r":7: .*no zone takes paper",
        ),
        ("0.3, 8.2, 1.5, 9.4", "20, 1, 21, 2", r":4: zones.cans: .*outside the map"),
        ("0.3, 8.2, 1.5, 9.4", "9.5, 0.3, 10.5, 1.3", r"zones.cans: is inside a wall"),
        ("0.3, 8.2, 1.5, 9.4", "2.9, 5.4, 3.5, 6.0", r"zones.cans: is unreachable"),
        ("0.3, 8.2, 1.5, 9.4", "1.5, 8.2, 0.3, 9.4", r"zones.cans.area: must be x_min"),
        ("0.3, 8.2, 1.5, 9.4", "0.3, 8.2, 1.5", r"zones.cans.area: must be 4 numbers"),
        ("600", "10:00", r":5: time_limit: must be a number, not '10:00'"),
        ("600", "nan", r":5: time_limit: must be a finite number"),
        ("600", "!!python/name:os.getcwd", r":5: time_limit: YAML tags"),
        (
            "time_limit: 600",
            "places: {desk: [3300, 1200]}",
            r":5: places.desk: .*outside the map.*millimetres",
        ),
        ("time_limit: 600", "places: {Home: [2, 2]}", r"places.home: that name belongs to the mission's"),
        ("time_limit: 600", "rooms: {lab: [16, 0, 20, 4]}", r":5: rooms.lab: .*outside the map"),
        ("time_limit: 600", "rooms: {any: [0, 0, 4, 4]}", r":5: rooms.any: that word"),
        ("time_limit: 600", "forbidden: [[2000, 2000, 3000, 3000]]", r":5: forbidden\[1\]: .*millimetres"),
        ("time_limit: 600", "dock: [10.05, 1, 90]", r":5: dock: .*in a wall"),
        ("lighting: 0.5", "operator: [{at: 3}]", r":8: simulation.operator\[1\]: needs `at` and one of"),
        ("office.map", "lost.map", r":1: map: there is no file .*lost.map"),
        ("  lighting", "\tlighting", r":8: not valid YAML: indent with spaces"),
        ("home: ", "home:\xa0", r":2: not valid YAML: it has a no-break space"),
        ("time_limit: 600\n", BOMB, r"aliases expanded"),
        ("600", "&loop [*loop]", r"aliases expanded"),
        ("600", "[" * 600, r"nested deeper"),
        (CLEAN, "", r"m.yaml: map: is missing"),
        (CLEAN, "- a\n", r"m.yaml: must be `key: value` pairs"),
    ],
    ids=lambda value: value[:24],
)
def test_unusable_input_is_refused_with_its_place_and_cause(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN.replace(old, new))


def test_home_defaults_to_the_maps(load):
    assert load(CLEAN.replace("home: [1.0, 1.0, 90]\n", ""))[0].home == (1, 1, 0)


def test_a_robot_file_overrides_only_what_it_names(load, tmp_path):
    (tmp_path / "pioneer2dx.yaml").write_text("camera:\n  lens_height_m: 0.3\n")
    robot = load(CLEAN + "robot: pioneer2dx.yaml\n")[0].robot
    assert (robot.camera.lens_height_m, robot.camera.horizontal_fov_deg) == (0.3, 48.8)


def test_millimetres_in_a_robot_file_are_named(load, tmp_path):
    (tmp_path / "r.yaml").write_text("camera:\n  lens_height_m: 220\n")
    with pytest.raises(InputError, match=r"r.yaml:2: camera.lens_height_m: .*millimetres, write 0.22"):
        load(CLEAN + "robot: r.yaml\n")


def test_overrides_replace_simulation_keys(load):
    _, simulation = load(CLEAN, ["lighting=1.5", "litter.pepsican=3", "start_error=[0.3, 10]"])
    assert (simulation.lighting, simulation.litter, simulation.start_error) == (
        1.5,
        {"pepsican": 3},
        (0.3, 10),
    )


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("lightning=2", "did you mean 'lighting'"),
        ("lighting=", "expected key=value"),
        ("lighting=~", "has no value"),
        ("lighting=#2", "has no value"),
        ("lighting=0,5", "decimal comma"),
        ("lighting.level=2", "simulation.lighting is not `key: value` pairs"),
        ("litter={pepsican: x}", "must be a whole number"),
    ],
)
def test_a_bad_override_is_blamed_rather_than_the_file(load, override, message):
    with pytest.raises(InputError, match=f"^--set {re.escape(override)}: .*{message}"):
        load(CLEAN, [override])


def test_an_empty_section_holds_nothing(load):
    mission, simulation = load("map: office.map\nzones:\nsimulation:\n  litter:\n", ["litter.paper=0"])
    assert (mission.zones, simulation.litter) == ({}, {"paper": 0})
