import numpy as np

from config.floor_map import FloorMap
from skills.estimation.mapping.evidence import Occupancy
from skills.estimation.mapping.finishing import finished


def test_holes_are_walled_up_and_scraps_rubbed_out_but_an_opening_stays():
    solid, floor = np.zeros((2, 120, 120), bool)
    solid[20:101, 20:101] = floor[21:100, 21:100] = True
    solid &= ~floor
    hole, opening, scrap, leg = np.s_[20, 40:47], np.s_[100, 50:70], np.s_[60, 70:80], np.s_[40, 40]
    solid[hole] = solid[opening] = False
    solid[scrap] = solid[leg] = True
    scanned = np.zeros_like(solid)
    scanned[leg] = True
    made = finished(
        Occupancy(solid, floor & ~solid, (0, 0)), scanned, np.array([[2.5, 2.5]]), FloorMap(), 0.28
    )
    assert made.solid[hole].all()
    assert made.solid[leg]
    assert made.floor[scrap].all()
    assert not (made.solid | made.floor)[opening][2:-2].any()
