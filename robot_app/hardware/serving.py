"""`sim serve`: the simulator as a robot and a camera that any program can connect to."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from config.mission import Mission
from config.robot import LaserSettings
from config.simulation import Simulation
from drivers.jpeg import encode_jpeg
from drivers.sim.body import STEP_S
from drivers.sim.firmware.server import Firmware
from drivers.sim.firmware.variant import Variant
from drivers.sim.serving.mjpeg import MjpegStream
from drivers.sim.serving.ports import PseudoTerminal, RobotPort, TcpPort
from drivers.sim.serving.server import LinkQuality, Server
from drivers.sim.world import World
from robot_app.hardware.served_world import compile_kernels, stop_signal, truth_of

_SLOWEST_CAMERA_HZ = 10.0  # faster than the controller looks, so that its frames are fresh


class Endpoints(NamedTuple):
    port: int | None  # None: a pseudo-terminal
    camera_port: int
    laser_topic: str | None = None  # in ROS 2


def serve_simulator(
    mission: Mission,
    simulation: Simulation,
    endpoints: Endpoints,
    quality: LinkQuality,
    variant: Variant,
    seconds: float,
    announce: Callable[[dict[str, str]], None],
) -> dict[str, Any]:
    """Serves for that long, or until Ctrl-C or SIGTERM, and returns the truth about what happened."""
    laser_settings = mission.robot.laser or LaserSettings()
    if endpoints.laser_topic:
        mission = mission.model_copy(
            update={"robot": mission.robot.model_copy(update={"laser": laser_settings})}
        )
    with ExitStack() as stack:
        port: RobotPort = PseudoTerminal(quality.baud) if endpoints.port is None else TcpPort(endpoints.port)
        stack.enter_context(closing(port))
        stream = stack.enter_context(closing(MjpegStream(endpoints.camera_port)))
        world = World(mission, simulation, quality.seed)
        firmware = Firmware(world, mission.robot, world.conditions.true_variant(variant))
        firmware.step()
        compile_kernels(world)
        laser, addresses = None, {"Robot": port.address, "Camera": stream.url}
        if endpoints.laser_topic:
            from robot_app.hardware.ros2_serving import serve_laser  # it needs the extra

            laser, more = serve_laser(world, laser_settings, endpoints.laser_topic, stack)
            addresses |= more
        server, must_stop = Server(firmware, port, quality), stop_signal(stack)
        frame_steps = max(1, int(1 / max(_SLOWEST_CAMERA_HZ, mission.robot.camera.frame_rate_hz) / STEP_S))

        def after_step() -> bool:
            if laser:
                laser.after_step(time.time() - server.late_s)
            if stream.viewers and round(world.time_s / STEP_S) % frame_steps == 0:
                stream.show(encode_jpeg(world.photograph()))
            return world.time_s < seconds and not must_stop.is_set()

        announce(addresses)
        server.run(after_step)
    return truth_of(world, quality.seed)
