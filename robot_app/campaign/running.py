"""Runs a campaign to its end, or takes one up where it was interrupted."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from robot_app.campaign.causes import Report
from robot_app.campaign.folder import Folder
from robot_app.campaign.plan import Plan
from robot_app.campaign.statistics import summarise
from robot_app.campaign.summary import describe_run
from robot_app.campaign.trial import Trial
from robot_app.campaign.workers import cluster_workers, local_workers
from robot_app.session.compiling import announce_compilation
from robot_app.session.running import Session
from robot_app.session.scoring import SimulatorScore
from robot_app.session.terminal import printable


def run_campaign(
    plan: Plan,
    seeds: range,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    begin: Callable[[], None],
) -> Report | None:
    """The report; None if the campaign was cut short. `begin` is called once nothing is left to refuse."""
    with announce_compilation():
        for trial in plan.first_trials(seeds):
            rehearse(trial)
    folder = Folder(out, plan.fingerprint())
    names = plan.names(seeds)
    runs = {name: report for name in names if (report := folder.finished(name))}
    if runs:
        _say(f"Resuming in {folder.path}: {len(runs)} of {len(names)} missions have already run.")
    try:
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            cluster_workers(scheduler, jobs) if scheduler else local_workers(jobs, Path(scratch)) as workers,
            _progress(len(runs), len(names)) as show,
        ):
            begin()
            for result in workers.run(plan.trials(seeds, folder.path, skip=set(runs))):
                runs[result.report["name"]] = report = folder.keep(result)
                show(len(runs), report)
    except (KeyboardInterrupt, BrokenExecutor) as error:
        cause = "Interrupted" if isinstance(error, KeyboardInterrupt) else "A worker was killed"
        _say(f"{cause} after {len(runs)} of {len(names)} missions. The same command resumes.")
        return None
    return {"folder": str(folder.path), **summarise([runs[name] for name in names])}


def rehearse(trial: Trial) -> None:
    """Refuses unusable RAPs and models once, and compiles the kernels once, rather than in every worker."""
    session = Session(trial.mission, trial.seed, trial.additions)
    world = session.stage(trial.simulation).world
    session.check_expectations(SimulatorScore(world))
    world.photograph()
    world.ping(0.0, 0.0, 0.0)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def _progress(done: int, total: int) -> Iterator[Callable[[int, Report], None]]:
    """A bar on a terminal, with a line for each failure; otherwise a line for each run."""
    is_terminal = sys.stderr.isatty()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=600)
    task = bar.add_task("Missions", total=total, completed=done)

    def show(count: int, report: Report) -> None:
        bar.update(task, completed=count)
        if not is_terminal:
            _say(f"[{count}/{total}] {describe_run(report)}")
        elif report["causes"]:
            bar.console.out(printable(describe_run(report)), highlight=False)

    if not is_terminal:
        yield show
        return
    with bar:
        yield show
