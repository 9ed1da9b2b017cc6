from config.robot import Ros2Settings
from drivers.ros2 import messages
from robot_app.control.bases import choose_base
from tests.drivers.base_contract import BaseContract, Wiring
from tests.drivers.ros2.bus import Bus


class TestRos2Base(BaseContract):
    has_sonar = has_head = has_gripper = False

    def wire(self, mission, watchdog_s):
        settings = mission.robot.model_copy(update={"ros2": Ros2Settings(command_timeout_s=watchdog_s)})
        bus = Bus(mission.model_copy(update={"robot": settings}), hidden=[messages.TWIST])
        bus.robot.command_timeout_s = watchdog_s
        source, mission = bus.connect()
        return Wiring(choose_base(mission), source, bus.world)
