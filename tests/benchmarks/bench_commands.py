"""Wall time of whole commands, as a user meets them, on ordinary and on large inputs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

from drivers.sim.studio import shoot

ENTRY = Path(__file__).parents[2] / "run_robot.py"
MOVE_AT_ONCE = ("--task", "(turn 5)")


def time_command(label, folder, *arguments, repeats=3, **environment):
    times_s = []
    for _ in range(repeats):
        started_s = time.perf_counter()
        command = [sys.executable, ENTRY, *arguments]
        subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, check=True)
        times_s.append(time.perf_counter() - started_s)
    print(f"{label:<58}{min(times_s):6.2f} s", flush=True)


def write_large_inputs(folder):
    frame = shoot(1).image
    cv2.imwrite(str(folder / "frame.jpg"), frame)
    cv2.imwrite(str(folder / "photo.jpg"), cv2.resize(frame, (4000, 3000)))
    rap = "(define-rap (errand-{0}) (method go (context (location ? ?x ?y)) (task-net (go-to ?x ?y))))\n"
    (folder / "many.rap").write_text("".join(rap.format(number) for number in range(1000)))
    edge = ["0 0 100000 0", "100000 0 100000 100000", "100000 100000 0 100000", "0 100000 0 0"]
    walls = [f"{x} {y} {x} {y + 7000}" for x in range(5000, 99000, 5000) for y in range(1000, 99000, 10000)]
    (folder / "hall.map").write_text("\n".join(["2D-Map", "LINES", *edge, *walls]) + "\n")
    zones = "zones: {bin: {area: [1, 5, 2.2, 6.2], takes: [paper]}}"
    (folder / "hall.yaml").write_text(f"map: hall.map\nhome: [2, 2, 0]\n{zones}\n")


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_large_inputs(folder)
        time_command("--help", folder, "--help")
        time_command("rap check, shipped library", folder, "rap", "check")
        time_command("rap check, 1,000 RAPs", folder, "rap", "check", "many.rap")
        time_command("rap test, shipped library", folder, "rap", "test")
        time_command("init", folder, "init", "starter", repeats=1)
        cold = {"NUMBA_CACHE_DIR": str(folder / "kernels"), "repeats": 1}
        time_command("first run: compile, start, turn 5 degrees, end", folder, "run", *MOVE_AT_ONCE, **cold)
        time_command("later runs", folder, "run", *MOVE_AT_ONCE)
        time_command("later runs, 100 x 100 m map", folder, "run", "hall.yaml", *MOVE_AT_ONCE)
        time_command("detect, 160 x 120", folder, "detect", "frame.jpg")
        time_command("detect, 4000 x 3000", folder, "detect", "photo.jpg")


if __name__ == "__main__":
    main()
