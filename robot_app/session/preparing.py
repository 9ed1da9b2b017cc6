"""Reads and checks everything that a session needs, before any robot is touched."""

import hashlib
import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from config.extras import DISTRIBUTION
from config.mission import Mission
from raps.sources import read_sources
from robot_app.control.catalogue import user_classes
from robot_app.control.cycle import Setup
from robot_app.session.log import format as fmt

if TYPE_CHECKING:
    from robot_app.control.controller import Controller

CODE = "the controller's code"
_CONTROLLER_FOLDERS = (
    "config",
    "drivers",
    "memory",
    "models",
    "raps",
    "skills",
    "robot_app/control",
    "robot_app/planner",
)
_DISTRIBUTIONS = (DISTRIBUTION, "numpy", "numba", "llvmlite", "scipy", "opencv-python-headless")


@dataclass(frozen=True)
class Additions:
    """What a user brings beside the mission."""

    rap_paths: Sequence[Path] = ()
    skill_paths: Sequence[Path] = ()
    models_path: Path | None = None
    given_classes: Sequence[type] = ()  # from a Python program, rather than from a file

    def classes(self) -> tuple[type, ...]:
        return (*(each for path in self.skill_paths for each in user_classes(path)), *self.given_classes)

    def as_options(self) -> dict[str, Any]:
        """For another process to give the same on its command line, from any folder."""
        return {
            "raps": [str(path.resolve()) for path in self.rap_paths],
            "skills": [str(path.resolve()) for path in self.skill_paths],
            "models": self.models_path and str(self.models_path.resolve()),
        }

    def skill_files(self) -> tuple[fmt.SkillFile, ...]:
        files = [
            fmt.SkillFile(path.name, hashlib.sha256(path.read_bytes()).hexdigest())
            for path in self.skill_paths
        ]
        return (*files, *(fmt.SkillFile(f"<a file with {each.__name__}>", "") for each in self.given_classes))


def read_setup(mission: Mission, seed: int, additions: Additions) -> Setup:
    sources, classes = read_sources(additions.rap_paths), additions.classes()

    from models.library import Library  # it loads kernels, so not before the quick checks

    return Setup(mission, sources, Library.load(additions.models_path), classes, seed)


def build_controller(setup: Setup) -> "Controller":
    from robot_app.control.controller import Controller  # slow, so not before the inputs have been read

    return Controller(setup)


def describe_setup(setup: Setup, additions: Additions) -> fmt.Preamble:
    return fmt.Preamble(
        format_version=fmt.FORMAT_VERSION,
        versions=current_versions(),
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        seed=setup.seed,
        mission=setup.mission.model_dump(mode="json"),
        rap_sources=setup.rap_sources,
        skill_files=additions.skill_files(),
        types=setup.library.types,
    )


def current_versions() -> dict[str, str]:
    """What exact replay depends on."""
    versions = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for name in _DISTRIBUTIONS:
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            versions[name] = "unknown"
    return versions | {CODE: _fingerprint_of_code()}


def _fingerprint_of_code() -> str:
    """A clone keeps its version number while its code is edited."""
    digest, root = hashlib.sha256(), Path(__file__).parents[2]
    simulator = f"{root / 'drivers' / 'sim'}{os.sep}"
    for folder in _CONTROLLER_FOLDERS:
        for file in sorted((root / folder).rglob("*.py")):
            if not str(file).startswith(simulator):
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
