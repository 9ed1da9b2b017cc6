"""How long `rap lsp` keeps an editor waiting, with 1,000 RAPs in the open file or in 100 files beside it.

Times run from the client's message to the server's answer, on the wall clock.
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench_raps import library
from tests.robot_app.authoring.editor import Editor

REPEATS = 40
SKILLS = """from robot_app import Skill
class Declare(Skill):
    always_on = True
    predicates = ("(key ?k)", "(item ?id ?type ?x)", "(noise ?n)")
    def step(self): ...
class Act(Skill):
    x: float
    def step(self): ...
"""
EDITED = "(define-rap (mine ?type) (method (task-net (sequence (r500 ?type) (navigate 1 2)))))\n"


def report(title, work):
    times_ms = []
    for number in range(REPEATS):
        start = time.perf_counter()
        work(number)
        times_ms.append((time.perf_counter() - start) * 1000)
    print(
        f"  {title}: median {statistics.median(times_ms):.1f} ms, worst {max(times_ms):.1f} ms of {REPEATS}"
    )


def measure(folder, text):
    (folder / "skills.py").write_text(SKILLS)
    start = time.perf_counter()
    editor = Editor(folder)
    assert editor.write("open.rap", text) == []
    print(f"  start, and the first errors: {time.perf_counter() - start:.2f} s")
    call, name, skill = (EDITED.index(word) for word in ("r500", "mine", "navigate"))

    def mistype(number):
        assert len(editor.replace("open.rap", 0, call, call + 1, "xr"[number % 2])) == 1 - number % 2

    report("errors after a keystroke", mistype)
    report(
        "errors after renaming a RAP", lambda n: editor.replace("open.rap", 0, name, name + 1, "wm"[n % 2])
    )
    report("completion of any step", lambda _: editor.ask_at("completion", "open.rap", 0, call).items[0])
    report(
        "completion of an argument", lambda _: editor.ask_at("completion", "open.rap", 0, call + 5).items[0]
    )
    report("hover", lambda _: editor.ask_at("hover", "open.rap", 0, call).contents)
    report("definition of a RAP", lambda _: editor.ask_at("definition", "open.rap", 0, call)[0])
    report("definition of a skill", lambda _: editor.ask_at("definition", "open.rap", 0, skill)[0])
    editor.quit()


def main():
    with TemporaryDirectory() as folder:
        print("1,000 RAPs in the open file")
        measure(Path(folder), EDITED + library(1000))
    with TemporaryDirectory() as folder:
        print("1,000 RAPs in 100 other files")
        raps = library(1000).split("\n;; ")[1:]
        for number in range(100):
            Path(folder, f"{number}.rap").write_text("".join(f";; {each}" for each in raps[number::100]))
        measure(Path(folder), EDITED)


if __name__ == "__main__":
    main()
