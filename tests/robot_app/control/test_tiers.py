"""RAPs run the recogniser, resources bind, and a user's parts take the place of ours."""

from pathlib import Path

import pytest

from config.errors import InputError
from config.robot import RobotSettings
from models.recogniser import Recogniser
from raps.errors import RapError
from robot_app import Localiser, Skill
from robot_app.control.catalogue import user_classes
from skills.perception import detectors
from tests.drivers.sim.rooms import partition, room
from tests.robot_app.control.rig import Rig, mission_with
from tests.skills.bench import Bench

PAPER, CAN = {"type": "paper", "at": (2.2, 2.0)}, {"type": "pepsican", "at": (2.6, 2.3)}
LOOK = "(define-rap (look) (method (task-net (head (aim-camera) (until-end rest)) (rest (wait 3)))))"


def found(rig):
    return {fact[2] for fact in rig.facts if fact[0] == "litter"}


class EhdDetectObj(detectors.EhdDetectObj):
    def step(self):
        raise RuntimeError("no eyes")


def test_the_mission_fails_if_ehd_detect_obj_raises():
    rig = Rig(mission_with(), skills=(EhdDetectObj,), placed=[PAPER]).run()
    assert "skill ehd-detect-obj raised RuntimeError: no eyes" in rig.output.reason
    assert (rig.output.ending, found(rig)) == ("fault", set())


@pytest.mark.parametrize(
    ("root", "types"),
    [("", {"paper"}), ("(define-rap (around-every-task) (method (task-net (the-task))))", set())],
)
def test_litter_is_tracked_only_if_the_root_rap_enables_a_detector(root, types):
    rig = Rig(mission_with("(look)"), raps=LOOK + root, placed=[PAPER]).run()
    assert (rig.output.ending, found(rig)) == ("completed", types)


def test_a_users_detector_call_takes_over_from_the_roots_whose_facts_do_not_leak_into_it():
    raps = """
        (define-rap (watch-for ?type)
          (method (task-net (t1 (ehd-detect-obj ?type) (timeout 1) (on-fail timeout :proceed)
                                (wait-for (ehd-detected-obj ?seen) note))
                            (note (remember (saw ?type ?seen))))))
        (define-rap (watch)
          (method (task-net (head (aim-camera) (until-end last))
                            (sequence (t1 (wait) (wait-for (ehd-detected-obj paper) :proceed))
                                      (watch-for coffeecup) (watch-for paper)
                                      (last (wait) (wait-for (ehd-detected-obj paper) :proceed))))))"""
    rig = Rig(mission_with("(watch)", time_limit_s=20.0), raps=raps, placed=[PAPER]).run()
    assert rig.output.ending == "completed"
    assert [fact for fact in rig.facts if fact[0] == "saw"] == [("saw", "paper", "paper")]


@pytest.mark.parametrize("detector", ["(ehd-detect-obj coffeecup)", "(ehd-detect-top :n 2)"])
def test_a_detector_beside_the_mission_does_not_hinder_it(detector):
    raps = (
        f"(define-rap (both) (method (task-net (eyes {detector} (until-end work)) (work (collect-trash)))))"
    )
    rig = Rig(mission_with("(both)"), raps=raps, placed=[PAPER])
    rig.run(until=lambda: ("holding", "paper") in rig.facts)
    assert (rig.output.ending, rig.failures()) == (None, set())


def test_approach_alone_lines_up_with_what_is_in_view():
    rig = Rig(mission_with("(approach paper)"), placed=[PAPER]).run()
    assert rig.output.ending == "completed"
    assert rig.world.true_pose.to_local(*PAPER["at"]) == (
        pytest.approx(0.7, abs=0.35),
        pytest.approx(0, abs=0.1),
    )


def test_the_papers_metric_runs_without_the_cascade(monkeypatch):
    rig, metrics, detect = (
        Rig(mission_with("(collect-trash :metric ehd)"), placed=[CAN]),
        [],
        Recogniser.detect,
    )

    def spy(*arguments, **options):
        metrics.append(options.get("metric", "default"))
        return detect(*arguments, **options)

    monkeypatch.setattr(Recogniser, "detect", spy)
    rig.run(until=lambda: rig.time_s > 6)
    assert set(metrics) == {"ehd"}


def test_a_misspelt_metric_is_refused_before_the_start():
    with pytest.raises(InputError, match=r"task: there is no metric 'edh'.*did you mean 'ehd'"):
        Rig(mission_with("(collect-trash :metric edh)"))
    raps = "(define-rap (mine (?by corelation)) (method (task-net (collect-trash :metric ?by))))"
    with pytest.raises(RapError, match=r"test\.rap:1:24: .*did you mean correlation"):
        Rig(mission_with("(mine)"), raps=raps)


@pytest.mark.parametrize(
    ("use", "resource"),
    [
        (lambda robot: robot.drive(0.3, 0), "base"),
        (lambda robot: robot.driver, "base"),
        (lambda robot: robot.aim_head(0.5, 0), "head"),
        (lambda robot: robot.gripper.close(), "gripper"),
    ],
)
def test_an_undeclared_resource_fails_the_step_with_what_to_declare(use, resource):
    sneak = type("Sneak", (Skill,), {"resources": ("horn",), "step": lambda self: use(self.robot)})
    bench = Bench(skills=[sneak])
    bench.run("sneak")
    raised, failed = bench.runner.drain_reports()
    assert f"must declare resources = ('horn', '{resource}')" in raised[2]
    assert failed == ("sneak", "failed", "skill-error")
    assert (bench.actuators.base.wish, bench.actuators.head.wish) == ((0, 0), None)


class Beep(Skill):
    resources = ("horn",)
    type: str

    def step(self):
        self.remember("beeped", self.type)
        return self.succeed()


class Honk(Beep):
    pass


def test_a_resource_of_the_users_own_binds_like_ours():
    assert ("beeped", "loud") in Rig(mission_with("(beep loud)"), skills=(Beep,)).run().facts
    raps = "(define-rap (din) (method (task-net (beep loud) (honk low))))"
    with pytest.raises(RapError, match="horn"):
        Rig(mission_with("(din)"), raps=raps, skills=(Beep, Honk))


PARTS = {
    "parts.py": """
from robot_app import Detection, Detector, Localiser
from noting import Note

class Wheels(Localiser):
    def update(self, step, echoes):
        from tuning import ERROR_M
        self.pose, self.error_m = self.pose.compose(step), ERROR_M

class Keys(Detector):
    types = ("keys",)
    def detect(self, image, view):
        import sizes.boxes
        return [Detection("keys", 0.9, sizes.boxes.MIDDLE)]
""",
    "noting.py": """
from __future__ import annotations
from typing import Literal
from robot_app import Skill

class Note(Skill):
    pitch: Literal["low", "high"]
    def step(self):
        return self.succeed()
""",
    "tuning.py": "ERROR_M = 0.0123",
    "sizes/boxes.py": "MIDDLE = (75, 40, 10, 10)",
    "other/parts.py": "from noting import Hum",
    "other/noting.py": "from robot_app import Skill\nclass Hum(Skill):\n    def step(self): pass",
}


def test_a_localiser_and_a_detector_come_from_a_file_that_imports_its_siblings(tmp_path):
    for name, text in PARTS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    classes = (*user_classes(tmp_path / "parts.py"), *user_classes(tmp_path / "other/parts.py"))
    assert [each.__name__ for each in classes] == ["Note", "Wheels", "Keys", "Hum"]
    raps = LOOK + "(define-rap (mine) (method (task-net (sequence (note high) (look)))))"
    rig = Rig(mission_with("(mine)", zones={}), raps=raps, skills=classes).run()
    assert (rig.output.ending, found(rig)) == ("completed", {"keys"})
    assert rig.output.telemetry.position_error_m == 0.0123


def test_a_prepare_that_raises_is_one_message_and_exit_2(cli):
    Path("mine.py").write_text(
        "from robot_app import Skill\nclass Arm(Skill):\n    def step(self): pass\n"
        "    @classmethod\n    def prepare(cls): raise OSError('no arm')"
    )
    status, output = cli("run --skills mine.py --task (arm)")
    assert (status, output) == (2, "mine.py:5: skill arm cannot be prepared: OSError: no arm\n")


def test_a_bigger_body_changes_what_is_passable():
    mission = mission_with("(wait 1)", room(partition(0.8)))
    assert Rig(mission).controller.account.search.unreachable() == []
    with pytest.raises(InputError, match=r"zones\.cans: is unreachable"):
        Rig(mission.model_copy(update={"robot": RobotSettings(body={"width_m": 0.75})}))


@pytest.mark.parametrize("far_m", [500, -500])
def test_a_localiser_that_leaves_the_map_fails_the_task_and_moves_nothing(far_m):
    class Astray(Localiser):
        def update(self, step, echoes):
            self.pose = self.pose._replace(x=far_m, y=far_m)

    raps = "(define-rap (later) (method (task-net (sequence (wait 3) (go-to 3 2)))))"
    rig = Rig(mission := mission_with("(later)"), raps=raps, skills=(Astray,)).run()
    assert (rig.output.ending, rig.failures()) == ("fault", {"no-path", "stuck"})
    assert rig.world.true_pose[:2] == pytest.approx(mission.home[:2], abs=0.05)
