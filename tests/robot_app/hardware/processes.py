"""The command line in processes of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.robot_app.hardware.scenes import write_room

RUN_ROBOT = [sys.executable, str(Path(__file__).parents[3] / "run_robot.py")]
COLLECT_ONE = """
(define-rap (collect-one)
  (method only (task-net (sequence (fetch pepsican) (sort-load)))))
"""
CRUISE = '''
import time
from pathlib import Path

from robot_app import Skill

HERE = Path(__file__).parent


class Cruise(Skill):
    """Drive ahead. A file beside this one makes it hang or raise."""

    resources = ("base",)

    def step(self):
        while (HERE / "hang").exists():
            time.sleep(0.02)
        if (HERE / "raise").exists():
            raise SystemError("a skill broke")
        self.robot.drive(0.2, 0.0)
'''


@contextmanager
def started(*arguments):
    with subprocess.Popen(
        [*RUN_ROBOT, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def cruising(folder, address):
    (folder / "cruise.py").write_text(CRUISE)
    mission = write_room(folder, "task: (cruise)\n", length_mm=20_000)
    files = ("--skills", folder / "cruise.py", "--log", folder / "run.mcap", "--report", folder / "run.json")
    return started("run", mission, "--robot", address, "--camera", "none", *files)


def collect_one_over_a_link(folder, *link_options):
    """The controller's report, and the simulator's."""
    mission = write_room(folder)
    (folder / "one.rap").write_text(COLLECT_ONE)
    with started("sim", "serve", mission, "--report", folder / "truth.json", *link_options) as server:
        robot, camera = (server.stdout.readline().split()[1] for _ in range(2))
        task = ("--raps", folder / "one.rap", "--task", "(collect-one)")
        files = ("--log", folder / "run.mcap", "--report", folder / "run.json")
        with started("run", mission, "--robot", robot, "--camera", camera, *task, *files) as controller:
            output = controller.communicate(timeout=400)
        server.terminate()
        assert server.wait(60) == 0
    assert (folder / "run.json").exists(), output
    return [json.loads((folder / name).read_text()) for name in ("run.json", "truth.json")]
