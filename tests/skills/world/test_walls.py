from config.floor_map import FloorMap, outline
from skills.grids.field import distance_at, map_fields
from skills.world.walls import walls_field

ROOM, DESK, THIN_WALL = outline((0, 0, 8, 6)), outline((1, 2, 2.5, 2.8)), outline((5, 1, 5.1, 4))
SCREEN = (6, 5, 7, 5), (7, 5, 7, 4)


def test_only_tiny_or_small_stout_closed_outlines_are_furniture():
    floor_map = FloorMap(
        lines=(*ROOM, *DESK, *THIN_WALL, *SCREEN, *outline((7, 1, 7.1, 1.3))), points=((3, 5),)
    )
    walls = walls_field(floor_map, map_fields(floor_map, [(4, 3)])[0])
    spots = (0, 3), (1.5, 2), (5, 2), (6.5, 5), (3, 5), (7, 1)
    is_wall = [distance_at(walls, *spot) < 0.03 for spot in spots]
    assert is_wall == [True, False, True, True, True, False]
