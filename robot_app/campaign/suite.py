"""Mission files as tests: each runs once, with its own seed, and is held to what it expects."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from config.errors import InputError
from config.mission_file import MissionFile, load_mission
from config.reading.yaml_file import YamlFile
from robot_app.campaign.causes import Report
from robot_app.campaign.trial import Result, Trial
from robot_app.campaign.workers import local_workers
from robot_app.outputs import SUITE_NAME
from robot_app.session.expectations import has_passed, unmet_expectations
from robot_app.session.preparing import Additions
from robot_app.session.summary import report_lines

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def find_trials(paths: Sequence[Path], additions: Additions) -> list[Trial]:
    """A folder stands for the missions beneath it. Raises InputError for one that is unusable."""
    files = {
        file.resolve(): file for path in paths for file in (_missions_in(path) if path.is_dir() else [path])
    }
    trials = []
    for file in files.values():
        mission, simulation = load_mission(file)
        trials.append(Trial(file.as_posix(), mission, simulation, simulation.seed, additions))
    return trials


def run_trials(trials: Sequence[Trial], jobs: int | None) -> Iterator[Result]:
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        local_workers(jobs, Path(scratch)) as workers,
    ):
        try:
            yield from workers.run(trials)
        except BrokenExecutor:
            raise OSError("a worker was killed, so the suite has no result") from None


def why_failed(report: Report) -> list[str]:
    if has_passed(report):
        return []
    return unmet_expectations(report) or [f"{report['outcome']}: {report['reason']}"]


def as_junit(reports: Sequence[Report]) -> bytes:
    totals = {
        "name": SUITE_NAME,
        "tests": str(len(reports)),
        "failures": str(sum(not has_passed(report) for report in reports)),
        "errors": "0",
        "time": f"{sum(report['wall_seconds'] for report in reports):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for report in reports:
        case = ElementTree.SubElement(
            suite, "testcase", classname="missions", name=report["name"], time=f"{report['wall_seconds']:.3f}"
        )
        if causes := why_failed(report):
            failure = ElementTree.SubElement(case, "failure", message=causes[0])
            failure.text = "\n".join([*causes, f"Log: {report['log']}"])
        ElementTree.SubElement(case, "system-out").text = "\n".join(report_lines(report))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _missions_in(folder: Path) -> list[Path]:
    found = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.casefold() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and _is_mission(file)
    )
    if not found:
        raise InputError(f"{folder}: this folder holds no mission file")
    return found


def _is_mission(file: Path) -> bool:
    """Maps and robots are YAML too. One key of a mission's is enough, so a slip in another hides no test."""
    data = YamlFile(file).data
    return isinstance(data, dict) and not data.keys().isdisjoint(MissionFile.model_fields)
