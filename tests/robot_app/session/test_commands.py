"""`run`, `replay` and `explain` as users call them, with the real controller and simulator."""

import errno
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from config.errors import InputError
from config.mission_file import SHIPPED, load_mission
from drivers.sim.simulator import Simulator
from robot_app.cli.main import main
from robot_app.console.process import Console
from robot_app.control import assembly
from robot_app.outputs import PAGE
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import RobotScore
from robot_app.session.summary import summarise
from tests.robot_app.console.test_server import ask, wait_until

FORMAT_1 = Path(__file__).parent / "format-1.mcap"  # written by release 0.1.0
ENTRY = Path(__file__).parents[3] / "run_robot.py"
MISSION = f"""
map: {json.dumps(str(SHIPPED / "office.map"))}
home: [1.0, 1.0, 0]
zones: {{paper: {{area: [5.4, 8.2, 6.6, 9.4], takes: [paper]}}}}
task: (errand)
simulation: {{placed: [{{type: paper, at: [13.0, 2.5]}}]}}
"""
ERRAND = """
(define-rap (errand)
  (method eastwards
    (context (location home ?x ?y))
    (task-net (t1 (navigate 2.0 1.5)))))
"""
SKILL = """
from robot_app import Skill

class Nod(Skill):
    def step(self):
        return self.succeed()
"""
REPORT_KEYS = {"outcome", "mission_seconds", "wall_seconds", "collisions", "distractors_moved", "items"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mission.yaml").write_text(MISSION, encoding="utf-8")
    Path("errand.rap").write_text(ERRAND)
    return tmp_path


@pytest.fixture
def command(folder, monkeypatch, capsys):
    def call(line):
        monkeypatch.setattr(sys, "argv", ["run-robot", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        captured = capsys.readouterr()
        return ended.value.code, captured.out + captured.err

    return call


def read(name):
    return json.loads(Path(name).read_text())


def test_a_mission_is_logged_reported_replayed_and_explained(command):
    status, text = command("run mission.yaml --raps errand.rap --report out/run.json")
    (log,) = Path("logs").iterdir()
    report = read("out/run.json")
    assert (status, report["outcome"], report["delivered"], report["missed"]) == (0, "completed", 0, 1)
    assert report.keys() >= REPORT_KEYS and 0 < report["cycle_ms"]["p50"] <= report["cycle_ms"]["p99"]
    assert "Left: paper at (13.0, 2.5): its floor was not searched: not-visited" in text
    assert f"Log: {log}" in text

    command("run mission.yaml --raps errand.rap --report again.json")
    timings = {"wall_seconds": 0, "cycle_ms": 0}
    assert read("again.json") | timings == report | timings and len(list(Path("logs").iterdir())) == 2

    Path("mission.yaml").unlink()
    Path("errand.rap").unlink()
    assert command(f"replay {log} --report replay.json --html page.html")[0] == 0
    assert read("replay.json")["cycles"] == report["cycles"] and Path("page.html").stat().st_size > 50_000
    assert command(f"replay {log} --html replay.json")[0] == 2 and PAGE.matches(Path("page.html"))
    assert "chose eastwards" in command(f"explain {log} --at 2")[1]

    Path("other.rap").write_text(ERRAND.replace("2.0 1.5", "2.5 1.5"))
    status, text = command(f"replay {log} --raps other.rap --report replay.json")
    divergence = read("replay.json")["first_divergence"]
    assert (status, divergence["task"], divergence["facts"][0]) == (1, "(errand)", "(location home 1.0 1.0)")
    assert "recorded: (navigate 2.0 1.5) starts" in text and "new:      (navigate 2.5 1.5) starts" in text


def test_replay_asks_for_the_sessions_own_skills(command):
    Path("mine.py").write_text(SKILL)
    assert command("run mission.yaml --skills mine.py --task (nod) --log a.mcap")[0] == 0
    assert b"self.succeed" not in Path("a.mcap").read_bytes()
    status, text = command("replay a.mcap --html page.html")
    assert status == 2 and "--skills mine.py" in text and Path("page.html").exists()
    assert command("replay a.mcap --skills mine.py")[0] == 0


def test_an_unfinished_mission_exits_1(command):
    Path("mission.yaml").write_text(MISSION + "time_limit: 1\n", encoding="utf-8")
    status, text = command("run mission.yaml --raps errand.rap")
    assert status == 1 and "Out of time" in text


def test_an_earlier_report_survives_a_refusal_and_is_gone_once_the_robot_moves(command, monkeypatch):
    Path("r.json").write_text('{"outcome": "completed"}')
    assert command("run mission.yaml --report r.json")[0] == 2
    assert read("r.json") == {"outcome": "completed"}

    def look(*_):
        raise InputError(f"found {sorted(path.name for path in Path().iterdir())}")

    monkeypatch.setattr(Simulator, "exchange", look)
    assert command("run mission.yaml --raps errand.rap --report r.json")[0] == 1
    assert read("r.json")["reason"] == "found ['errand.rap', 'logs', 'mission.yaml']"


@pytest.mark.parametrize("line", ["run mission.yaml", "sim serve --port 0 --seconds 0"])
def test_a_disk_that_fills_under_way_exits_1(command, monkeypatch, line):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("robot_app.outputs.write_whole", full)
    Path("mission.yaml").write_text(MISSION.replace("(errand)", "(wait 0.1)"))
    status, text = command(f"{line} --report r.json")
    assert status == 1 and "r.json: the report cannot be written: No space" in text


def test_a_real_robots_report_is_its_own_account(folder):
    mission, simulation = load_mission("mission.yaml")
    session = Session(mission, 1, Additions([Path("errand.rap")]))
    report = session.run(Simulator(mission, simulation, 1), "/dev/ttyS0", RobotScore(), Path("a.mcap"), ())
    assert (report["outcome"], report["scored_by"], report["items"]) == ("completed", "robot", [])
    assert report.keys() >= REPORT_KEYS and "by the robot's own account" in summarise(report, Path("a.mcap"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run absent.yaml", "absent.yaml"),
        ("run mission.yaml", "errand"),
        ("run --task (colect-trash)", "collect-trash"),
        ("run --log errand.rap", "already exists"),
        ("run mission.yaml --report mission.yaml", "would overwrite"),
        ("run --log a.json --report a.json", "would overwrite"),
        ("run --report .", "a folder"),
        ("run --report /dev/full", "a device"),
        ("run --litter-map a.gif", "must end in .png"),
        ("run --task=", "--task: is empty"),
        ("run \x1b[2J.yaml", "\ufffd[2J.yaml"),
        ("run --camera 0", "--camera goes with"),
        ("run -robotPort ./absent --camera none", "absent"),
        ("replay errand.rap", "errand.rap: not a session log"),
        ("explain absent.mcap", "absent.mcap"),
    ],
)
def test_unusable_input_exits_2_and_leaves_no_trace(command, folder, line, message):
    status, text = command(line)
    assert status == 2 and message in text
    assert sorted(path.name for path in folder.iterdir()) == ["errand.rap", "mission.yaml"]


def test_a_killed_real_time_session_replays_its_reload_without_the_simulator(folder):
    Path("errand.rap").write_text(ERRAND.replace("2.0 1.5", "12.0 8.0"))
    arguments = ["run", "mission.yaml", "--raps", "errand.rap", "--log", "a.mcap", "--speed", "4"]
    with subprocess.Popen([sys.executable, ENTRY, *arguments], stderr=subprocess.PIPE, text=True) as run:
        try:
            while run.poll() is None and not Path("a.mcap").exists():
                time.sleep(0.05)
            Path("errand.rap").write_text(ERRAND)
            assert any("reload accepted" in line for line in run.stderr)
            size = Path("a.mcap").stat().st_size
            while run.poll() is None and Path("a.mcap").stat().st_size == size:
                time.sleep(0.05)
        finally:
            run.kill()
    assert run.returncode == -signal.SIGKILL
    replay = subprocess.run(
        [sys.executable, "-X", "importtime", ENTRY, "replay", "a.mcap", "--report", "replay.json"],
        capture_output=True,
        text=True,
    )
    report = read("replay.json")
    assert (replay.returncode, report["identical"], report["truncated"]) == (0, True, True)
    assert report["cycles"] >= 10
    assert "skills.robot" in replay.stderr and "drivers.sim" not in replay.stderr


def test_a_log_of_the_first_release_opens_whole(command):
    Path("old.mcap").write_bytes(FORMAT_1.read_bytes())
    status, text = command("explain old.mcap --all")
    assert (
        status == 0 and "(search-from 1.0 1.0) chooses go-and-look" in text and "5.9 s  the session" in text
    )
    status, text = command("explain old.mcap --at 4")
    assert status == 0 and "(look-around)  [running" in text and "(location home 1.0 1.0)" in text
    status, text = command("replay old.mcap --html old.html")
    assert (status, text.count("Identical"), text.count("Other code wrote this log")) in (
        (0, 1, 0),
        (1, 0, 1),
    )
    assert Path("old.html").stat().st_size > 50_000

    with Console() as console:
        console.tell(log=str(Path("old.mcap").resolve()))
        wait_until(lambda: ask(console.url, "GET", "/api/overview")[0] == 200)
        overview = json.loads(ask(console.url, "GET", "/api/overview")[1])
    assert (overview["end"], overview["report"]["whole"]["outcome"]) == (5.9, "time-limit")


def test_logged_raps_that_name_a_skill_since_removed_are_a_divergence(command, monkeypatch):
    Path("old.mcap").write_bytes(FORMAT_1.read_bytes())
    kept = [skill for skill in assembly.shipped_skills() if skill.__name__ != "Navigate"]
    monkeypatch.setattr(assembly, "shipped_skills", lambda: kept)
    status, text = command("replay old.mcap --report replay.json --html old.html")
    assert (status, read("replay.json")["first_divergence"]["kind"]) == (1, "start")
    assert "navigate" in text and "Other code wrote this log" in text and Path("old.html").exists()


def test_a_faulty_edit_is_the_users_error_even_against_an_old_log(command):
    Path("old.mcap").write_bytes(FORMAT_1.read_bytes())
    Path("errand.rap").write_text(ERRAND.replace("navigate", "navigat"))
    status, text = command("replay old.mcap --raps errand.rap")
    assert status == 2 and "errand.rap:5:" in text


def test_set_overrides_the_simulation_and_is_refused_for_a_real_robot(command):
    command("run mission.yaml --raps errand.rap --set camera_error.tilt=-2 --report run.json")
    assert read("run.json")["conditions"]["camera"]["tilt_deg"] == -2
    status, text = command("run mission.yaml --set realism=0 --robot tcp://127.0.0.1:9")
    assert status == 2 and "--set" in text
