import math

import numpy as np
import pytest

from config.floor_map import outline
from config.geometry import Pose
from drivers.sim.conditions import SonarConditions
from drivers.sim.machine.sonar import Sonar

WALLS = np.array(outline((0, 0, 4, 3)), float)


def median_range_m(smooth_share, at, heading_deg, faces=WALLS):
    sonar = Sonar(SonarConditions(smooth_share=smooth_share), np.zeros(4, bool), np.random.default_rng(1))
    mount = Pose(0, 0, math.radians(heading_deg))
    return np.median([sonar.ping(faces, Pose(*at, 0), mount) or math.inf for _ in range(51)])


def test_a_smooth_wall_answers_only_when_it_is_met_squarely():
    assert median_range_m(1, (1.5, 2), 80) == pytest.approx(1, abs=0.03)
    assert median_range_m(1, (1.5, 2), 65) == math.inf
    assert median_range_m(0, (1.5, 2), 65) == pytest.approx(1.03, abs=0.05)


def test_a_ping_that_is_mirrored_at_a_leg_comes_back_long():
    leg = np.array(outline((2.5, 1.5, 2.55, 1.55)), float)
    range_m = median_range_m(1, (0.5, 0.5), -45, np.vstack([WALLS, leg]))
    assert range_m == pytest.approx(math.dist((0.5, 0.5), (2.5, -1.5)), abs=0.1)
