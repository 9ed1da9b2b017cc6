import shutil
from pathlib import Path

import pytest

from robot_app import SimulatedRun
from tests.robot_app.session import chores
from tests.robot_app.session.scripted import record


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    """A finished scripted session of 100 cycles."""
    path = tmp_path_factory.mktemp("logs") / "séance 1.mcap"
    record(path)
    return path


@pytest.fixture(scope="session")
def chore_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chore")
    chores.write_files(folder)
    with SimulatedRun(folder / "chore.yaml", raps=folder / "chore.rap", log=folder / "a.mcap") as run:
        run.step(2.5)
        run.operator.tell("(noted by-hand)")
        run.finish()
    return folder


@pytest.fixture
def chore(cli, chore_folder):
    """The command line, in a folder with the files of `chores` and `a.mcap`, a run of them that fails."""
    shutil.copytree(chore_folder, Path.cwd(), dirs_exist_ok=True)
    return cli
