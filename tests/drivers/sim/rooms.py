"""Small worlds, and a way to drive them without the firmware."""

from config.floor_map import FloorMap, outline
from config.geometry import Pose
from config.mission import Mission, Zone
from config.simulation import Simulation
from drivers.sim.body import STEP_S
from drivers.sim.world import World

ZONES = {
    "paper": Zone(area=(3.0, 1.5, 4.0, 2.5), takes=("paper",)),
    "cans": Zone(area=(6.5, 2.8, 7.5, 3.8), takes=("pepsican",), capacity=0),
}


def room(lines=(), **more):
    """8 by 4 m, with the robot at (1, 2) facing east."""
    floor_map = FloorMap(lines=(*outline((0, 0, 8, 4)), *lines), **more)
    return Mission(source="room.yaml", floor_map=floor_map, home=Pose(1.0, 2.0, 0.0), zones=ZONES)


def partition(door_m):
    """A wall across the room at x = 5, with a door in its middle."""
    return (5, 0, 5, 2 - door_m / 2), (5, 2 + door_m / 2, 5, 4)


def world(mission=None, seed=1, **settings):
    return World(mission or room(), Simulation(**{"grasp_failure": 0, "drops": 0, **settings}), seed)


def drive(body, seconds, left=0.0, right=0.0, paddles=0, lift=0):
    for _ in range(round(seconds / STEP_S)):
        body.advance(left, right, paddles, lift)
