"""`map build`: its accuracy and time on the real Freiburg run, and on ever longer recordings."""

import lzma
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.robot_app.mapping.recorders import carmen
from tests.skills.estimation.mapping.drives import along, errors_m, record, ring

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def build(recording, folder):
    """The trajectory as rows of time, x, y and heading, and the cost of the whole command."""
    command = [sys.executable, ROOT / "run_robot.py", "map", "build", recording, "--out", folder]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    rows = np.loadtxt(folder / "trajectory.tum")
    cost = f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
    return np.column_stack([rows[:, :3], 2 * np.arctan2(rows[:, 6], rows[:, 7])]), cost


def spaced(trajectory):
    """The indices of scans that are as far apart as they can be, within a metre and 30 degrees."""
    kept = [0]
    for index, (_, x, y, heading_rad) in enumerate(trajectory[2:], 1):
        _, last_x, last_y, last_rad = trajectory[kept[-1]]
        if np.hypot(x - last_x, y - last_y) > 1 or np.cos(heading_rad - last_rad) < np.cos(np.radians(30)):
            kept.append(index)
    return kept


def freiburg(folder):
    scorer, recording = (
        runpy.run_path(f"{SHARED}/baselines/score_relations.py"),
        SHARED / "recordings/fr079.clf.xz",
    )
    whole, cost = build(recording, folder)
    errors = scorer["errors"](whole.tolist(), scorer["rows"](SHARED / "recordings/fr079.relations.xz", 8))
    print(f"Freiburg 079, {len(errors)} relations: {scorer['summary'](errors)}; {cost}")
    scans, kept = (
        [
            line
            for line in lzma.decompress(recording.read_bytes()).decode().splitlines()
            if line.startswith("FLASER")
        ],
        spaced(whole),
    )
    (folder / "thin.log").write_text("".join(scans[index] + "\n" for index in kept))
    thin, cost = build(folder / "thin.log", folder)
    apart_m = errors_m(thin[:, 1:], whole[kept, 1:])
    apart = f"{apart_m.mean():.3f} m from that, at worst {apart_m.max():.3f} m"
    print(f"  {len(kept)} of its scans: {apart}; {cost}")


def laps(folder):
    walls, corners = ring(40, 25)
    for count in (2, 8, 32):
        poses = along(corners * count, 0.5, 15)
        (folder / "laps.log").write_text(carmen(record(walls, poses)))
        trajectory, cost = build(folder / "laps.log", folder)
        worst_m = errors_m(trajectory[:, 1:], poses).max()
        print(f"{count} made-up laps, {len(poses)} scans: at worst {worst_m:.2f} m out; {cost}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if SHARED.is_dir():
            freiburg(Path(scratch))
        laps(Path(scratch))
