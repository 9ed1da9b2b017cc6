"""`fork` and `diff` as users call them."""

import math
import signal
from pathlib import Path

import pytest

from config.mission_file import load_mission
from config.simulation import Simulation
from drivers.sim.machine.wheels import Wheels
from drivers.sim.simulator import Simulator
from robot_app import open_log
from robot_app.control.cycle import OperatorEvent
from robot_app.session.forking.staging import ITEM_RADIUS_M, Floor, stage_litter
from robot_app.session.log.reader import LogReader
from robot_app.session.preparing import Additions
from robot_app.session.running import Session
from robot_app.session.scoring import RobotScore
from tests.robot_app.session.chores import RAP, read
from tests.robot_app.session.scripted import At

DAWDLE = """
from robot_app import Skill

class Dawdle(Skill):
    def start(self):
        self.until_s = self.now_s + {seconds}

    def step(self):
        return self.succeed() if self.now_s >= self.until_s else None
"""


def cycles(name):
    with LogReader(Path(name)) as reader:
        return [(reader.senses(cycle), cycle.raw_output) for cycle in reader.cycles()]


def report_in(name):
    with LogReader(Path(name)) as reader:
        return reader.closing.report


def test_an_unchanged_fork_needs_only_the_log_and_repeats_every_byte_and_frame(chore):
    for name in ("chore.yaml", "room.map", "robot.yaml", "chore.rap"):
        Path(name).unlink()
    assert chore("fork a.mcap --at 2 --log b.mcap --report b.json")[0] == 1
    assert cycles("b.mcap") == cycles("a.mcap")
    assert read("b.json")["fork"] == {
        "log": "a.mcap",
        "seconds": 2,
        "estimate": False,
        "why": "",
        "under_way": [],
    }
    status, text = chore("diff a.mcap b.mcap")
    assert status == 0 and "The runs agree." in text


def test_an_edit_is_shown_to_help_and_its_log_replays_and_forks_in_turn(chore):
    assert chore("fork a.mcap --at 2 --raps mended/chore.rap --log b.mcap")[0] == 0
    assert cycles("b.mcap")[:20] == cycles("a.mcap")[:20]
    noted = [
        [row["start"] for row in open_log(log)["facts"] if row["predicate"] == "noted"]
        for log in ("a.mcap", "b.mcap")
    ]
    assert noted[0] == noted[1] == [1.1, 2.6]

    status, text = chore("diff a.mcap b.mcap --report diff.json")
    report = read("diff.json")
    assert (status, report["first_divergence"]["task"]) == (1, "(finish)")
    assert report["first_divergence"]["b"][0] == "(finish) chooses rest" and "these differ: chore.rap" in text
    assert report["results"]["outcome"] == {"a": "fault", "b": "completed"}
    assert report["failures"] == [{"failure": "finish: no-luck", "a": 1, "b": 0}]

    assert chore("replay b.mcap")[0] == 0
    assert chore("fork b.mcap --at 3 --raps chore.rap --log c.mcap")[0] == 1
    assert chore("diff a.mcap c.mcap")[0] == 0


def test_a_fork_says_which_edited_task_was_under_way_already(chore):
    Path("chore.rap").write_text(RAP.replace("1.4 1.25", "1.5 1.25"))
    assert "next choice of method: (chore)." in chore("fork a.mcap --at 3 --raps chore.rap")[1]


def test_an_edited_skill_that_acts_before_the_moment_forks_from_there(chore):
    Path("mine.py").write_text(DAWDLE.format(seconds=0.5))
    Path("two.rap").write_text("(define-rap (two) (method m (task-net (sequence (dawdle) (wait 1)))))")
    chore("run chore.yaml --raps chore.rap --raps two.rap --skills mine.py --task (two) --log b.mcap")
    ended_s = next(row["end"] for row in open_log("b.mcap")["tasks"] if row["call"] == "(dawdle)")
    assert "add --skills mine.py" in chore("fork b.mcap --at 1")[1]
    Path("mine.py").write_text(DAWDLE.format(seconds=0.8))
    status, text = chore(f"fork b.mcap --at {ended_s + 0.5} --skills mine.py --report c.json")
    fork = read("c.json")["fork"]
    assert (status, fork["estimate"], fork["seconds"]) == (0, False, pytest.approx(ended_s - 0.1))
    assert "since mine.py then changes the run" in text


def test_an_edited_fork_from_within_a_pause_goes_on(chore):
    mission, simulation = load_mission("chore.yaml")
    orders = At({10: OperatorEvent("pause"), 20: OperatorEvent("stop")})
    Session(mission, 5, Additions([Path("chore.rap")])).simulate(simulation, Path("b.mcap"), [orders])
    assert chore("fork b.mcap --at 1.5 --raps mended/chore.rap")[0] == 0


def test_a_real_robots_log_forks_as_an_estimate_staged_from_its_beliefs(chore):
    mission, simulation = load_mission("chore.yaml")
    session = Session(mission, 5, Additions([Path("chore.rap")]))
    session.run(Simulator(mission, simulation, 5), "/dev/ttyS0", RobotScore(), Path("real.mcap"), ())
    believed = open_log("real.mcap")["poses"][-3]
    status, text = chore(f"fork real.mcap --at {believed['seconds']} --raps mended/chore.rap --log b.mcap")
    assert status == 0 and "An estimate" in text and "a real robot's" in text
    staged, (can,) = open_log("b.mcap")["poses"][0], report_in("b.mcap")["items"]
    assert believed["x"] > 1.2 and math.dist(can["start"], (2.6, 1.3)) < 0.3
    for column in ("x", "y", "heading"):
        assert staged[column] == pytest.approx(believed[column], abs=0.01) == staged[f"true_{column}"]
    assert chore("replay b.mcap")[0] == 0
    assert "B is an estimate" in chore("diff real.mcap b.mcap")[1]


def test_a_log_that_todays_simulator_cannot_repeat_forks_as_an_estimate(chore, monkeypatch):
    monkeypatch.setattr(Wheels, "roll", lambda _, left, right: (0.97 * left, 0.97 * right))
    assert "today's simulator repeats that log only" in chore("fork a.mcap --at 7 --log b.mcap")[1]
    assert report_in("b.mcap")["fork"]["estimate"] and not list(Path().glob(".draft*"))


def test_a_fork_that_is_interrupted_before_its_moment_leaves_nothing(chore, monkeypatch):
    monkeypatch.setattr(Wheels, "roll", lambda *_: signal.raise_signal(signal.SIGINT))
    before = sorted(Path().rglob("*"))
    assert chore("fork a.mcap --at 7 --log b.mcap --report b.json")[0] != 0
    assert sorted(Path().rglob("*")) == before


def test_a_log_of_the_first_release_forks_as_an_estimate(cli):
    assert "An estimate" in cli(f"fork '{Path(__file__).with_name('format-1.mcap')}' --at 4")[1]


def test_beliefs_that_cannot_be_true_are_moved_to_where_they_can(chore):
    floor = Floor(mission := load_mission("chore.yaml")[0])
    assert 0.25 < floor.place_robot(mission.home._replace(x=2, y=0.1)).y < 0.4
    first, second = stage_litter(
        floor, [("paper", (4.1, 2))] * 2 + [("unicorn", (2, 2))], Simulation()
    ).placed
    assert first.at[0] < 4 - ITEM_RADIUS_M and math.dist(first.at, second.at) > 2 * ITEM_RADIUS_M


def test_a_cut_log_parts_from_the_whole_one_at_its_end(chore):
    data = Path("a.mcap").read_bytes()
    Path("cut.mcap").write_bytes(data[:-60_000])
    status, text = chore("diff a.mcap cut.mcap")
    assert status == 1 and "B is truncated" in text and "the log ends" in text
    chore("fork cut.mcap --at 1 --log b.mcap")
    assert cycles("b.mcap") == cycles("a.mcap")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fork a.mcap --at 600", "past the log's end"),
        ("fork a.mcap --at 2 --log chore.rap", "already exists"),
        ("fork a.mcap --at 2 --report a.mcap", "would overwrite"),
        ("fork a.mcap --at 2 --raps broken.rap", "broken.rap:1:"),
        ("fork chore.yaml --at 2", "not a session log"),
        ("diff a.mcap chore.yaml", "not a log, a report or a campaign's folder"),
        ("diff a.mcap mended", "holds no campaign"),
    ],
)
def test_unusable_input_exits_2_and_leaves_no_trace(chore, line, message):
    Path("broken.rap").write_text("(define-rap (finish) (method m (task-net (navigat 1 1))))")
    before = sorted(Path().rglob("*"))
    status, text = chore(line)
    assert (status, message in text, sorted(Path().rglob("*"))) == (2, True, before), text
