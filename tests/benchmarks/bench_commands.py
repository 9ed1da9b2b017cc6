"""Time and peak memory of whole commands, as a user meets them, on usual and on large inputs.

Arguments choose cases by their first word, such as `detect replay`. This process imports none of the product,
because a child's peak memory starts at its parent's.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, ROOT / "run_robot.py"]
REPEAT_FOR_S = 5.0
OFFICE = shlex.quote(str(ROOT / "config/data/office.yaml"))
TURN = "--task '(turn 5)'"
# NEW stands for a path that does not exist yet.
CASES = f"""
--help
init NEW
rap check
rap check 100.rap
rap check 1000.rap
rap test
rap list
rap list --raps 1000.rap
run {TURN}
run hall.yaml {TURN}
replay turn.mcap
replay mission.mcap
replay turn.mcap --html NEW
fork mission.mcap --at 300
diff mission.mcap mission.mcap
diff hour.mcap hour.mcap
export mission.mcap --out NEW
export hour.mcap --out NEW
to-mission mission.mcap --out NEW
to-mission hour.mcap --out NEW
map show {OFFICE} --out NEW.png
map show hall.yaml --out NEW.png
office NEW
office NEW --size 20
explain mission.mcap
explain hour.mcap
explain hour.mcap --at 3590
detect frame.jpg
detect photos/0.jpg
detect photos
detect photos/0.jpg --models 500
detect frame.jpg --metric ehd
detect frame.jpg --metric ehd --models 500
models show
models show 500
models build --coco 10.json --effort 0.2 --out NEW
models build --coco 100.json --effort 0.2 --out NEW
models capture --frames 100 --out NEW
models capture --frames 1000 --out NEW
evaluate --coco 10.json
evaluate --coco 100.json
evaluate --per-cell 3
evaluate
campaign --seeds 1 --jobs 1 {TURN} --out NEW
campaign --seeds 10 --jobs 1 {TURN} --out NEW
sim serve --port 0 --seconds 0
sim serve hall.yaml --port 0 --seconds 0
""".strip().splitlines()
_new_names = (f"new-{number}" for number in count())


def run_once(folder, line, **options):
    """Wall seconds, processor seconds with any child processes', and peak megabytes."""
    arguments = [word.replace("NEW", next(_new_names)) for word in shlex.split(line)]
    with tempfile.TemporaryFile("w+") as output:
        started_s = time.perf_counter()
        process = subprocess.Popen(
            [*PROGRAM, *arguments], cwd=folder, stdout=output, stderr=output, **options
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s, process.returncode = time.perf_counter() - started_s, status
        if status:
            output.seek(0)
            sys.exit(f"{line} failed:\n{output.read()}")
    return (
        wall_s,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    )


def time_command(folder, line, label=None, **options):
    """Quick commands are repeated, and their quickest run is shown."""
    runs = []
    while sum(wall_s for wall_s, _, _ in runs) < REPEAT_FOR_S and len(runs) < 5:
        runs.append(run_once(folder, line, **options))
    print("{:<62}{:6.2f} s wall {:6.2f} s CPU {:5.0f} MB".format(label or line, *min(runs)), flush=True)


def time_first_runs(folder):
    line = f"run {TURN}"
    time_command(folder, line, "first run", env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")})
    if hasattr(os, "sched_setaffinity"):
        confine = partial(os.sched_setaffinity, 0, {max(os.sched_getaffinity(0))})
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "more-kernels")}
        time_command(folder, line, "first run, on one core", env=environment, preexec_fn=confine)


@contextmanager
def served_robot():
    """The options that name a simulated robot and camera on loopback."""
    with subprocess.Popen(
        [*PROGRAM, "sim", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            robot, camera = (server.stdout.readline().split()[-1] for _ in range(2))
            yield f"--robot {robot} --camera {camera}"
        finally:
            server.terminate()
            server.communicate()


def time_commands(folder, chosen):
    for line in CASES:
        if not chosen or line.split()[0] in chosen:
            time_command(folder, line)
    if not chosen or "doctor" in chosen:
        with served_robot() as options:
            time_command(folder, f"doctor {options}", "doctor, against sim serve")
    if not chosen or "first" in chosen:
        time_first_runs(folder)


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.inputs", folder], cwd=ROOT, check=True)
        for line in (
            f"run {TURN} --log turn.mcap",
            "evaluate --per-cell 1",
        ):  # these also compile the kernels
            run_once(folder, line)
        time_commands(folder, sys.argv[1:])


if __name__ == "__main__":
    main()
