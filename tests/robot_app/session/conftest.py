import pytest

from tests.robot_app.session.scripted import record


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    """A finished scripted session of 100 cycles."""
    path = tmp_path_factory.mktemp("logs") / "séance 1.mcap"
    record(path)
    return path
