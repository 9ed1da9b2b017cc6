"""`sim serve --ros2`, and the laser of `sim serve --laser`. Both stay on loopback, whatever the range."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from config.mission import Mission
from config.robot import LaserSettings
from config.simulation import Simulation
from drivers.ros2.base import as_ros2_robot
from drivers.ros2.discovery import RANGE, Discovery, read_domain
from drivers.ros2.names import full_name, full_namespace
from drivers.ros2.node import Node
from drivers.sim.body import STEP_S
from drivers.sim.serving.ros2_robot import ServedRobot
from drivers.sim.serving.ros2_sensors import ServedLaser
from drivers.sim.serving.server import LONGEST_CATCH_UP_S
from drivers.sim.world import World
from robot_app.hardware.options import ROS2
from robot_app.hardware.served_world import compile_kernels, stop_signal, truth_of


def serve_ros2_robot(
    mission: Mission,
    simulation: Simulation,
    seed: int,
    namespace: str,
    seconds: float,
    announce: Callable[[dict[str, str]], None],
) -> dict[str, Any]:
    """Serves for that long, or until Ctrl-C or SIGTERM, and returns the truth about what happened."""
    namespace, settings = full_namespace(namespace), as_ros2_robot(mission.robot)
    with ExitStack() as stack:
        node = _join(stack)
        world = World(mission.model_copy(update={"robot": settings}), simulation, seed)
        compile_kernels(world)
        robot, must_stop = ServedRobot(node, world, settings, namespace), stop_signal(stack)
        announce({"Robot": f"{ROS2}:{namespace}" if namespace else ROS2, "Environment": _environment(node)})
        due_s = time.monotonic()
        while world.time_s < seconds and not must_stop.is_set():
            time.sleep(max(0.0, due_s - time.monotonic()))
            late_s = min(time.monotonic() - due_s, LONGEST_CATCH_UP_S)
            due_s = time.monotonic() - late_s + STEP_S
            robot.step(time.time() - late_s)
    return truth_of(world, seed)


def serve_laser(
    world: World, settings: LaserSettings, topic: str, stack: ExitStack
) -> tuple[ServedLaser, dict[str, str]]:
    """The laser, and what to tell a user of it."""
    topic, node = full_name(topic), _join(stack)
    laser = ServedLaser(node, world, settings, topic)
    return laser, {"Laser": f"{ROS2}:{topic}", "Environment": _environment(node)}


def _join(stack: ExitStack) -> Node:
    return stack.enter_context(closing(Node(Discovery(read_domain(os.environ)))))


def _environment(node: Node) -> str:
    return f"ROS_DOMAIN_ID={node.discovery.domain} {RANGE}={node.discovery.reach}"
