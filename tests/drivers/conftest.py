import json

import pytest


@pytest.fixture(scope="session")
def vectors(shared):
    """Packets recorded from ARIA, and what it made of others."""
    return json.loads((shared / "pioneer" / "vectors.json").read_text())
