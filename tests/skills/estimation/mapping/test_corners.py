import numpy as np

from skills.estimation.mapping.corners import completed


def test_walls_are_carried_on_into_a_corner_but_not_across_a_doorway():
    solid = np.zeros((80, 80), bool)
    solid[10, 18:40] = solid[10, 56:75] = solid[17:60, 10] = True
    whole = solid.copy()
    whole[10, 10:18] = whole[10:17, 10] = True
    assert (completed(solid, 0.0) == whole).all()
