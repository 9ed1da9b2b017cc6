"""All that the robot knows, in one place."""

from config.geometry import Pose
from config.mission import Mission
from drivers.base import Observation
from drivers.state import RobotState
from skills.world.body import Body
from skills.world.camera import Calibration, Camera
from skills.world.coverage import Coverage
from skills.world.floor_plan import FloorPlan
from skills.world.litter import Litter
from skills.world.obstacles import Obstacles
from skills.world.position import Position
from skills.world.zones import Zones

SILENT_S = 1.0
LAG_S = 0.12  # from a measurement to the middle of the command that answers it


class World:
    """It starts as the mission says. Each part's comment names the one class that changes it."""

    def __init__(self, mission: Mission) -> None:
        self.settings, self.body = mission.robot, Body(mission.robot)
        self.plan = plan = FloorPlan(mission, self.body)  # find-door, which names places, and Opening
        self.zones = Zones(mission.zones, plan.off_limits, plan.from_home, self.body.open_floor_m)
        self.observation = Observation(0.0, RobotState(), mission.robot.motion)  # Estimation
        self.sonar_heard_s = 0.0  # Estimation
        self.laser_heard_s = 0.0  # Estimation
        self.has_laser = mission.robot.laser is not None  # Estimation, when a scan comes all the same
        self.clock_s = 0.0  # Controller: mission time, which stands still while the robot is held
        self.position = Position(mission.home, mission.home, 0.0, lost=False)  # PoseEstimator
        self.camera = Camera(Calibration(mission.robot.camera), mission.has_camera)  # CameraFeed
        self.obstacles = Obstacles(plan.off_limits)  # ObstacleMapper
        self.coverage = Coverage(self.obstacles.field, plan.from_home)  # FloorSearch
        self.litter = Litter()  # Tracker

    @property
    def pose(self) -> Pose:
        return self.position.pose

    @property
    def pose_soon(self) -> Pose:
        return self.position.pose_soon

    @property
    def state(self) -> RobotState:
        return self.observation.state

    @property
    def lag_s(self) -> float:
        return LAG_S + 2 * self.state.link_delay_s

    @property
    def impairments(self) -> list[str]:
        """The senses that have failed. Without the link, nothing is known of the others."""
        now_s = self.observation.time_s
        if not self.state.connected or now_s - self.state.status_time_s > SILENT_S:
            return ["link-lost"]
        impairments = ["sonar-silent"] * (now_s - self.sonar_heard_s > SILENT_S)
        impairments += ["laser-silent"] * (self.has_laser and now_s - self.laser_heard_s > SILENT_S)
        return [*impairments, self.camera.blindness] if self.camera.blindness else impairments
