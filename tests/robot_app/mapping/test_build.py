import gzip
import lzma
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import zstandard

from config.errors import InputError
from config.geometry import Pose
from config.mission_file import load_mission
from config.occupancy import distances_to_segments
from robot_app.mapping.opening import open_recording
from tests.robot_app.mapping.recorders import Bag, carmen
from tests.skills.estimation.mapping.drives import Laser, along, errors_m, record, ring

WALLS, CORNERS = ring(9, 7, cabinets_per_m=0.4)
POSES = along([*CORNERS, CORNERS[0]], 0.6, 20)
SWEEPS = record(WALLS, POSES, Laser(Pose(0.25, 0, 0)))
ASKEW = Laser(Pose(0.2, -0.15, 2.0), 270, 181)
ASKEW_SWEEPS = record(WALLS, POSES, ASKEW)


def assert_built(cli, recording, saying="", count=None):
    status, output = cli(f"map build {recording} --out made")
    assert (status, saying in output) == (0, True), output
    rows = np.loadtxt("made/trajectory.tum")
    assert rows[:, 0].tolist() == [each.time_s for each in SWEEPS[:count]]
    assert errors_m(rows[:, 1:], POSES[:count]).max() < 0.08


def write_bag(path, storage, is_upside_down=False, odometry="topic", is_mounted=True, clock_error_s=0):
    with Bag(path, storage) as bag:
        if is_mounted:
            bag.transform("/tf_static", 1, "base_link", "plate", Pose(0.1, 0, 0))
            bag.transform("/tf_static", 1, "plate", "laser", Pose(0.1, -0.15, 2.0), 180 * is_upside_down)
        for time_s, pose, scan in ASKEW_SWEEPS:
            ranges_m = scan.ranges_m[:: -1 if is_upside_down else 1].copy()
            ranges_m[::17], ranges_m[3::23] = np.nan, 0
            bag.scan("/scan", time_s, "laser", scan._replace(ranges_m=ranges_m))
            if odometry == "topic":
                bag.odometry(time_s, pose, clock_error_s)
            else:
                bag.transform("/tf", time_s, "odom", "base_link", pose)


def write_short_bag(path, storage):
    with Bag(path, storage) as bag:
        for time_s, pose, scan in SWEEPS[:2]:
            bag.odometry(time_s, pose)
            bag.scan("/scan", time_s, "base_link", scan)


@pytest.mark.parametrize("kind", ["FLASER", "ROBOTLASER1"])
def test_a_carmen_log_gives_a_map_that_a_mission_can_use(cli, kind):
    Path("run.log").write_text(carmen(SWEEPS, kind))
    assert_built(cli, "run.log")
    mission, _ = load_mission("made/mission.yaml")
    assert mission.home == pytest.approx(POSES[0])
    corners = np.reshape(mission.floor_map.lines, (-1, 2))
    assert np.quantile(distances_to_segments(corners, WALLS).min(axis=1), 0.95) < 0.1


def test_a_carmen_log_takes_the_mounting_from_its_parameter_if_the_poses_do_not_give_it(cli):
    Path("run.log").write_text("PARAM robot_frontlaser_offset 0.25 nohost 0\n" + carmen(SWEEPS, "RAWLASER1"))
    assert_built(cli, "run.log")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: lzma.compress(text.encode(), preset=0),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
        lambda text: zstandard.compress(text.encode()),
    ],
)
def test_packed_and_windows_files_read_as_the_plain_one(tmp_path, save):
    (tmp_path / "log").write_bytes(save(carmen(SWEEPS)))
    with open_recording(tmp_path / "log", None) as recording:
        read = [each.scan.ranges_m for each in recording.sweeps()]
    assert np.allclose(read, [each.scan.ranges_m for each in SWEEPS], atol=0.006)


def test_a_log_that_is_cut_off_is_mapped_as_far_as_it_goes(cli):
    Path("run.log").write_text(carmen(SWEEPS)[:-300] + "\n# The battery died here.\n")
    assert_built(cli, "run.log", "cut off", -1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("ODOM 0 0 0 0 0 0 1 nohost 1\n", "no laser scans"),
        (carmen(SWEEPS[:3]).replace("FLASER 181", "FLASER 180", 1), "run.log:4: not a usable FLASER line"),
        ("FLASER 3 81 81 81 0 0 0 0 0 0 1 nohost 1\n", "no usable returns"),
        ("FLASER 99999999999 1\nFLASER\n", "outside the limits"),
        ("PK\x03\x04", "an archive; unpack it"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=["empty", "no scans", "a faulty line", "no returns", "too many beams", "a zip file", "a pointer"],
)
def test_an_unusable_log_is_refused_with_the_cause(cli, text, cause):
    Path("run.log").write_text(text)
    status, output = cli("map build run.log --out made")
    assert (status, cause in output, list(Path().glob("made/*"))) == (2, True, [])


def test_a_damaged_carmen_log_is_read_or_refused(tmp_path):
    random = np.random.default_rng(0)
    words = carmen(record(WALLS, POSES[:2], Laser(beams=3)), "ROBOTLASER1").split(" ")
    for _ in range(150):
        changed = list(words)
        changed[random.integers(len(words))] = random.choice(
            ["", "nan", "-1", "1e999", "x", "1,5", "\n", "0"]
        )
        (tmp_path / "log").write_text(" ".join(changed))
        with suppress(InputError), open_recording(tmp_path / "log", None) as recording:
            assert all(np.isfinite([each.time_s, *each.scan.fired_from]).all() for each in recording.sweeps())


@pytest.mark.parametrize(
    ("name", "storage", "options"),
    [
        ("run.bag", "ros1", {"odometry": "tf"}),
        ("run", "MCAP", {"is_upside_down": True}),
        ("run", "SQLITE3", {"clock_error_s": 300}),
    ],
)
def test_a_bag_gives_the_laser_s_mounting(cli, name, storage, options):
    write_bag(name, storage, **options)
    assert_built(cli, name)


def test_a_mounting_that_was_not_recorded_is_worked_out(cli):
    write_bag("run.bag", "ros1", is_mounted=False)
    assert_built(cli, "run.bag", "By its motion it is at 0.2")


def test_of_several_lasers_a_level_one_is_used(cli):
    with Bag("run.bag", "ros1") as bag:
        bag.transform("/tf_static", 1, "base_link", "dipped", Pose(0, 0, 0), pitch_deg=30)
        bag.transform("/tf_static", 1, "base_link", "level", Pose(0.25, 0, 0))
        for time_s, pose, scan in SWEEPS:
            bag.odometry(time_s, pose)
            bag.scan("/scan", time_s, "dipped", scan._replace(ranges_m=np.ones(181)))
            bag.scan("/front", time_s, "level", scan)
    assert_built(cli, "run.bag", "several lasers: /front, /scan. /front was used")
    assert "tilted by 30 degrees" in cli("map build run.bag --out made --laser scan")[1]
    assert "its lasers are /front, /scan" in cli("map build run.bag --out made --laser rear")[1]


def test_a_bag_with_no_scans_or_no_end_is_refused_with_the_cause(cli):
    with Bag("wheels.bag", "ros1") as bag:
        bag.odometry(1, POSES[0])
    assert cli("map build wheels.bag --out made") == (
        2,
        "wheels.bag: it has no laser scans (sensor_msgs/LaserScan); its topics are /odom\n",
    )
    Path("cut.bag").write_bytes(Path("wheels.bag").read_bytes()[:-900])
    status, output = cli("map build cut.bag --out made")
    assert (status, output.startswith("cut.bag: the bag is cut off")) == (2, True)


@pytest.mark.parametrize(
    ("limit", "name", "things"),
    [
        ("bags.MOST_SCANS", "run.bag", "scans"),
        ("bags.MOST_POSES", "run.bag", "poses and transforms"),
        ("bags.MOST_BEAMS", "run.bag", "beams in a scan"),
        ("carmen.MOST_SCANS", "run.log", "scans"),
        ("carmen.MOST_MB", "run.log", "MB of text"),
    ],
)
def test_a_recording_past_a_limit_is_refused_as_it_is_opened(tmp_path, monkeypatch, limit, name, things):
    write_short_bag(tmp_path / "run.bag", "ros1")
    (tmp_path / "run.log").write_text(carmen(SWEEPS[:2]))
    monkeypatch.setattr(f"robot_app.mapping.{limit}", 0)
    with pytest.raises(InputError, match=f"limit of 0 {things}"), open_recording(tmp_path / name, None):
        pass


@pytest.mark.parametrize(("storage", "name"), [("ros1", "run"), ("MCAP", "run/run.mcap")])
def test_a_damaged_bag_is_read_or_refused(tmp_path, storage, name):
    write_short_bag(tmp_path / "run", storage)
    path, random = tmp_path / name, np.random.default_rng(0)
    sound = path.read_bytes()
    for at in random.integers(len(sound), size=12):
        path.write_bytes(sound[:at] + random.bytes(2) + sound[at + 2 :])
        with suppress(InputError), open_recording(path, None) as recording:
            assert all(np.isfinite([each.time_s, *each.scan.fired_from]).all() for each in recording.sweeps())


def test_only_an_earlier_map_is_replaced_and_an_edited_mission_is_kept(cli):
    Path("run.log").write_text(carmen(SWEEPS[:5]))
    cli("map build run.log --out made")
    Path("made/mission.yaml").write_text("# mine")
    assert (cli("map build run.log --out made")[0], Path("made/mission.yaml").read_text()) == (0, "# mine")
    Path("made/map.yaml").write_text("image: mine.pgm")
    assert (cli("map build run.log --out made")[0], Path("made/map.yaml").read_text()) == (
        2,
        "image: mine.pgm",
    )
