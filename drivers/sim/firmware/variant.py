"""The simulated Pioneer as it leaves the factory, and what may differ from that."""

from dataclasses import dataclass

from config.robot import GripperWiring
from drivers.p2os.configuration import Configuration
from drivers.p2os.framing import BAUD_BY_CODE
from drivers.p2os.status import STATUS_PERIOD_S

FACTORY = Configuration(
    type="Pioneer",
    subtype="p2dx",
    serial_number="SIM",
    name="simulated",
    turn_ceiling=360,
    speed_ceiling=2200,
    turn_acceleration_ceiling=600,
    acceleration_ceiling=4000,
    status_period_ms=round(1000 * STATUS_PERIOD_S),
    baud_code=0,
    gripper=1,
    front_sonar=1,
    rear_sonar=1,
    watchdog_ms=2000,
    max_turn=200,
    max_speed=1200,
    turn_acceleration=100,
    turn_deceleration=100,
    acceleration=300,
    deceleration=300,
)


@dataclass(frozen=True)
class Variant:
    """The ways in which one Pioneer differs from the next."""

    subtype: str | None = None  # None: that of the settings, or else a p2dx
    has_rear_sonar: bool = True
    # None: no gripper. auto: as the settings say, or else User I/O.
    gripper_wiring: GripperWiring | None = "auto"
    answers_config: bool = True
    baud: int = BAUD_BY_CODE[-1]
    watchdog_s: float = FACTORY.watchdog_ms / 1000
    has_head: bool = True  # without one the camera is fixed, whatever the settings say
    has_head_buffers: bool = False
    head_speed: float = 1.0  # a factor on Sony's figures
