from robot_app.planner import planning
from tests.drivers.sim.rooms import ZONES, partition, room
from tests.robot_app.control.rig import Rig, mission_with


def test_a_floor_of_many_districts_is_searched_to_its_far_corner(monkeypatch):
    monkeypatch.setattr(planning, "MOST_VIEWPOINTS", 12)
    mission = mission_with(base=room(partition(0.9)), zones={"paper": ZONES["paper"]})
    rig = Rig(mission, placed=[{"type": "paper", "at": (7.4, 0.5)}]).run()
    assert (rig.output.ending, rig.world.score()["delivered"]) == ("completed", 1)


def test_a_room_that_stays_shut_is_given_up_and_the_mission_ends_at_home():
    mission = mission_with(base=room(partition(0.9)), zones={"paper": ZONES["paper"]}, time_limit_s=900.0)
    rig = Rig(mission, obstacles=[(4.8, 1.5, 5.2, 2.5)]).run()
    assert (rig.output.ending, rig.world.score()["ended_at_home"]) == ("completed", True)
