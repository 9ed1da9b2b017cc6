import copy
import random
import re
from contextlib import suppress

import msgspec
import pytest

from config.errors import InputError
from robot_app.console.editor.draft import Draft
from robot_app.console.editor.layout import KINDS, NAMED, POSES, Shape, as_keys
from tests.robot_app.hardware.scenes import write_room
from tests.slips import with_slips

BLOCK = """\
# The lab.
map: room.map
home: [0.8, 1, 0]

# About zones.
zones:  # area: west, south, east, north
  # The first.
  Cans:    {area: [2.2, 1.5, 3.2, 2.5], takes: pepsican, capacity: 3}
  # The second.
  "no":
    takes:
    - paper
    - coffeecup
    area:
      - 0.2
      - 1.8
      - 1
      - 2.6

# About stairs.
forbidden:
- [1,0.1,2,0.3]
# A lift.
- [3, 0.1, 3.4, 0.3]
places: ~  # None yet.
rooms:
# About the task.
task: |
  (wait 010)
"""
FLOW = """{map: room.map, zones: {a: {area: [1, 1, 2, 2], takes: [paper]},}, places: {}, rooms: null,
  # Doors.
  erase: [[1, 1, 2, 2],
          [2, 2, 3, 2.5]]}"""
FILES = {
    "block": BLOCK,
    "flow": FLOW,
    "bare": "map: room.map",
    "windows": "\ufeff" + BLOCK.replace("\n", "\t\r\n"),
    "old Mac": BLOCK.replace("\n", "\r"),
    "indented": "---\n" + re.sub("(?m)^(?=.)", "  ", BLOCK) + "...\n",
}
COMMENT = re.compile(r"# [^\r\n]*")
NAMES = ["desk", "Straße", "R&D <cans>", "null", "12", "a: b # c", "- it's", "*x", "[1]", "机房", "yes"]


def opened(folder, text):
    path = write_room(folder)
    path.write_bytes(text.encode())
    draft = Draft(path)
    return path, draft, draft.open()


def numbers_for(kind, rng):
    x, y = rng.randint(-20, 60) / 20, rng.randint(0, 50) / 20
    return [x, y, 90.0] if kind in POSES else [x, y] if kind == "places" else [x, y, x + 1, y + 0.5]


def change_at_random(shapes, rng):
    kind, shape = rng.choice(KINDS), rng.choice(shapes or [None])
    name = rng.choice([name for name in NAMES if name not in [each.name for each in shapes]] or [""])
    takes = rng.sample(["paper", "pepsican", "tea cup"], rng.randint(1, 3))
    match rng.choice(["add", "add", "move", "remove", "rename", "retype"]):
        case "add" if name and not (kind in POSES and any(each.kind == kind for each in shapes)):
            shapes.append(
                Shape(kind, numbers_for(kind, rng), name * (kind in NAMED), takes * (kind == "zones"))
            )
        case "move" if shape:
            shape.numbers = numbers_for(shape.kind, rng)
        case "remove" if shape:
            shapes.remove(shape)
        case "rename" if shape and shape.name and name:
            shape.name = name
        case "retype" if shape and shape.takes:
            shape.takes = takes


@pytest.mark.parametrize("style", FILES)
def test_any_changes_are_saved_with_every_comment_and_other_key(tmp_path, style):
    text, rng = FILES[style], random.Random(style)
    for _ in range(4):
        path, draft, saved = opened(tmp_path, text)
        for _ in range(3):
            shapes = copy.deepcopy(saved["shapes"])
            for _ in range(5):
                change_at_random(shapes, rng)
            saved = draft.save(shapes, saved["version"])
            assert as_keys(saved["shapes"]) == as_keys(shapes)
        after = path.read_bytes().decode()
        assert COMMENT.findall(after.replace("a: b # c", "")) == COMMENT.findall(text)
        assert ("(wait 010)" in after, after[0] == "\ufeff") == ("(wait" in text, style == "windows")
        assert set(re.findall("\r\n?|\n", after)) <= set(re.findall("\r\n?|\n", text) or "\n")


@pytest.mark.filterwarnings("error")
def test_a_request_with_slips_is_answered_or_refused_and_leaves_a_file_that_opens(tmp_path):
    path, draft, saved = opened(tmp_path, BLOCK + "dock: [1, 1, 0]\nerase: [[0, 0, 1, 1]]\n")
    before = path.read_text()
    for changed in with_slips(msgspec.json.encode(saved["shapes"]).decode(), 60):
        with suppress(msgspec.DecodeError, InputError):
            shapes = msgspec.json.decode(changed, type=list[Shape])
            path.write_text(before)
            draft.review(shapes, with_floor=True)
            draft.save(shapes, saved["version"])
    assert draft.open()["shapes"]


def test_a_forbidden_area_that_run_would_refuse_is_named(tmp_path):
    _, draft, saved = opened(tmp_path, "map: room.map\nhome: [0.8, 1, 0]\nforbidden: [[50, 50, 51, 51]]")
    [problem] = draft.review(saved["shapes"], with_floor=False)["problems"]
    assert "outside the map" in problem["why"]


def test_only_the_changed_values_change(tmp_path):
    path, draft, saved = opened(tmp_path, BLOCK)
    path.chmod(0o600)
    home, cans, other, *_ = shapes = copy.deepcopy(saved["shapes"])
    home.numbers[0], cans.name, other.name = 0.9, "no", "Cans"
    draft.save(shapes, saved["version"])
    assert path.read_text() == BLOCK.replace("0.8", "0.9").replace("Cans:", "'no':").replace('"no"', "Cans")
    assert path.stat().st_mode & 0o777 == 0o600


def test_other_keys_may_be_edited_meanwhile_but_the_layout_may_not(tmp_path):
    path, draft, saved = opened(tmp_path, BLOCK)
    path.write_text(BLOCK + "time_limit: 5\n")
    draft.save(saved["shapes"][:-1], saved["version"])
    kept = path.read_text()
    assert "time_limit: 5" in kept and "3.4" not in kept
    with pytest.raises(InputError, match="changed elsewhere"):
        draft.save([], saved["version"])
    assert path.read_text() == kept


def test_a_change_that_an_alias_would_spread_is_refused(tmp_path):
    text = "map: room.map\nforbidden:\n  - &desk [2, 1, 3, 2]\nsimulation:\n  obstacles: [*desk]\n"
    path, draft, saved = opened(tmp_path, text)
    with pytest.raises(InputError, match="alias"):
        draft.save([Shape("forbidden", [2, 1, 3, 2.5], origin=0)], saved["version"])
    with pytest.raises(InputError, match="alias"):
        draft.save([], saved["version"])
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([Shape("places", [1, 1], "Desk"), Shape("places", [2, 1], "desk")], "two are named desk"),
        ([Shape("places", [1, 1], "")], "is no name"),
        ([Shape("places", [1, 1], "a\nb")], "is no name"),
        ([Shape("places", [1, 1], "a, b")], "is not one name"),
        ([Shape("rooms", [3, 1, 2, 2], "lab")], "rooms.lab: must be x_min"),
        ([Shape("places", [1, 1], f"desk {n}") for n in range(1001)], "at most 1,000"),
        ([Shape("home", [1, 1])], "must be 3 numbers"),
    ],
)
def test_a_layout_that_no_mission_could_have_is_refused(tmp_path, shapes, cause):
    path, draft, saved = opened(tmp_path, BLOCK)
    with pytest.raises(InputError, match=cause):
        draft.save(shapes, saved["version"])
    assert path.read_text() == BLOCK


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.yaml", "to start one, add --map"),
        ("mission.yaml --map room.map", "leave --map out"),
        ("new.yaml --map missing.map", "missing.map"),
        ("new.yaml --map plan.png", "needs --resolution"),
        ("ros.yaml", "this is a map"),
    ],
)
def test_unusable_input_is_refused_and_nothing_is_written(cli, tmp_path, arguments, cause):
    folder = tmp_path / "mon équipe"
    before = write_room(folder).read_text()
    (folder / "ros.yaml").write_text("image: plan.png\nresolution: 0.05\n")
    status, printed = cli(f"map edit {arguments}")
    assert status == 2 and cause in printed
    assert (folder / "mission.yaml").read_text() == before and not (folder / "new.yaml").exists()
