"""One cycle through all three tiers."""

from typing import Any

from config.errors import InputError
from config.geometry import Point
from memory import Memory
from models.recogniser import Recogniser
from raps import Executor
from robot_app.control.catalogue import shipped_skills
from robot_app.control.cycle import CycleInput, CycleOutput, Ending, OperatorEvent, Setup, Telemetry
from robot_app.control.tally import delivered_items, uncollected_items
from skills.runner import SkillRunner

WIND_DOWN_S = 5.0  # for clean-up steps and braking, once the session is to end


class Controller:
    """Reads no clock, starts no thread, and draws only from its seed: the same inputs give the same outputs."""

    def __init__(self, setup: Setup) -> None:
        from skills.robot import Robot  # compiles the kernels

        self._mission = mission = setup.mission
        for name, zone in mission.zones.items():
            for litter_type in zone.takes:
                if litter_type not in setup.library.types:
                    raise InputError(
                        f"{mission.source}: zones.{name}.takes: there is no model of {litter_type!r}; "
                        f"the library has {', '.join(setup.library.types)}"
                    )
        recogniser = Recogniser(setup.library)
        self._robot = Robot(mission, recogniser, setup.seed)
        self._memory = Memory()
        self._runner = SkillRunner((*shipped_skills(), *setup.user_skills), self._robot, self._memory)
        self._executor = Executor(setup.rap_sources, self._runner, self._memory)
        self._executor.start(mission.task, f"{mission.source}: task")
        recogniser.warm_up()
        self._held_by: str | None = None
        self._last_s = 0.0
        self._verdict: tuple[Ending, str] | None = None
        self._verdict_s = 0.0
        self._shown_path: list[Point] = []

    def step(self, cycle: CycleInput) -> CycleOutput:
        robot, now_s = self._robot, cycle.senses.time_s
        robot.sense(cycle.senses)
        for event in cycle.events:
            self._obey(event, now_s)
        held_by = self._held_by or ("emergency-stop" if robot.state.emergency_button else None)
        if held_by is None and robot.is_ready:
            robot.clock_s += now_s - self._last_s
            self._runner.step(robot.clock_s)
            self._executor.tick(robot.clock_s)
        self._last_s = now_s
        self._judge(now_s)
        ending, reason = None, ""
        if self._verdict:
            robot.release(("base",))
            if robot.is_still or not robot.state.connected or now_s - self._verdict_s > WIND_DOWN_S:
                ending, reason = self._verdict
        data = robot.act()
        if ending:
            robot.client.disconnect()
            data += robot.client.transmit(now_s)
        changes, trace = self._memory.drain_changes(), self._executor.drain_trace()
        return CycleOutput(data, changes, trace, self._telemetry(held_by), ending, reason)

    def delivered(self) -> list[dict[str, Any]]:
        return delivered_items(self._robot)

    def uncollected(self) -> list[dict[str, Any]]:
        return uncollected_items(self._robot, self._memory)

    def _obey(self, event: OperatorEvent, now_s: float) -> None:
        if event.kind in ("pause", "emergency-stop"):
            self._held_by = event.kind
        elif event.kind == "resume":
            self._held_by = None
        elif event.kind == "stop":
            self._end("stopped", "the operator stopped it", now_s)
        elif event.kind == "reload" and event.details:
            self._executor.reload(tuple((name, text) for name, text in event.details["sources"]))
        if event.kind in ("emergency-stop", "stop"):
            self._robot.client.emergency_stop()

    def _judge(self, now_s: float) -> None:
        robot, result = self._robot, self._executor.result
        if fault := robot.client.fault or self._runner.fault:
            self._end("fault", fault, now_s)
        elif result and result.succeeded:
            self._end("completed", "", now_s)
        elif result:
            self._end("fault", f"the task {self._mission.task} failed: {result.reason}", now_s)
        elif robot.clock_s >= self._mission.time_limit_s:
            self._end("time-limit", f"the time limit of {self._mission.time_limit_s:g} s was reached", now_s)

    def _end(self, ending: Ending, reason: str, now_s: float) -> None:
        if self._verdict is None:
            self._verdict, self._verdict_s = (ending, reason), now_s
            self._executor.cancel()

    def _telemetry(self, held_by: str | None) -> Telemetry:
        robot = self._robot
        path = None
        if robot.driver.path != self._shown_path:
            self._shown_path = robot.driver.path
            path = self._shown_path[::3] + self._shown_path[-1:]
        return Telemetry(
            pose=robot.pose,
            position_error_m=robot.localiser.error_m,
            command=robot.command[:2],
            held_by=held_by or robot.command.held_by,
            sonar=robot.echoes,
            path=path,
            newly_covered=robot.newly_covered,
            detections=robot.sight.detections if robot.sight and robot.has_new_sight else None,
            head_rad=robot.head_rad,
        )
